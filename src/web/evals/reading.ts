import { defaultBaseline } from "../../core/evals/comparisons.ts";
import type { Coverage } from "../../core/evals/coverage.ts";
import type { Eval, EvalConfig } from "../../core/evals/evals.ts";
import type { Score } from "../../core/evals/scores.ts";
import { pairwiseIn } from "../../core/judges/index.ts";
import { Split } from "../../core/schemas.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import type { Params } from "../frame/paths.ts";
import { likelySample, scoredIn } from "./samples.ts";

/** Which of an eval's results a page reads. It is kept in the address, and every tab shares it. */
export interface Reading {
  task: TaskDetail;
  evaluation: Eval;
  judge: EvalConfig;
  score: Score;
  /** The run configs that have results in any split. */
  scored: Coverage["run_configs"];
  /** The run configs that have results here, the oldest first. */
  runConfigs: Coverage["run_configs"];
  /** Unset where the server is left to choose. */
  baselineId: string | undefined;
  /** The same as the operations take it. */
  address: {
    eval_id: string;
    eval_config_id: string;
    score: string;
    split: Split | undefined;
    sample: number | undefined;
    seed: number | undefined;
  };
}

export const ALL_ITEMS = "all";

const SHARED = ["judge", "score", "split", "sample", "seed", "baseline"];

/** The parameters that follow a person from tab to tab. */
export const sharedParams = (params: URLSearchParams): Params =>
  Object.fromEntries(SHARED.map((name) => [name, params.get(name)]));

const wholeNumber = (text: string | null): number | undefined =>
  text !== null && /^[1-9]\d*$/.test(text) ? Number(text) : undefined;

export function readingOf(
  subject: Pick<Reading, "task" | "evaluation" | "judge">,
  coverage: Coverage,
  params: URLSearchParams,
): Reading {
  const { task, evaluation, judge } = subject;
  const score = scoreOf(evaluation, params);
  const named = params.get("split");
  const split = named === ALL_ITEMS ? undefined : (Split.safeParse(named).data ?? busiestSplit(task, coverage));
  const runConfigs = scoredIn(coverage.run_configs, split);
  const sampling =
    params.has("split") || params.has("sample")
      ? { sample: wholeNumber(params.get("sample")), seed: wholeNumber(params.get("seed")) }
      : likelySample(runConfigs, split);
  return {
    ...subject,
    score,
    scored: coverage.run_configs,
    runConfigs,
    baselineId: runConfigs.find(({ id }) => id === params.get("baseline"))?.id,
    address: {
      eval_id: evaluation.id,
      eval_config_id: judge.id,
      score: score.key,
      split,
      ...sampling,
    },
  };
}

function scoreOf({ scores, name }: Eval, params: URLSearchParams): Score {
  const score = scores.find(({ key }) => key === params.get("score")) ?? scores[0];
  if (!score) throw new Error(`The eval "${name}" has no score.`);
  return score;
}

/** Means over different items can't be compared, so all items are shown only where every split was run alike. */
function busiestSplit({ dataset }: TaskDetail, { run_configs }: Coverage): Split | undefined {
  // A small sample of all items may miss a split by chance.
  const ran = (split: Split): number =>
    run_configs.filter(({ splits, samples }) => splits.includes(split) || samples.some((drawn) => !drawn.split)).length;
  const splits = (["test", "val", "train"] as const).filter((split) => dataset.counts[split] > 0);
  return new Set(splits.map(ran)).size > 1 ? splits.toSorted((a, b) => ran(b) - ran(a))[0] : undefined;
}

/** A pairwise judge's own baseline, or else the task's default run config. */
export const usualBaselineId = ({ judge, task }: Reading): string | null =>
  pairwiseIn(judge.judge)?.baseline_id ?? task.default_run_config_id;

export const baselineOf = (reading: Reading): string | undefined =>
  reading.baselineId ?? defaultBaseline(reading.runConfigs, ({ id }) => id === usualBaselineId(reading))?.id;
