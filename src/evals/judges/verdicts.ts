import { joinReasons, type Reasons, type Verdict } from "../../core/evals/scores.ts";
import { toJson } from "../../storage/json.ts";
import type { CellsTable } from "../../storage/tables/results.ts";
import type { ReadyVerdict } from "../executor/plan.ts";

/** What all the judges of one output said; undefined if none of them did. */
export function mergeVerdicts(verdicts: ReadyVerdict[]): Verdict | undefined {
  const values = verdicts.map(({ value }) => value);
  if (values.length < 2) return values[0];
  const reasons: Reasons = Object.assign({}, ...values.map((verdict) => verdict.reasons));
  const details = values.flatMap((verdict) => verdict.details ?? []);
  return {
    scores: Object.assign({}, ...values.map(({ scores }) => scores)),
    reason: joinReasons(reasons),
    reasons,
    details: details.length > 0 ? Object.assign({}, ...details) : undefined,
  };
}

export function verdictColumns(verdict: Verdict | undefined): Pick<CellsTable, "scores" | "reason"> {
  const reason = verdict?.reasons ?? verdict?.reason;
  return { scores: verdict ? toJson(verdict.scores) : null, reason: reason ? toJson(reason) : null };
}
