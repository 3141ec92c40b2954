import { leadIfAsGood } from "./as-good.ts";
import { addCandidate, BASELINE, callsLeft, candidateOf, type Search } from "./search.ts";

/** Tries the cheapest model that is left. False once one is as good as the baseline, since the rest cost more. */
export async function tryCheaperModel(search: Search): Promise<boolean> {
  const { settings, state, candidates } = search;
  const untried = settings.models.slice(candidates.length - 1);
  const [model] = untried;
  if (model === undefined || state.leader !== BASELINE) state.stopReason = "nothing_to_try";
  if (model === undefined || state.stopReason || callsLeft(search) === 0) return false;
  const { texts } = candidateOf(search, BASELINE);
  const reason = "The cheapest model that had not been tried.";
  const number = addCandidate(search, { parent: BASELINE, origin: "model", texts, model, reason });
  await leadIfAsGood(search, number, callsLeft(search) / untried.length);
  return true;
}
