import { ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { Link } from "wouter";
import type { Author } from "../../core/schemas.ts";
import { paths } from "../frame/paths.ts";
import { Badge } from "../ui/badge.tsx";
import { MadeBy } from "../ui/made-by.tsx";
import { TimeAgo } from "../ui/time.tsx";

/** What prompts and run configs share: neither ever changes, and an edit remembers its parent. */
export interface Version {
  id: string;
  number: number;
  name: string;
  parent_id: string | null;
  author: Author;
  created_at: number;
}

export interface Family<V extends Version> {
  versions: V[];
  hrefOf(id: string): string;
  /** The one that the task uses by default. */
  defaultId: string | null | undefined;
}

/** One that was given no name is called "Prompt 3", which needs no number before it. */
export const versionLabel = ({ number, name }: Version): string =>
  name.endsWith(` ${number}`) ? name : `#${number} ${name}`;

export const newestFirst = <V extends Version>(versions: V[]): V[] => versions.toSorted((a, b) => b.number - a.number);

interface VersionBrowserProps<V extends Version> extends Family<V> {
  taskId: string;
  tab: "Prompts" | "Run configs";
  currentId: string | undefined;
  noteOf(version: V): string;
  children: ReactNode;
}

/** The versions on the left, and the chosen one on the right. */
export function VersionBrowser<V extends Version>({
  taskId,
  tab,
  versions,
  hrefOf,
  defaultId,
  currentId,
  noteOf,
  children,
}: VersionBrowserProps<V>): ReactNode {
  const current = useRef<HTMLAnchorElement>(null);
  useEffect(() => {
    if (currentId) current.current?.scrollIntoView({ block: "nearest" });
  }, [currentId]);
  const numbers = new Map<string | null, number>(versions.map(({ id, number }) => [id, number]));
  const tabs = { Prompts: paths.prompts(taskId), "Run configs": paths.runConfigs(taskId) };

  return (
    <div className="flex min-h-0 flex-1">
      <div className="flex w-56 shrink-0 flex-col border-r border-line @4xl:w-72">
        <nav aria-label="Prompts and run configs" className="m-2 flex h-8 shrink-0 rounded-field bg-base-300 p-0.5">
          {Object.entries(tabs).map(([label, href]) => (
            <Link
              key={label}
              href={href}
              aria-current={label === tab ? "page" : undefined}
              className="grid flex-1 place-content-center rounded-selector font-medium text-muted aria-[current]:bg-base-100 aria-[current]:text-base-content aria-[current]:shadow-xs"
            >
              {label}
            </Link>
          ))}
        </nav>
        <ul aria-label="Versions" className="flex flex-col gap-0.5 overflow-y-auto px-2 pb-2">
          {versions.map((version) => (
            <li key={version.id}>
              <Link
                ref={version.id === currentId ? current : undefined}
                href={hrefOf(version.id)}
                aria-current={version.id === currentId || undefined}
                className="flex gap-2 rounded-field px-2 py-1.5 -outline-offset-2 hover:bg-base-200 aria-[current]:bg-primary/8"
              >
                <span className="w-7 shrink-0 text-muted tabular-nums">#{version.number}</span>
                <span className="min-w-0 flex-1">
                  <span className="flex items-center justify-between gap-2">
                    <span className="truncate font-medium">{version.name}</span>
                    {version.id === defaultId && <Badge tone="accent">Default</Badge>}
                  </span>
                  <span className="block truncate text-xs text-muted">
                    {numbers.has(version.parent_id) && `From #${numbers.get(version.parent_id)} · `}
                    {noteOf(version)}
                  </span>
                </span>
              </Link>
            </li>
          ))}
        </ul>
      </div>
      <div key={currentId} className="@container relative min-w-0 flex-1 overflow-y-auto">
        <div className="mx-auto flex max-w-4xl flex-col gap-6 p-6">{children}</div>
      </div>
    </div>
  );
}

interface VersionHeaderProps<V extends Version> {
  version: V;
  family: Family<V>;
  children: ReactNode;
}

/** A version's name and maker, its actions, and the line of edits that led to it. */
export function VersionHeader<V extends Version>({ version, family, children }: VersionHeaderProps<V>): ReactNode {
  const ancestors = ancestorsOf(version, family.versions);
  const edits = family.versions.filter(({ parent_id }) => parent_id === version.id);
  const link = (other: V) => (
    <Link href={family.hrefOf(other.id)} className="text-link max-w-56 truncate">
      {versionLabel(other)}
    </Link>
  );
  return (
    <div className="flex flex-col gap-3">
      <div className="flex flex-wrap items-start justify-between gap-3">
        <div className="min-w-48 flex-1">
          <div className="flex items-center gap-2">
            <h2 className="text-lg font-semibold wrap-anywhere">{version.name}</h2>
            {version.id === family.defaultId && <Badge tone="accent">Default</Badge>}
          </div>
          <p className="text-muted wrap-anywhere">
            #{version.number} · <MadeBy author={version.author} /> · <TimeAgo at={version.created_at} />
          </p>
        </div>
        <div className="flex flex-wrap gap-2">{children}</div>
      </div>
      {ancestors.length + edits.length > 0 && (
        <nav aria-label="Lineage" className="flex flex-wrap items-center gap-x-1.5 gap-y-1">
          <span className="mr-1 text-muted">Lineage</span>
          {ancestors.map((ancestor) => (
            <span key={ancestor.id} className="flex items-center gap-1.5">
              {link(ancestor)}
              <ChevronRight className="size-3.5 text-muted" />
            </span>
          ))}
          <span className="max-w-56 truncate font-medium">{versionLabel(version)}</span>
          {edits.map((edit, index) => (
            <span key={edit.id} className="flex items-center gap-1.5 text-muted">
              {index === 0 ? <ChevronRight className="size-3.5" /> : "and"}
              {link(edit)}
            </span>
          ))}
        </nav>
      )}
    </div>
  );
}

function ancestorsOf<V extends Version>(version: V, versions: V[]): V[] {
  const parent = versions.find(({ id }) => id === version.parent_id);
  return parent ? [...ancestorsOf(parent, versions), parent] : [];
}
