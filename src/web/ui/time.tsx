import type { ReactNode } from "react";
import { formatAgo, formatMoment } from "../../core/format.ts";

export function TimeAgo({ at }: { at: number }): ReactNode {
  return (
    <time dateTime={new Date(at).toISOString()} title={formatMoment(at)} className="whitespace-nowrap">
      {formatAgo(at)}
    </time>
  );
}
