import { setImmediate } from "node:timers/promises";
import type { Group, ResultSummary } from "../../core/evals/results.ts";
import { rangeOf, type Scale, type Score, worstFirst } from "../../core/evals/scores.ts";
import { pairwiseIn } from "../../core/judges/index.ts";
import { average, median, type Observation } from "../../core/statistics/evidence.ts";
import type { Estimate } from "../../core/statistics/intervals.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import { createPairCount } from "../pairwise/figures.ts";
import { type Cell, cellsOf, cutOffIn, itemScore, scoreIn } from "./cells.ts";
import { createFormTally, createRepeatTally } from "./item-figures.ts";
import type { ScannedItem } from "./scan.ts";
import type { Column, View } from "./view.ts";

const FIELDS = [
  "scores",
  "error",
  "cut_off",
  "output_generation",
  "cost_usd",
  "judge_cost_usd",
  "input_tokens",
  "output_tokens",
  "latency_ms",
] as const;
const MOST_GROUPS = 100;
const MOST_CUT_OFF = 0.1;

export interface ItemResult {
  item: ScannedItem;
  /** On the view's score; null where no repeat has one. */
  value: number | null;
  /** The share of its repeats that lack that score because a call failed. */
  failedShare: number;
  /** Whether any repeat has an error, be it only of another score's judge. */
  error: boolean;
  /** How many of its outputs reached their token limit. */
  cutOff: number;
}

/** One run config's results on a view's items. */
export interface Tally {
  column: Column;
  items: ItemResult[];
  summary: ResultSummary;
  /** How many results there are, repeats and errors included. */
  cells: number;
}

export async function tally(db: Db, view: View, column: Column, pages: ScannedItem[][]): Promise<Tally> {
  const others: Array<{ score: Score; observations: Observation[] }> = view.evaluation.scores
    .filter(({ key }) => key !== view.score.key)
    .map((score) => ({ score, observations: [] }));
  const items: ItemResult[] = [];
  const latencies: number[] = [];
  let cellCount = 0;
  const baselineId = pairwiseIn(view.judge.judge)?.baseline_id;
  const pairs = baselineId !== undefined && baselineId !== column.config.id ? createPairCount(baselineId) : undefined;
  const spent: Spent = { outputs: 0, cost_usd: 0, judge_cost_usd: 0, input_tokens: 0, output_tokens: 0 };
  const [repeats, form] = [createRepeatTally(view.score), createFormTally(view)];
  const fields = pairs || form ? ([...FIELDS, "details"] as const) : FIELDS;

  for await (const page of yieldBetween(pages)) {
    const found = await cellsOf<(typeof fields)[number]>(db, view, column, page, fields);
    for (const [index, item] of page.entries()) {
      const cells = found[index] ?? [];
      for (const cell of cells) {
        const pair = pairs && cell.details && fromJson(cell.details).pair;
        if (pair) pairs.add(pair, item.cluster);
        form?.add(cell);
      }
      repeats.add(item.cluster, cells);
      items.push(itemResult(item, cells, view.score));
      cellCount += cells.length;
      for (const { score, observations } of others) {
        const value = itemScore(cells, score);
        if (value !== null) observations.push({ group: item.cluster, value });
      }
      for (const cell of cells) {
        addSpent(spent, cell);
        if (cell.latency_ms !== null) latencies.push(cell.latency_ms);
      }
    }
  }

  const other_scores: ResultSummary["other_scores"] = [];
  for (const { score, observations } of others) {
    other_scores.push({ key: score.key, scored: observations.length, ...(await estimate(observations, score)) });
  }
  const { id: run_config_id, name: run_config_name } = column.config;
  const described = await describe(items, view.score);
  const cut_off_blocks_verdict = !column.limitChosen && described.cut_off > MOST_CUT_OFF * spent.outputs;
  return {
    column,
    items,
    summary: {
      run_config_id,
      run_config_name,
      ...described,
      cut_off_blocks_verdict,
      other_scores,
      pairwise: await pairs?.figures(),
      repeats: await repeats.result((shares) => estimate(shares, { type: "pass_fail" })),
      form_failures: form?.result(),
      ...spent,
      latency_ms: median(latencies),
    },
    cells: cellCount,
  };
}

function itemResult(
  item: ScannedItem,
  cells: Array<Pick<Cell, "scores" | "error" | "cut_off">>,
  score: Score,
): ItemResult {
  const error = cells.some((cell) => cell.error !== null);
  const failedShare = error ? average(cells.map((cell) => Number(scoreIn(cell, score) === null))) : 0;
  return { item, value: itemScore(cells, score), failedShare, error, cutOff: cutOffIn(cells) };
}

type Spent = Pick<ResultSummary, "outputs" | "cost_usd" | "judge_cost_usd" | "input_tokens" | "output_tokens">;

/** One unknown price makes the total unknown. */
function addSpent(total: Spent, cell: Pick<Cell, (typeof FIELDS)[number]>): void {
  const add = (a: number | null, b: number | null): number | null => (a === null || b === null ? null : a + b);
  // A logged output is not stored, and one that could not be generated has no score.
  total.outputs += Number(cell.output_generation !== null || cell.scores !== null);
  total.cost_usd = add(total.cost_usd, cell.cost_usd);
  total.judge_cost_usd = add(total.judge_cost_usd, cell.judge_cost_usd);
  total.input_tokens += cell.input_tokens;
  total.output_tokens += cell.output_tokens;
}

async function estimate(observations: Observation[], score: Scale): Promise<Estimate> {
  const { estimateMean } = await import("../../core/statistics/intervals.ts");
  await setImmediate();
  const seen = observations.map(({ value }) => value);
  return setImmediate(estimateMean(observations, rangeOf(score, seen)));
}

async function describe(items: ItemResult[], score: Score): Promise<Omit<Group, "name">> {
  const observations: Observation[] = [];
  for (const { item, value } of items) if (value !== null) observations.push({ group: item.cluster, value });
  const errors = items.filter(({ error }) => error).length;
  const cut_off = items.reduce((count, { cutOff }) => count + cutOff, 0);
  return {
    total: items.length,
    scored: observations.length,
    errors,
    cut_off,
    ...(await estimate(observations, score)),
  };
}

/** The largest of the groups, whose members are given by position, with the weakest first. */
export async function breakDown(
  { items }: Tally,
  score: Score,
  members: Map<string, number[]>,
): Promise<{ groups: Group[]; more_groups: number }> {
  const byPosition = new Map<number, ItemResult>();
  for (const result of items) byPosition.set(result.item.position, result);
  const groups: Group[] = [];
  for (const [name, positions] of [...members].sort((a, b) => b[1].length - a[1].length).slice(0, MOST_GROUPS)) {
    const results = positions.map((position) => byPosition.get(position)).filter((result) => result !== undefined);
    groups.push({ name, ...(await describe(results, score)) });
  }
  groups.sort((a, b) => worstFirst(score, a.mean, b.mean));
  return { groups, more_groups: members.size - groups.length };
}
