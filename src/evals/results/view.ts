import { z } from "zod";
import { invalid, notFound } from "../../core/errors.ts";
import type { Eval, EvalConfig } from "../../core/evals/evals.ts";
import type { Results } from "../../core/evals/results.ts";
import { MOST_COLUMNS } from "../../core/evals/results.ts";
import { EvalRun } from "../../core/evals/scope.ts";
import { findScore, type Score } from "../../core/evals/scores.ts";
import { Id } from "../../core/ids.ts";
import { Split } from "../../core/schemas.ts";
import type { Caller } from "../../operations/caller.ts";
import { defaultSplit, refuseSealed } from "../../operations/seal.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredRunConfig } from "../../workspace/index.ts";
import type { Services } from "../services.ts";

/** Spread into the input of an operation that reads results. */
export const queryFields = {
  eval_config_id: Id.optional().describe("The judge; by default the eval's."),
  split: Split.optional().describe("By default all items for a person, and val for an agent."),
  score: z.string().max(200).optional().describe("A score's name or key; by default the eval's first."),
};

export const sampling = {
  sample: z.number().int().min(1).max(1e9).optional().describe("Only the sample that a job with this size ran."),
  seed: z
    .number()
    .int()
    .min(0)
    .max(2 ** 32)
    .optional()
    .describe("That job's seed."),
};

export const byJobs = {
  job_ids: z.array(Id).min(1).max(MOST_COLUMNS).optional().describe("Exactly what these eval jobs ran."),
  eval_id: Id.optional().describe("The eval. Needed without job_ids."),
};

export interface ResultsQuery {
  job_ids?: string[];
  eval_id?: string;
  eval_config_id?: string;
  /** They come before the jobs' own. Without these and jobs, every run config that has been run. */
  run_config_ids?: string[];
  split?: Split;
  sample?: number;
  seed?: number;
  score?: string;
}

export interface Column {
  config: StoredRunConfig;
  /** The generation and repeats of one job. Null for the latest results. */
  pin: Pick<EvalRun, "generation" | "repeats"> | null;
  /** Whether its output limit is one that a person set, here or on another run config of the task. */
  limitChosen: boolean;
}

/** Some items by some run configs, under one judge. */
export interface View extends Pick<EvalRun, "split" | "sample" | "seed" | "failures"> {
  evaluation: Eval;
  judge: EvalConfig;
  score: Score;
  columns: Column[];
}

const withoutInstruction = ({ instruction: _, ...score }: Score): Score => score;

export const subjectOf = ({
  evaluation,
  judge,
  score,
  split,
  sample,
  seed,
  failures,
}: View): Omit<Results, "results"> => ({
  task_id: evaluation.task_id,
  eval_id: evaluation.id,
  eval_name: evaluation.name,
  eval_config_id: judge.id,
  judge_name: judge.name,
  score: withoutInstruction(score),
  ...(evaluation.scores.length > 1 && { scores: evaluation.scores.map(withoutInstruction) }),
  split,
  sample,
  seed,
  ...(failures && { failures_of: failures.of }),
});

/** An agent's view is always of one split. Whether that split may be test is for the caller to settle. */
export async function resolveView(services: Services, db: Db, caller: Caller, query: ResultsQuery): Promise<View> {
  const runs = await Promise.all((query.job_ids ?? []).map((id) => runOfJob(services, db, id)));
  const view = await viewOf(services, db, query, runs);
  return { ...view, split: view.split ?? defaultSplit(caller) };
}

/** A view whose items the caller may read. */
export async function resolveOpenView(services: Services, db: Db, caller: Caller, query: ResultsQuery): Promise<View> {
  const view = await resolveView(services, db, caller, query);
  refuseSealed(caller, view);
  return view;
}

export async function viewOf(services: Services, db: Db, query: ResultsQuery, runs: EvalRun[]): Promise<View> {
  const { catalog, workspace } = services;
  const evalId = agreed("eval", [query.eval_id, ...runs.map((run) => run.eval_id)]);
  if (!evalId) throw invalid("Say which results: give eval_id or job_ids.");
  const evaluation = await catalog.getEval(db, evalId);
  const judgeId = agreed("judge", [query.eval_config_id, ...runs.map((run) => run.eval_config_id)]);
  const judge = await catalog.judgeOf(db, evaluation, judgeId);

  const pins = new Map(runs.map(({ run_config_id, generation, repeats }) => [run_config_id, { generation, repeats }]));
  const named = [...new Set([...(query.run_config_ids ?? []), ...pins.keys()])];
  const configs = await workspace.runConfigs.list(db, evaluation.task_id);
  const chosenLimits = configs.flatMap(({ author, parameters }) =>
    author.kind === "person" ? (parameters.max_tokens ?? []) : [],
  );
  const columns = (named.length > 0 ? named : await runSoFar(db, judge, configs)).map((id) => {
    const config = configs.find((other) => other.id === id);
    if (!config) throw notFound("run config in this eval's task", id);
    return { config, pin: pins.get(id) ?? null, limitChosen: chosenLimits.includes(config.parameters.max_tokens ?? 0) };
  });

  // What several jobs have in common is the smallest of their samples.
  const sizeOf = ({ sample, failures }: EvalRun): number =>
    failures ? failures.positions.length + (sample ?? 0) : (sample ?? Number.MAX_VALUE);
  const [narrowest] = runs.toSorted((a, b) => sizeOf(a) - sizeOf(b));
  return {
    evaluation,
    judge,
    columns,
    score: scoreNamed(evaluation, query.score),
    split: agreed("split", [query.split, ...runs.map((run) => run.split ?? undefined)]) ?? null,
    sample: query.sample ?? narrowest?.sample ?? null,
    seed: query.seed ?? narrowest?.seed ?? 0,
    failures: narrowest?.failures,
  };
}

export function scoreNamed({ name, scores }: Eval, wanted: string | undefined): Score {
  const score = wanted === undefined ? scores[0] : findScore(scores, wanted);
  if (score) return score;
  const keys = scores.map(({ key }) => key).join(", ");
  throw invalid(`The eval "${name}" has no score ${JSON.stringify(wanted)}. Its scores are: ${keys}.`);
}

function agreed<T extends string>(thing: string, values: Array<T | undefined>): T | undefined {
  const [value, other] = new Set(values.filter((each) => each !== undefined));
  if (other === undefined) return value;
  throw invalid(`Results are read for one ${thing} at a time, and these name both ${value} and ${other}.`);
}

async function runOfJob({ jobs }: Services, db: Db, id: string): Promise<EvalRun> {
  const run = EvalRun.safeParse(await jobs.params(db, id)).data;
  if (!run) throw invalid(`The job ${id} did not run an eval. Name a job that run_eval started.`);
  return run;
}

async function runSoFar(db: Db, judge: EvalConfig, configs: StoredRunConfig[]): Promise<string[]> {
  const runs = await db.selectFrom("runs").select("run_config_id").where("eval_config_id", "=", judge.id).execute();
  const ids = new Set(runs.map((run) => run.run_config_id));
  return configs.toSorted((a, b) => a.number - b.number).flatMap(({ id }) => (ids.has(id) ? id : []));
}
