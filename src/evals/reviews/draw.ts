import { randomInt } from "node:crypto";
import { chunksOf } from "../../core/chunks.ts";
import { conflict, forbidden, invalid } from "../../core/errors.ts";
import { isBounded } from "../../core/evals/scores.ts";
import { judgeGiving } from "../../core/judges/panel.ts";
import { canReview, type ReviewSubject, TIE } from "../../core/reviews/queues.ts";
import { FEWEST_REVIEWED, MOST_REVIEWED } from "../../core/reviews/sizes.ts";
import { average } from "../../core/statistics/evidence.ts";
import { findEntry } from "../../core/statistics/looks.ts";
import type { Caller } from "../../operations/caller.ts";
import { isSealed, requireWholeTest } from "../../operations/seal.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Db } from "../../storage/store.ts";
import type { JudgedItem, OutputKey } from "../../storage/tables/reviews.ts";
import { getComparison } from "../honesty/comparisons.ts";
import { readLedger } from "../honesty/ledger.ts";
import { cellsOf, scoreIn } from "../results/cells.ts";
import { allItems, type ScannedItem } from "../results/scan.ts";
import { type Tally, tally } from "../results/tally.ts";
import { requireTestTally } from "../results/test-tally.ts";
import { type ResultsQuery, resolveView, subjectOf, type View } from "../results/view.ts";
import type { Services } from "../services.ts";
import { checksPair } from "./annotate.ts";

export interface ReviewRequest extends Omit<ResultsQuery, "run_config_ids"> {
  comparison_id?: string;
  run_config_id?: string;
  baseline_id?: string;
  guidance?: string;
}

/** The items that a queue can draw from, with the judge's scores. */
export interface Population {
  subject: ReviewSubject;
  view: View;
  items: Array<{ item: ScannedItem; scores: number[] }>;
}

export async function findPopulation(
  services: Services,
  db: Db,
  caller: Caller,
  request: ReviewRequest,
): Promise<Population> {
  if (request.comparison_id === undefined) return populationOf(services, db, caller, request);
  const comparison = await getComparison(db, caller, request.comparison_id);
  const { eval_id, eval_config_id, score, split, sample, seed, comparisons } = comparison;
  const [pair, another] = comparisons.filter(({ candidate_id: id }) => id === (request.run_config_id ?? id));
  if (!pair || another) {
    const candidates = comparisons.map(({ candidate_id, candidate_name }) => `${candidate_id} ("${candidate_name}")`);
    throw invalid(`Give one of this comparison's candidates as run_config_id: ${candidates.join(", ")}.`);
  }
  const population = await populationOf(services, db, caller, {
    ...{ eval_id, eval_config_id, score: score.key, split: split ?? undefined, sample: sample ?? undefined, seed },
    baseline_id: pair.baseline_id,
    run_config_id: pair.candidate_id,
    guidance: request.guidance,
  });
  if (checksPair(population.subject, pair)) return population;
  throw conflict("The latest results are no longer those of this comparison. Compare again, and check the new one.");
}

async function populationOf(services: Services, db: Db, caller: Caller, request: ReviewRequest): Promise<Population> {
  const { baseline_id, run_config_id, guidance, comparison_id: _, ...query } = request;
  if (!run_config_id) throw invalid("Say what to check: give comparison_id, or eval_id and run_config_id.");
  if (baseline_id === run_config_id) throw invalid("A pair needs two different run configs. Leave out baseline_id.");
  const run_config_ids = baseline_id ? [baseline_id, run_config_id] : [run_config_id];
  const named = await resolveView(services, db, caller, { ...query, run_config_ids });
  const view = { ...named, columns: named.columns.slice(0, run_config_ids.length) };
  checkView(view);

  const tallies = await tallyAll(services, db, caller, view);
  const items = (tallies[0]?.items ?? []).flatMap(({ item }, index) => {
    const scores = tallies.flatMap((side) => side.items[index]?.value ?? []);
    return scores.length === tallies.length ? { item, scores } : [];
  });
  if (items.length < FEWEST_REVIEWED) {
    throw conflict(
      `A review needs at least ${FEWEST_REVIEWED} items that the judge has scored${baseline_id ? " on both sides" : ""}, and there are ${items.length}. Run the eval on more items first.`,
    );
  }
  if (view.score.format === "win_rate" && items.some(({ scores: [baseline] }) => baseline !== TIE)) {
    throw invalid(
      "A win rate is checked against the baseline that its judge compared with. Give that one as baseline_id.",
    );
  }
  const run_configs = view.columns.map(({ config: { id, name } }, side) => ({
    id,
    name,
    judge_mean: average(items.map(({ scores }) => scores[side] ?? 0)),
  }));
  return {
    subject: { ...subjectOf(view), run_configs, population: items.length, guidance: guidance ?? guidanceOf(view) },
    view: { ...view, columns: tallies.map(({ column }) => column) },
    items,
  };
}

function checkView({ score, failures, columns }: View): void {
  if (failures)
    throw invalid(
      "These items were picked for their failures, so they are not a fair sample. Check a run on a whole split.",
    );
  if (!canReview(score, columns.length > 1)) {
    throw invalid(
      `People can't rate one output on "${score.name}". ${isBounded(score) ? "Check it against its baseline." : "Choose a score that has a lowest and a highest value."}`,
    );
  }
}

/** On test, an agent can check only results that are counted already, so a queue shows it no new figure of the judge's. */
async function tallyAll(services: Services, db: Db, caller: Caller, view: View): Promise<Tally[]> {
  const sealed = isSealed(caller, view);
  if (sealed) requireWholeTest(view.evaluation, view);
  if (sealed && view.score !== view.evaluation.scores[0]) {
    throw forbidden("On test an agent checks only the eval's first score. Leave out score.");
  }
  const pages = await allItems(services, db, view);
  if (!sealed) return Promise.all(view.columns.map((column) => tally(db, view, column, pages)));
  const tallies = await Promise.all(view.columns.map((column) => requireTestTally(db, view, column, pages)));
  const ledger = await readLedger(services, db, view.evaluation.task_id);
  if (tallies.every(({ testResult }) => findEntry(ledger, testResult))) return tallies;
  throw forbidden(
    "These results on test have not been counted as a look. Read them with compare_run_configs or get_results first.",
  );
}

/** The judge's rubric, without the placeholders that only a judge has filled in. */
function guidanceOf({ judge, evaluation, score }: View): string {
  const giver = judgeGiving(judge.judge, evaluation.scores, score);
  const rubric = "rubric" in giver && !giver.rubric?.includes("{{") ? giver.rubric : undefined;
  return [rubric, score.instruction].filter(Boolean).join("\n\n");
}

export interface Draw {
  /** The whole population, shuffled. */
  judged: JudgedItem[];
  /** The first of those, as many as a queue can come to hold. */
  entries: Array<{ item: ScannedItem; outputs: OutputKey[]; swapped: boolean }>;
}

/** No seed is taken, since whoever could choose one could choose the sample. */
export async function drawAtRandom(db: Db, { view, items }: Population): Promise<Draw> {
  const shuffled = items.map((each) => ({ ...each, rank: randomInt(2 ** 47) })).sort((a, b) => a.rank - b.rank);
  const entries: Draw["entries"] = shuffled
    .slice(0, MOST_REVIEWED)
    .map(({ item }) => ({ item, outputs: [], swapped: randomInt(2) === 1 }));
  for (const column of view.columns) {
    for await (const page of yieldBetween(chunksOf(entries))) {
      const found = await cellsOf(
        db,
        view,
        column,
        page.map(({ item }) => item),
        ["scores", "output_generation"],
      );
      for (const [index, { outputs }] of page.entries()) {
        const repeats = found[index]?.filter((cell) => scoreIn(cell, view.score) !== null) ?? [];
        const cell = repeats[randomInt(Math.max(1, repeats.length))];
        if (!cell) throw conflict("These results are changing. Wait for their job to end, and try again.");
        outputs.push({ output_key: cell.output_key, output_generation: cell.output_generation });
      }
    }
  }
  return { judged: shuffled.map(({ item, scores }) => [item.cluster, ...scores]), entries };
}
