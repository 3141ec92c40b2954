import { aboutFile } from "../import/findings.ts";
import type { ImportPlan } from "../import/plan.ts";
import { formatOf } from "./formats.ts";

/** The table reader takes an OTLP request's `resourceSpans` for the rows, so it sees the fields inside them. */
const titleOf = (columns: string[]): string | undefined =>
  formatOf(columns.includes("scopeSpans") ? ["resourceSpans"] : columns)?.title;

/** Adds a warning to the plan of an export of traces, since rows that are not stored as traces skip masks and hold-back. */
export function warnIfTraces(plan: ImportPlan): ImportPlan {
  const title = titleOf(plan.table.columns);
  if (title === undefined) return plan;
  const warning = aboutFile(
    `${plan.table.file} is ${title}, but is read as a plain table. The project's masks are not applied, and a row can go to test even if agents have read its trace. To apply both rules, store it with "whetstone traces import" and add items from the Traces page.`,
  );
  return {
    ...plan,
    findings() {
      const { skipped, warnings } = plan.findings();
      return { skipped, warnings: [warning, ...warnings] };
    },
  };
}
