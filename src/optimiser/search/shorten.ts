import { sum } from "../../core/statistics/evidence.ts";
import { leadIfAsGood } from "./as-good.ts";
import shortenPrompt from "./prompts/shorten.md?raw";
import { choosePart, rewrite } from "./rewrite.ts";
import { callsLeft, candidateOf, type Search, settle } from "./search.ts";
import { countWords } from "./validate.ts";
import { raceCalls } from "./when-to-race.ts";

/** The share of its words that a text is asked to keep. Each try that fails asks for a milder cut. */
const SHARES = [0.5, 0.7, 0.7, 0.85, 0.85];

/** One step toward a shorter text that is as good. False once even mild cuts fail. */
export async function shorten(search: Search): Promise<boolean> {
  const { state, candidates, settings } = search;
  const failed = candidates.slice(state.leader + 1).filter(({ origin }) => origin === "reflection").length;
  const share = SHARES[Math.floor(failed / settings.parts.length)];
  if (share === undefined) state.stopReason ??= "nothing_to_try";
  if (share === undefined || state.stopReason || callsLeft(search) < raceCalls(search)) return false;
  const part = choosePart(search);
  const words = Math.ceil(share * countWords(candidateOf(search, state.leader).texts[part] ?? ""));
  const number = await rewrite(search, {
    parent: state.leader,
    part,
    origin: "reflection",
    prompt: shortenPrompt,
    values: { words },
  });
  if (number !== null) await leadIfShorter(search, number);
  return true;
}

export async function leadIfShorter(search: Search, number: number): Promise<void> {
  const lengthOf = (of: number): number => sum(Object.values(candidateOf(search, of).texts).map((text) => text.length));
  if (lengthOf(number) >= lengthOf(search.state.leader)) settle(search, number, "invalid", "It is no shorter.");
  else await leadIfAsGood(search, number, 2 * raceCalls(search));
}
