import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { useTitle } from "../frame/title.ts";

interface PageProps {
  title: string;
  /** The page above this one. */
  parent?: { label: string; href: string };
  /** A few words beside the title, such as a count. */
  note?: ReactNode;
  actions?: ReactNode;
  /** `wide` and `narrow` are padded columns that scroll. `fill` leaves padding and scrolling to the children. */
  layout?: "wide" | "narrow" | "fill";
  children: ReactNode;
}

export function Page({ title, parent, note, actions, layout = "wide", children }: PageProps): ReactNode {
  useTitle(title);
  return (
    <>
      <header className="flex min-h-13 shrink-0 flex-wrap items-center gap-x-4 gap-y-2 border-b border-line px-6 py-2">
        <div className="flex min-w-40 flex-1 items-center gap-1.5">
          {parent && (
            <>
              <Link href={parent.href} className="shrink-0 text-base text-muted hover:text-base-content">
                {parent.label}
              </Link>
              <ChevronRight className="text-muted" />
            </>
          )}
          <h1 className="truncate text-base font-semibold">{title}</h1>
          {note && <div className="ml-1.5 flex shrink-0 items-center gap-2 text-muted tabular-nums">{note}</div>}
        </div>
        {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
      </header>
      {layout === "fill" ? (
        <div className="@container flex min-h-0 flex-1 flex-col">{children}</div>
      ) : (
        <Scroller className={`mx-auto ${layout === "narrow" ? "max-w-3xl" : "max-w-7xl"}`}>{children}</Scroller>
      )}
    </>
  );
}

interface ScrollerProps {
  className?: string;
  /** What it shows is about to be replaced. */
  busy?: boolean;
  children: ReactNode;
}

/** A padded column that takes the rest of the page's height, and scrolls. */
export function Scroller({ className = "", busy, children }: ScrollerProps): ReactNode {
  return (
    <div aria-busy={busy} className="@container relative min-h-0 flex-1 overflow-y-auto aria-busy:opacity-60">
      <div className={`flex flex-col gap-8 p-6 ${className}`}>{children}</div>
    </div>
  );
}

interface SectionProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, description, actions, children }: SectionProps): ReactNode {
  return (
    <section className="flex min-w-0 flex-col gap-2">
      <div className="flex min-h-6 flex-wrap items-center justify-between gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1">
          <h2 className="font-semibold">{title}</h2>
          {description && <p className="text-muted">{description}</p>}
        </div>
        {actions && <div className="flex items-center gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** Names and values in two columns. A fact whose value is null or undefined is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="grid grid-cols-[max-content_minmax(0,1fr)] gap-x-6 gap-y-1.5">
      {Object.entries(facts)
        .filter(([, value]) => value !== null && value !== undefined)
        .map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd className="wrap-anywhere">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
