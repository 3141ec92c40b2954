import type { ReactNode } from "react";
import { formatCount, plural } from "../../core/format.ts";
import type { Finding } from "../../core/transfer/imports.ts";
import type { SplitCounts } from "../../core/workspace/tasks.ts";
import { Notice } from "../ui/states.tsx";

export const splitSummary = ({ train, val, test }: SplitCounts): string =>
  `${formatCount(train)} train, ${formatCount(val)} val and ${formatCount(test)} test`;

function where({ count, lines }: Finding): string {
  if (lines.length === 0) return "";
  return `${lines.length === 1 ? "Line" : "Lines"} ${lines.join(", ")}${count > lines.length ? " and more" : ""}`;
}

interface FindingsProps {
  skipped: Finding[];
  warnings: Finding[];
  repeated: number;
}

export function Findings({ skipped, warnings, repeated }: FindingsProps): ReactNode {
  const notice = (lead: string, finding: Finding) => (
    <Notice key={finding.message} tone="warning">
      {lead}
      {finding.message} <span className="text-muted">{where(finding)}</span>
    </Notice>
  );
  return (
    <>
      {skipped.map((finding) => notice(`${plural(finding.count, "row")} skipped. `, finding))}
      {warnings.map((finding) => notice("", finding))}
      {repeated > 0 && (
        <Notice>
          {plural(repeated, "row repeats", "rows repeat")} an earlier row, ignoring case, spacing and punctuation.
          Repeats are kept, share a split and count once in a comparison.
        </Notice>
      )}
    </>
  );
}
