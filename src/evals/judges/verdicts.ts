import { joinReasons, type Reasons, type Verdict } from "../../core/evals/scores.ts";
import { toJson } from "../../storage/json.ts";
import type { CellsTable } from "../../storage/tables/results.ts";
import type { ReadyVerdict } from "../executor/plan.ts";

/** What all the judges of one output said; undefined if none of them did. */
export function mergeVerdicts(verdicts: ReadyVerdict[]): Verdict | undefined {
  const values = verdicts.map(({ value }) => value);
  const sharedBy = values[0]?.sharedBy;
  // A judge that failed to answer might have failed the output.
  if (sharedBy !== undefined) return values.length < sharedBy ? undefined : lowestOf(values);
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

/** Each score's lowest value, with the reasons of the judges that gave it. */
function lowestOf(verdicts: Verdict[]): Verdict {
  const keys = Object.keys(verdicts[0]?.scores ?? {});
  const lowest = (key: string): number => Math.min(...verdicts.map(({ scores }) => scores[key] ?? Infinity));
  const deciding = verdicts.filter(({ scores }) => keys.some((key) => scores[key] === lowest(key)));
  return {
    scores: Object.fromEntries(keys.map((key) => [key, lowest(key)])),
    reason: deciding.flatMap(({ reason }) => reason || []).join("\n") || null,
    details: deciding.find(({ details }) => details)?.details,
  };
}

export function verdictColumns(verdict: Verdict | undefined): Pick<CellsTable, "scores" | "reason"> {
  const reason = verdict?.reasons ?? verdict?.reason;
  return { scores: verdict ? toJson(verdict.scores) : null, reason: reason ? toJson(reason) : null };
}
