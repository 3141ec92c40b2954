import { challenge } from "./challenge.ts";
import { fenced } from "./parse-reply.ts";
import mergePrompt from "./prompts/merge.md?raw";
import { standingOf } from "./race.ts";
import { rewrite } from "./rewrite.ts";
import { addCandidate, BASELINE, callsLeft, candidateOf, type Search, settle } from "./search.ts";
import { problemWith } from "./validate.ts";
import { raceCalls } from "./when-to-race.ts";

/** Has `test` settle the next of the candidates that the search was given. False if none is left. */
export async function tryNextSeed(search: Search, test: (number: number) => Promise<unknown>): Promise<boolean> {
  const seed = search.settings.seeds[search.candidates.filter(({ origin }) => origin === "seed").length];
  if (!seed || callsLeft(search) === 0) return false;
  const texts = { ...candidateOf(search, BASELINE).texts, ...seed.texts };
  const problem = problemWith(search, texts, BASELINE);
  const number = addCandidate(search, { ...seed, texts, parent: BASELINE, origin: "seed" });
  if (problem) settle(search, number, "invalid", problem);
  else await test(number);
  return true;
}

/**
 * Seeds are written apart, each for its own kind of failure, so their gains may add up. This merges into the leader the
 * next seed that beat the baseline. It must run before any other rewrite. False if none is left.
 */
export async function mergeNextSeed(search: Search): Promise<boolean> {
  const { state, candidates, settings } = search;
  if (candidates.some(({ origin }) => origin === "reflection") || callsLeft(search) < 2 * raceCalls(search))
    return false;
  const seeds = candidates.filter(({ origin }) => origin === "seed");
  const best = seeds.findLast(({ fate }) => fate === "led");
  const others = seeds.filter(
    (seed) => seed !== best && seed.fate !== "broke_guard" && standingOf(search, seed.number, BASELINE).difference > 0,
  );
  const changes = others.flatMap(({ texts }) =>
    settings.parts.flatMap((part) =>
      texts[part] === candidateOf(search, BASELINE).texts[part] ? [] : { part, texts },
    ),
  );
  const next = changes[candidates.filter(({ origin }) => origin === "merge").length];
  if (!best || !next) return false;
  const values = { other: fenced(next.texts[next.part] ?? "") };
  const number = await rewrite(search, {
    parent: state.leader,
    part: next.part,
    origin: "merge",
    prompt: mergePrompt,
    values,
  });
  if (number !== null) await challenge(search, number, raceCalls(search));
  return true;
}
