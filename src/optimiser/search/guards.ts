import { average, ROUNDING, sum } from "../../core/statistics/evidence.ts";
import { differencesOf } from "./race.ts";
import { BASELINE, type Search } from "./search.ts";

/** A variant that fails on the items that it would get wrong looks better for it. */
const MOST_EXTRA_ERRORS = 0.1;

/** Why a candidate may not lead whatever its score, by what val has shown of it and the baseline; null if it may. */
export function brokenGuard(search: Search, number: number): string | null {
  for (const [index, { name, margin }] of search.settings.guards.entries()) {
    const differences = differencesOf(search, number, BASELINE, index + 1);
    if (differences.length === 0) continue;
    const mean = average(differences);
    // A noisy score is a little lower half of the time, so half a standard error is let pass.
    const noise = Math.sqrt(sum(differences.map((each) => (each - mean) ** 2))) / differences.length / 2;
    if (mean + noise + ROUNDING < -margin) {
      return `"${name}" is worse than the baseline's on ${differences.length} val items.`;
    }
  }
  const [own = [], baseline = []] = [search.state.val[number], search.state.val[BASELINE]];
  const extraErrors = own.filter((scores, index) => scores === null && baseline[index] !== null).length;
  return extraErrors > MOST_EXTRA_ERRORS * own.length
    ? `${extraErrors} of ${own.length} val items could not be scored.`
    : null;
}
