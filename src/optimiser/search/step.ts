import { type Goal, savesCost } from "../../core/optimiser/request.ts";
import { challenge } from "./challenge.ts";
import { tryCheaperModel } from "./cheaper-model.ts";
import { pickExamples } from "./examples.ts";
import { improve } from "./improve.ts";
import { describeStanding, RACE_STEP, race, scoreOnVal } from "./race.ts";
import { addCandidate, BASELINE, callsLeft, type Search, settle, type Variant } from "./search.ts";
import { mergeNextSeed, tryNextSeed } from "./seeds.ts";
import { leadIfShorter, shorten } from "./shorten.ts";
import { initialState } from "./state.ts";
import { raceCalls } from "./when-to-race.ts";

const raceSeed = (search: Search): Promise<boolean> =>
  tryNextSeed(search, (number) => challenge(search, number, raceCalls(search)));

/** For each goal, what a step may do. The first that finds work does it. */
const MOVES: Record<Goal, Array<(search: Search) => Promise<boolean>>> = {
  prompt: [raceSeed, mergeNextSeed, improve],
  rubric: [raceSeed, mergeNextSeed, improve],
  examples: [pickExamples],
  cheaper_model: [tryCheaperModel],
  shorter_prompt: [(search) => tryNextSeed(search, (number) => leadIfShorter(search, number)), shorten],
};

export function startSearch(baseline: Variant): Pick<Search, "state" | "candidates"> {
  const started = { state: initialState(), candidates: [] };
  addCandidate(started, { ...baseline, parent: null, origin: "baseline", reason: "" });
  return started;
}

/**
 * Takes the search one step further, and returns whether it goes on. A step depends only on the state before it and on
 * the environment's answers. So one that is cut off is simply taken again, and finds what it paid for in storage.
 */
export async function step(search: Search): Promise<boolean> {
  const { state, settings } = search;
  if (!state.val[BASELINE] && callsLeft(search) > 0) {
    settle(search, BASELINE, "led", "Where the search started.");
    await scoreOnVal(search, BASELINE, Math.min(RACE_STEP, Math.ceil(callsLeft(search) / 4)));
    return true;
  }
  for (const move of MOVES[settings.goal]) if (await move(search)) return true;
  if (!savesCost(settings.goal)) await requireLeadOverBaseline(search);
  state.stopReason ??= search.environment.affordableCalls() < settings.max_calls ? "budget" : "max_calls";
  return false;
}

/** The lead can pass from one candidate to the next by luck. A look at test is spent only on one that beats the baseline. */
async function requireLeadOverBaseline(search: Search): Promise<void> {
  const { state } = search;
  if (state.leader === BASELINE) return;
  const standing = await race(search, state.leader, BASELINE, callsLeft(search));
  if (standing.difference > 0) return;
  settle(search, state.leader, "lost", describeStanding(search, standing, BASELINE));
  state.leader = BASELINE;
}
