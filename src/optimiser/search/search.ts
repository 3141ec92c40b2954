import type { Fate, OptimisationCandidate } from "../../core/optimiser/optimisation.ts";
import type { SearchOptions } from "../../core/optimiser/request.ts";
import type { SearchState } from "./state.ts";

export type Candidate = OptimisationCandidate;

/** What sets a candidate apart from the baseline. */
export type Variant = Pick<Candidate, "texts" | "model">;

/** One item, run and scored under one variant. */
export interface Trial {
  item_id: string;
  /** The optimised score, and then each guard's, all with higher as better. Null if it could not be scored. */
  scores: number[] | null;
  /** What the reflection model is shown of it. */
  feedback: string;
  /** The item with a right answer, where one is known. */
  example: { input: string; output: string } | null;
  calls: number;
}

export interface Settings extends Pick<SearchOptions, "goal" | "max_calls" | "rules" | "keep" | "max_words" | "seed"> {
  seeds: Array<Variant & { reason: string }>;
  /** The texts to change, which take turns. */
  parts: string[];
  /** Margins are on the scale of `Trial.scores`. */
  guards: Array<{ name: string; margin: number }>;
  margin: number;
  max_examples: number;
  /** The cheapest first. */
  models: string[];
  /** A lower score is a failure. Null where the score has no scale, so that any under the baseline's mean is one. */
  passAt: number | null;
  /** The most calls that one item can take, as in a tool loop. */
  callsPerItem: number;
}

/** The search's only way to the outside. It has no test split to ask for. */
export interface Environment {
  /** Item ids, shuffled. */
  train: string[];
  val: string[];
  /** The train items whose inputs are most like this one's. */
  similarTo(itemId: string, most: number): Promise<string[]>;
  /** One trial for each item, in order. */
  run(variant: Variant, itemIds: string[]): Promise<Trial[]>;
  /** `attempt` tells equal requests apart, so that a stored reply answers only the same attempt. */
  reflect(request: string, attempt: number): Promise<{ text: string; problem: string | null }>;
  /** How many calls in all the budget covers, once the look at test is set aside. */
  affordableCalls(): number;
  /** A value of `Trial.scores` as the user knows it. */
  present(score: number): number;
  /** A difference between two such values in words, such as "4.0 points". */
  describeGap(difference: number): string;
}

export interface Search {
  settings: Settings;
  environment: Environment;
  state: SearchState;
  /** By number. One that changes is replaced, so that whoever stores them can tell. */
  candidates: Candidate[];
}

export const BASELINE = 0;

export function candidateOf({ candidates }: Search, number: number): Candidate {
  const candidate = candidates[number];
  if (!candidate) throw new Error(`The search has no candidate ${number}`);
  return candidate;
}

export type NewCandidate = Pick<Candidate, "parent" | "origin" | "texts" | "reason"> &
  Partial<Pick<Candidate, "model" | "item_ids">>;

export function addCandidate({ candidates, state }: Pick<Search, "candidates" | "state">, added: NewCandidate): number {
  const number = candidates.length;
  const unsettled = { fate: "kept", note: "", score: null, val_items: 0, calls: state.calls } as const;
  candidates.push({ number, model: null, item_ids: [], ...unsettled, ...added });
  return number;
}

export function settle(search: Search, number: number, fate: Fate, note: string): void {
  search.candidates[number] = { ...candidateOf(search, number), fate, note, calls: search.state.calls };
}

/** The candidate and its ancestors, the baseline last. */
export function lineageOf(search: Search, number: number): Candidate[] {
  const lineage = [candidateOf(search, number)];
  for (const { parent } of lineage) if (parent !== null) lineage.push(candidateOf(search, parent));
  return lineage;
}

const callsPerItem = ({ settings, state }: Search): number => Math.max(settings.callsPerItem, state.mostCallsPerItem);

/** None once they might not cover another item. */
export function callsLeft(search: Search): number {
  const { settings, state, environment } = search;
  const left = Math.min(settings.max_calls, environment.affordableCalls()) - state.calls;
  return left < callsPerItem(search) ? 0 : left;
}

/** Runs as many of the items as the calls that are left allow, even if each takes as many as it may. */
export async function runItems(search: Search, number: number, itemIds: string[]): Promise<Trial[]> {
  const trials: Trial[] = [];
  while (trials.length < itemIds.length && callsLeft(search) > 0) {
    const next = itemIds.slice(trials.length, trials.length + callsLeft(search) / callsPerItem(search));
    for (const trial of await search.environment.run(candidateOf(search, number), next)) {
      search.state.calls += trial.calls;
      search.state.mostCallsPerItem = Math.max(search.state.mostCallsPerItem, trial.calls);
      trials.push(trial);
    }
  }
  return trials;
}
