import type { Client, OutputOf } from "../../core/client.ts";
import { invalid, messageOf } from "../../core/errors.ts";
import { describePower, isOwnRival } from "../../core/evals/figures.ts";
import { plural } from "../../core/format.ts";
import { describeStatus, hasEnded, type Job, jobTitle } from "../../core/jobs/job.ts";
import { membersOf } from "../../core/judges/index.ts";
import { withClient } from "../connect.ts";
import { EXIT } from "../exit.ts";
import { findingsOf } from "../findings.ts";
import { budgetOf } from "../flags.ts";
import { note, plain, plainJson } from "../terminal.ts";
import { checkFile, uploadFile } from "../upload.ts";
import { agreementOf, agreementText } from "./agreement.ts";
import { type Candidate, candidatesOf } from "./candidates.ts";
import { type Dataset, readDataset } from "./dataset.ts";
import { failuresIn } from "./failures.ts";
import type { EvalFlags, PromptFlags } from "./flags.ts";
import { followJobs } from "./jobs.ts";
import { evalOf } from "./judge.ts";
import { estimatesText, type Report, reportJson, reportText } from "./report.ts";
import { askPeople } from "./review.ts";

const ERRORS_SHOWN = 3;

/** Returns the exit code. */
export async function runEval(path: string, prompts: PromptFlags, flags: EvalFlags): Promise<number> {
  const candidates = await candidatesOf(prompts, flags);
  const comparing = flags.failOn ? "--fail-on" : flags.prefer !== undefined && "--prefer";
  if (comparing && candidates.length < 2)
    throw invalid(
      `${comparing} compares with a baseline. Give a second --model, --prompt, --system, --target or --output.`,
    );
  await checkFile(path);
  const print = (json: object, text: string): void => console.log(flags.json ? plainJson(json) : plain(text));

  return withClient(flags, async (client) => {
    const { applied, dataset, judge } = await applyFile(client, path, candidates, flags);
    if (flags.dryRun) {
      print({ estimates: applied.estimates }, estimatesText(applied.estimates));
      return EXIT.complete;
    }
    const jobs = await followJobs(client, applied.jobs);
    const report = await reportOn(client, jobs, flags.byLabel);
    const agreement =
      flags.prefer !== undefined && dataset.mapping.winner ? await agreementOf(client, jobs) : undefined;
    const failures = flags.json ? [] : await failuresIn(client, jobs, report);
    const rest = failures.length > 0 ? [exportAdvice(jobs[0]?.properties.eval?.id, flags)] : [];
    const text = [reportText(report), agreement ? agreementText(agreement) : [], failures, rest].flat().join("\n\n");
    print({ ...reportJson(report), ...(agreement && { calibration: agreement }) }, text);
    const gaps = [
      ...(await explainUnfinished(client, jobs, flags)),
      ...report.results.flatMap((result) => (result.cut_off_blocks_verdict ? cutOffAdvice(result) : [])),
      ...(membersOf(judge).some(({ type }) => type === "item_checks") ? droppedChecksAdvice(dataset) : []),
    ];
    for (const line of gaps.length > 0 ? gaps : await askPeople(client, jobs, report, flags.review)) note(line);
    return gaps.length > 0 ? EXIT.incomplete : applyGates(report, flags);
  });
}

/** Turns the file and the flags into an eval's definition, and has the server apply it. */
export async function applyFile(
  client: Client,
  path: string,
  run_configs: Candidate[],
  flags: EvalFlags,
  { store_only = false } = {},
) {
  const { upload, isNew } = await uploadFile(client, path);
  let applied: OutputOf<"apply_eval"> | undefined;
  try {
    const dataset = await readDataset(client, upload, run_configs, flags);
    const evaluation = evalOf(flags, dataset);
    const { concurrency, repeats, sample, fresh, dryRun: dry_run } = flags;
    applied = await client.call("apply_eval", {
      task: dataset.task,
      eval: evaluation,
      run_configs,
      ...{ concurrency, repeats, sample, fresh, dry_run, store_only },
      budget: budgetOf(flags),
      resume: true,
      sequential: true,
    });
    const { skipped = [], warnings = [] } = applied.imported ?? {};
    for (const line of findingsOf({ skipped, warnings: warnings.filter(({ count }) => count > 0) })) note(line);
    return { applied, dataset, judge: evaluation.judge };
  } finally {
    // The import of a file of traces may have deleted it already.
    if (isNew && !(store_only ? applied : applied?.jobs.length))
      await client.call("delete_upload", { id: upload.id }).catch(() => {});
  }
}

const exportAdvice = (evalId: string | undefined, { data }: EvalFlags): string =>
  `For every output and reason: whetstone export --eval ${evalId} -o results.csv${data ? ` --data "${data}"` : ""}`;

export async function reportOn(client: Client, jobs: Job[], byLabel = false): Promise<Report> {
  const job_ids = jobs.map(({ id }) => id);
  const { results, ...report } =
    jobs.length > 1
      ? await client.call("compare_run_configs", { job_ids })
      : { ...(await client.call("get_results", { job_ids })), comparisons: [] };
  const labels = byLabel ? await labelsOf(client, job_ids) : undefined;
  return {
    ...report,
    labels,
    results: results.map((result, index) => ({ ...result, reused: jobs[index]?.reused ?? 0 })),
  };
}

/** The scores are paid for by now, so a file without labels costs only this part of the report. */
async function labelsOf(client: Client, job_ids: string[]): Promise<Report["labels"]> {
  try {
    return (await client.call("get_label_report", { job_ids })).results;
  } catch (error) {
    note(`There is no report by label. ${messageOf(error)}`);
    return undefined;
  }
}

/** What the jobs have left undone and why, a line each. */
export async function explainUnfinished(client: Client, jobs: Job[], { fresh }: EvalFlags): Promise<string[]> {
  const lines: string[] = [];
  for (const job of jobs.filter(({ status, progress }) => status !== "succeeded" || progress.error > 0)) {
    const state =
      job.status === "succeeded" ? `had ${plural(job.progress.error, "error")}.` : `${describeStatus(job.status)}.`;
    lines.push([jobTitle(job), state, job.message, job.cause].filter(Boolean).join(" "));
    const { items } = await client.call("list_job_errors", { id: job.id });
    lines.push(...[...new Set(items.map(({ message }) => `  ${message}`))].slice(0, ERRORS_SHOWN));
  }
  return lines.length > 0 ? [...lines, `The eval is incomplete. ${wayOut(jobs, fresh)}`] : [];
}

export const cutOffAdvice = (
  { cut_off, outputs, run_config_name }: Report["results"][number],
  limit = "--max-tokens",
  effort = "--reasoning-effort",
): string =>
  `The eval is incomplete. ${cut_off} of ${plural(outputs, "output")} of ${run_config_name} were cut off at the default output limit. Raise it with ${limit}, or lower ${effort}.`;

function droppedChecksAdvice({ droppedChecks, file }: Dataset): string[] {
  if (droppedChecks.length === 0) return [];
  const advice = `The eval is incomplete, since some checks of ${file} were not run. Replace them with supported ones:`;
  return [advice, ...findingsOf({ skipped: [], warnings: droppedChecks }).map((line) => `  ${line}`)];
}

/** A fresh job is carried on only until it ends, and a run that isn't fresh fills its gaps with older outputs. */
function wayOut(jobs: Job[], fresh = false): string {
  const again = "Once the cause is gone, run the same command again";
  if (jobs.some(({ properties }) => properties.run_config?.app_version === null)) {
    return `${again}: it resumes a paused job, and calls your app again for one that ended. To keep outputs between runs, give the app a version.`;
  }
  if (!fresh) return `${again}: it pays only for what is missing.`;
  const ended = jobs.filter(({ status }) => hasEnded(status)).length;
  const advice =
    ended === 0
      ? `${again}, with --fresh: it pays only for what is missing.`
      : `The same command would pay again for the ${plural(ended, "job")} that ended. To pay only for what is missing, resume or retry on the web app's Jobs page.`;
  return `${advice} Without --fresh, outputs of earlier runs fill the gaps.`;
}

/** A baseline's win rate against itself is a half, and is held to no minimum. */
function applyGates({ results, comparisons, score }: Report, { minScore, failOn }: EvalFlags): number {
  const failures = [
    ...results
      .filter((result) => !isOwnRival(score, result))
      .filter(({ mean }) => minScore !== undefined && (mean === null || mean < minScore))
      .map(({ run_config_name }) => `${run_config_name} scores under --min-score ${minScore}.`),
    ...comparisons
      .filter(({ verdict }) => verdict === failOn)
      .map(({ candidate_name }) => `${candidate_name} is worse than the baseline.`),
  ];
  for (const failure of failures) note(failure);
  for (const pair of failOn ? comparisons.filter(({ verdict }) => verdict === "inconclusive") : []) {
    note(`${pair.candidate_name} passes --fail-on worse, but may still be worse. ${describePower(pair, score)}`);
  }
  return failures.length > 0 ? EXIT.gateFailed : EXIT.complete;
}
