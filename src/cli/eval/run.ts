import type { Client } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { plural } from "../../core/format.ts";
import { hasEnded, type Job, jobTitle } from "../../core/jobs/job.ts";
import { withClient } from "../connect.ts";
import { EXIT } from "../exit.ts";
import { budgetOf } from "../flags.ts";
import { note, plain, plainJson } from "../terminal.ts";
import { checkFile, uploadFile } from "../upload.ts";
import { type Candidate, candidatesOf } from "./candidates.ts";
import type { EvalFlags, PromptFlags } from "./command.ts";
import { readDataset, taskFor } from "./dataset.ts";
import { estimate, estimatesText, type Planned } from "./dry-run.ts";
import { failuresIn } from "./failures.ts";
import { runJobs } from "./jobs.ts";
import { judgeOf } from "./judge.ts";
import { type Report, reportJson, reportText } from "./report.ts";

const ERRORS_SHOWN = 3;

/** Returns the exit code. */
export async function runEval(path: string, prompts: PromptFlags, flags: EvalFlags): Promise<number> {
  const candidates = await candidatesOf(prompts, flags);
  if (flags.failOn && candidates.length < 2)
    throw invalid("--fail-on compares with a baseline. Give a second --model, --prompt or --system.");
  await checkFile(path);
  const print = (json: object, text: string): void => console.log(flags.json ? plainJson(json) : plain(text));

  return withClient(flags, async (client) => {
    const undo: Array<() => Promise<unknown>> = [];
    try {
      const planned = await setUp(client, path, candidates, flags, undo);
      // Estimating also checks each run, so that a mistake in the last stops the command before the first has spent.
      const toCheck = flags.dryRun ? planned : planned.slice(1);
      const estimates = await Promise.all(toCheck.map((one) => estimate(client, one, flags.dryRun)));
      if (flags.dryRun) {
        print({ estimates }, estimatesText(estimates));
        return EXIT.complete;
      }
      const runs = planned.map(({ run }) => run);
      const jobs = await runJobs(client, runs, budgetOf(flags), () => undo.splice(0));
      const report = await reportOn(client, jobs);
      const failures = flags.json ? [] : await failuresIn(client, jobs, report);
      const rest = failures.length > 0 ? [exportAdvice(runs[0]?.eval_id, flags)] : [];
      print(reportJson(report), [reportText(report), ...failures, ...rest].join("\n\n"));
      const isComplete = await explainGaps(client, jobs, runs.length, flags);
      return isComplete ? applyGates(report, flags) : EXIT.incomplete;
    } finally {
      // A command that starts no job takes back the upload and the task that it made.
      for (const step of undo.reverse()) await step();
    }
  });
}

/** Making a run config, an eval or a judge that exists already returns it, so a second command makes nothing. */
async function setUp(
  client: Client,
  path: string,
  candidates: Candidate[],
  flags: EvalFlags,
  undo: Array<() => Promise<unknown>>,
): Promise<Planned[]> {
  const { upload, isNew } = await uploadFile(client, path);
  if (isNew) undo.push(() => client.call("delete_upload", { id: upload.id }));
  const dataset = await readDataset(client, upload, candidates, flags);
  const judge = judgeOf(flags, dataset);
  const task = await taskFor(client, dataset);
  if (task.isNew) undo.push(() => client.call("delete_task", { id: task.id }));
  if (dataset.schema) await client.call("update_task", { id: task.id, output_schema: dataset.schema });

  const name = judge.type === "llm" ? "Rubric" : "Accuracy";
  const { id: eval_id, eval_config_id } = await client.call("create_eval", { task_id: task.id, name, judge });
  const { concurrency, repeats, sample, fresh } = flags;
  const planned: Planned[] = [];
  for (const candidate of candidates) {
    const { id: run_config_id, name } = await client.call("create_run_config", { task_id: task.id, ...candidate });
    if (planned.some(({ run }) => run.run_config_id === run_config_id)) {
      throw invalid(`${name} is given twice. To run it more than once, use --repeats.`);
    }
    const run = {
      eval_id,
      eval_config_id: eval_config_id ?? undefined,
      run_config_id,
      concurrency,
      repeats,
      sample,
      fresh,
    };
    planned.push({ name, run });
  }
  return planned;
}

const exportAdvice = (evalId: string | undefined, { data }: EvalFlags): string =>
  `For every output and reason: whetstone export --eval ${evalId} -o results.csv${data ? ` --data "${data}"` : ""}`;

async function reportOn(client: Client, jobs: Job[]): Promise<Report> {
  const job_ids = jobs.map(({ id }) => id);
  if (jobs.length > 1) return client.call("compare_run_configs", { job_ids });
  return { results: (await client.call("get_results", { job_ids })).results, comparisons: [] };
}

/** Says what is missing and why. Returns whether nothing is. */
async function explainGaps(client: Client, jobs: Job[], wanted: number, { fresh }: EvalFlags): Promise<boolean> {
  const unfinished = jobs.filter(({ status, progress }) => status !== "succeeded" || progress.error > 0);
  for (const job of unfinished) {
    const state = job.status === "succeeded" ? `had ${plural(job.progress.error, "error")}.` : `is ${job.status}.`;
    note([jobTitle(job), state, job.message, job.cause].filter(Boolean).join(" "));
    const { items } = await client.call("list_job_errors", { id: job.id });
    for (const message of [...new Set(items.map((error) => error.message))].slice(0, ERRORS_SHOWN))
      note(`  ${message}`);
  }
  const isComplete = unfinished.length === 0 && jobs.length === wanted;
  if (!isComplete) note(`The eval is incomplete. ${wayOut(jobs, fresh)}`);
  return isComplete;
}

/** A fresh job is carried on only until it ends, and a run that isn't fresh fills its gaps with older outputs. */
function wayOut(jobs: Job[], fresh = false): string {
  const again = "Once the cause is gone, run the same command again";
  if (!fresh) return `${again}: it pays only for what is missing.`;
  const ended = jobs.filter(({ status }) => hasEnded(status)).length;
  const advice =
    ended === 0
      ? `${again}, with --fresh: it pays only for what is missing.`
      : `The same command would pay again for the ${plural(ended, "job")} that ended. To pay only for what is missing, resume or retry on the web app's Jobs page.`;
  return `${advice} Without --fresh, outputs of earlier runs fill the gaps.`;
}

function applyGates({ results, comparisons }: Report, { minScore, failOn }: EvalFlags): number {
  const failures = [
    ...results
      .filter(({ mean }) => minScore !== undefined && (mean === null || mean < minScore))
      .map(({ run_config_name }) => `${run_config_name} scores under --min-score ${minScore}.`),
    ...comparisons
      .filter(({ verdict }) => verdict === failOn)
      .map(({ candidate_name }) => `${candidate_name} is worse than the baseline.`),
  ];
  for (const failure of failures) note(failure);
  return failures.length > 0 ? EXIT.gateFailed : EXIT.complete;
}
