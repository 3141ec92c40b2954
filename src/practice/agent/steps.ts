import { z } from "zod";
import { formatPercent } from "../../core/format.ts";
import { hasEnded, JobStatus } from "../../core/jobs/job.ts";
import { call, callEach, GiveUp, type Script } from "./script.ts";

const Started = z.object({ job_id: z.string() });
const Waited = z.object({ jobs: z.array(z.object({ status: JobStatus, message: z.string().nullish() })) });

/** Starts a job for each run, and waits for them all. */
export function* runJobs(operation: string, runs: object[], say: string): Script<string[]> {
  const ids = (yield* callEach(operation, runs, Started, say)).map(({ job_id }) => job_id);
  for (;;) {
    const { jobs } = yield* call("wait_for_jobs", { ids }, Waited);
    const halted = jobs.find(({ status }) => status === "paused" || (hasEnded(status) && status !== "succeeded"));
    if (halted) throw new GiveUp(`I can't go on, because a job's status is ${halted.status}. ${halted.message ?? ""}`);
    if (jobs.every(({ status }) => hasEnded(status))) return ids;
  }
}

export const figure = z
  .number()
  .nullish()
  .transform((value) => value ?? null);

export const Compared = z.object({
  results: z.array(z.object({ run_config_id: z.string(), mean: figure })),
  comparisons: z.array(
    z.object({
      pairs: z.number(),
      wins: z.number(),
      losses: z.number(),
    }),
  ),
});
export type Compared = z.infer<typeof Compared>;

export const scoreOf = ({ results }: Pick<Compared, "results">, id: string): string =>
  formatPercent(results.find(({ run_config_id }) => run_config_id === id)?.mean ?? null);

export const Made = z.object({ id: z.string() });

const Prompt = z.object({ system: z.string().nullish() });

/** The system texts of run configs. */
export function* readPrompts(ids: string[], say = ""): Script<string[]> {
  const prompts = yield* callEach(
    "get_prompt",
    ids.map((id) => ({ id })),
    Prompt,
    say,
  );
  return prompts.map(({ system }) => system ?? "");
}

export interface Failure {
  input: string;
  expected: string;
}

const FAILURES_A_PAGE = 50;
const MOST_PAGES = 6;

const FailurePage = z.object({
  items: z.array(z.object({ input: z.string(), expected: z.string().nullish() })),
  next_cursor: z.string().nullish(),
});

export interface Subject {
  eval_id: string;
  run_config_id: string;
}

export function* readFailures({ eval_id, run_config_id }: Subject, say: string): Script<Failure[]> {
  const query = { eval_id, run_config_ids: [run_config_id], split: "train", only: "failures", limit: FAILURES_A_PAGE };
  const failures: Failure[] = [];
  let cursor: string | undefined;
  for (let page = 0; page === 0 || (cursor && page < MOST_PAGES); page++) {
    const { items, next_cursor } = yield* call("list_item_results", { ...query, cursor }, FailurePage, page ? "" : say);
    failures.push(...items.flatMap(({ input, expected }) => (expected ? { input, expected } : [])));
    cursor = next_cursor ?? undefined;
  }
  return failures;
}
