import { takeLead } from "./challenge.ts";
import { brokenGuard } from "./guards.ts";
import { describeStanding, isClearlyAbove, race } from "./race.ts";
import { BASELINE, type Search, settle } from "./search.ts";

/**
 * Races a cheaper candidate against the baseline, and gives it the lead if it is as good. It is never raced against the
 * leader, or a loss within the margin could be taken again at every step.
 */
export async function leadIfAsGood(search: Search, number: number, mostCalls: number): Promise<void> {
  const { margin } = search.settings;
  const standing = await race(search, number, BASELINE, mostCalls, -margin);
  const note = describeStanding(search, standing, BASELINE);
  const broken = brokenGuard(search, number);
  // One that only just keeps to the margin on val would rarely be shown to keep to it on test.
  const isAsGood = standing.items > 0 && (isClearlyAbove(standing, -margin) || standing.difference >= -margin / 3);
  if (broken) settle(search, number, "broke_guard", `${note} ${broken}`);
  else if (isAsGood) takeLead(search, number, note);
  else settle(search, number, "lost", note);
}
