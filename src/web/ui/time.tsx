import { type ReactNode, useEffect, useState } from "react";
import { formatAgo, formatMoment } from "../../core/format.ts";

/** The time. Its caller is drawn again every `ms`. */
export function useNow(ms: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick((count) => count + 1), ms);
    return () => clearInterval(timer);
  }, [ms]);
  return Date.now();
}

export function TimeAgo({ at }: { at: number }): ReactNode {
  const now = useNow(30_000);
  return (
    <time dateTime={new Date(at).toISOString()} title={formatMoment(at)} className="whitespace-nowrap">
      {formatAgo(at, now)}
    </time>
  );
}
