import { CircleAlert, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../../core/errors.ts";
import { Button } from "./button.tsx";

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** The buttons that lead out of it. */
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="mx-auto flex max-w-md flex-col items-center px-6 py-16 text-center">
      <div className="mb-3 rounded-box bg-base-300 p-2.5 text-muted">
        <Icon className="size-5" />
      </div>
      <h2 className="text-base font-semibold">{title}</h2>
      {children && <div className="mt-1 text-muted wrap-anywhere">{children}</div>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

/** It fades in late, so that a quick answer shows no flash of it. */
export function Loading({ label = "Loading" }: { label?: string }): ReactNode {
  return (
    <div
      role="status"
      aria-busy
      className="flex flex-1 items-center justify-center gap-2 py-16 text-muted transition-opacity delay-300 duration-0 starting:opacity-0"
    >
      <LoaderCircle className="animate-spin" />
      {label}…
    </div>
  );
}

export function ErrorState({ error, onRetry }: { error: unknown; onRetry?(): void }): ReactNode {
  return (
    <div role="alert">
      <EmptyState
        icon={CircleAlert}
        title="This could not be loaded"
        action={onRetry && <Button onClick={onRetry}>Try again</Button>}
      >
        {messageOf(error)}
      </EmptyState>
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** A query's data, or its loading or error state. Data that has loaded stays when a refresh fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} onRetry={() => query.refetch()} /> : <Loading />;
}

const NOTICES = {
  info: { icon: Info, box: "border-line bg-base-200", ink: "text-muted" },
  warning: { icon: TriangleAlert, box: "border-warning/25 bg-warning/8", ink: "text-warning" },
  error: { icon: CircleAlert, box: "border-error/25 bg-error/8", ink: "text-error" },
};

interface NoticeProps {
  tone?: keyof typeof NOTICES;
  className?: string;
  children: ReactNode;
}

export function Notice({ tone = "info", className = "", children }: NoticeProps): ReactNode {
  const { icon: Icon, box, ink } = NOTICES[tone];
  return (
    <div
      role={tone === "error" ? "alert" : undefined}
      className={`flex gap-2 rounded-field border px-3 py-2 ${box} ${className}`}
    >
      <Icon className={`mt-0.5 ${ink}`} />
      <div className="verbatim min-w-0 flex-1">{children}</div>
    </div>
  );
}

export function ErrorNotice({ error, className }: { error: unknown; className?: string }): ReactNode {
  if (!error) return null;
  return (
    <Notice tone="error" className={className}>
      {messageOf(error)}
    </Notice>
  );
}
