import { average, sum } from "../../core/statistics/evidence.ts";
import { callsLeft, candidateOf, runItems, type Search } from "./search.ts";

/** Val items are run this many at a time, and the race may stop after each step. */
export const RACE_STEP = 20;
/** How many standard errors make a lead clear. Test has the last word, so this is far laxer than a claim would need. */
const CLEAR = 1.8;

/** How a challenger stands against a rival, on the val items that both have scored. */
export interface Standing {
  items: number;
  difference: number;
  standardError: number;
}

/** `score` is an index into `Trial.scores`. */
export function differencesOf({ state }: Search, challenger: number, rival: number, score = 0): number[] {
  return (state.val[challenger] ?? []).flatMap((scores, index) => {
    const [own, other] = [scores?.[score], state.val[rival]?.[index]?.[score]];
    return own === undefined || other === undefined ? [] : own - other;
  });
}

export function standingOf(search: Search, challenger: number, rival: number): Standing {
  const differences = differencesOf(search, challenger, rival);
  const items = differences.length;
  if (items === 0) return { items, difference: 0, standardError: Number.POSITIVE_INFINITY };
  const difference = average(differences);
  // One more pair that differs widely is assumed, so that a few items which all agree don't look like certainty.
  const assumed = spreadOf(search, [challenger, rival]) ** 2;
  const squares = assumed + sum(differences.map((each) => (each - difference) ** 2));
  return { items, difference, standardError: Math.sqrt(squares) / items };
}

function spreadOf({ state, settings }: Search, candidates: number[]): number {
  if (settings.passAt !== null) return 1;
  const scores = candidates.flatMap((number) => state.val[number] ?? []).flatMap((each) => each?.[0] ?? []);
  return Math.max(...scores) - Math.min(...scores);
}

export const isClearlyAbove = ({ difference, standardError }: Standing, line: number): boolean =>
  difference - CLEAR * standardError > line;

export const isClearlyBelow = ({ difference, standardError }: Standing, line: number): boolean =>
  difference + CLEAR * standardError < line;

/** Has the candidate scored on the first so many val items. */
export async function scoreOnVal(search: Search, number: number, items: number): Promise<void> {
  const { state, environment } = search;
  const known = state.val[number] ?? [];
  const trials = await runItems(search, number, environment.val.slice(known.length, items));
  if (trials.length === 0) return;
  const all = [...known, ...trials.map(({ scores }) => scores)];
  state.val[number] = all;
  const scored = all.flatMap((scores) => scores?.[0] ?? []);
  const score = scored.length > 0 ? environment.present(average(scored)) : null;
  search.candidates[number] = { ...candidateOf(search, number), score, val_items: scored.length };
}

/**
 * Runs both on the same val items, a step at a time, until the difference is clearly above or below `line`, or about
 * `mostCalls` are spent. Every race takes the items in one order, so what a rival has scored already is free.
 */
export async function race(
  search: Search,
  challenger: number,
  rival: number,
  mostCalls: number,
  line = 0,
): Promise<Standing> {
  const { state, environment } = search;
  const until = state.calls + mostCalls;
  const scored = (number: number): number => state.val[number]?.length ?? 0;
  for (;;) {
    const standing = standingOf(search, challenger, rival);
    const paired = Math.min(scored(challenger), scored(rival));
    const isDecided = isClearlyAbove(standing, line) || isClearlyBelow(standing, line);
    if (isDecided && paired >= 2 * RACE_STEP) return standing;
    if (2 * standing.items < paired) return standing;
    const sides = scored(challenger) === scored(rival) ? 2 : 1;
    const step = Math.min(RACE_STEP, environment.val.length - paired, Math.floor(callsLeft(search) / sides));
    if (step <= 0 || (paired > 0 && state.calls >= until)) return standing;
    await scoreOnVal(search, rival, paired + step);
    await scoreOnVal(search, challenger, paired + step);
  }
}

export function describeStanding({ environment }: Search, { difference, items }: Standing, rival: number): string {
  const name = rival === 0 ? "the baseline" : `#${rival}`;
  const gap = environment.describeGap(Math.abs(difference));
  const place = difference === 0 ? "Level with" : `${gap} ${difference > 0 ? "ahead of" : "behind"}`;
  return `${place} ${name} on ${items} val items.`;
}
