import type { Client, InputOf } from "../../core/client.ts";
import { plural } from "../../core/format.ts";
import { describeStatus, type Job, jobTitle } from "../../core/jobs/job.ts";
import { withClient } from "../connect.ts";
import { addressOf } from "../eval/candidates.ts";
import type { PromptFlags } from "../eval/flags.ts";
import { followJobs } from "../eval/jobs.ts";
import { EXIT } from "../exit.ts";
import { budgetOf } from "../flags.ts";
import { note, plain, plainJson } from "../terminal.ts";
import type { OptimizeFlags } from "./flags.ts";
import { sourceFromFlags } from "./from-flags.ts";
import { isSuite, sourceFromSuite } from "./from-suite.ts";
import { estimateText, reportJson, reportText } from "./report.ts";
import type { Source, Stored } from "./source.ts";
import { checkCanWrite, writeWinner } from "./write-back.ts";

/** Returns the exit code. Finding no gain is a complete answer. */
export async function runOptimize(
  path: string | undefined,
  prompts: PromptFlags,
  flags: OptimizeFlags,
): Promise<number> {
  const source = await (path === undefined || isSuite(path)
    ? sourceFromSuite(path, prompts, flags)
    : sourceFromFlags(path, prompts, flags));
  const run = (client: Client) => source.withStored(client, (stored) => optimize(client, source, stored, flags));
  return withClient(flags, run, { wait: flags.fromLibrary });
}

async function optimize(client: Client, source: Source, stored: Stored, flags: OptimizeFlags): Promise<number> {
  const print = (json: object, text: string): void => console.log(flags.json ? plainJson(json) : plain(text));
  const { estimate, id } = await start(client, source, stored, flags);
  if (id === null) {
    print({ estimate }, estimateText(estimate));
    return EXIT.complete;
  }
  note(estimateText(estimate));
  await followJobs(client, [{ id }]);
  const report = await client.call("get_optimisation", { id });
  const isComplete = report.job.status === "succeeded" && report.job.progress.error === 0;
  const problems = isComplete ? [] : [explainUnfinished(report.job)];
  if (flags.write && isComplete) {
    if (report.confirmed) problems.push(...(await writeWinner(client, source, report)));
    else note("Nothing was confirmed, so no file was written.");
  }
  print({ ...(await reportJson(client, report)), problems }, reportText(report, source.files));
  for (const problem of problems) note(problem);
  return problems.length > 0 ? EXIT.incomplete : EXIT.complete;
}

/** `id` is null for a dry run. */
async function start(client: Client, source: Source, { applied, request: own, discard }: Stored, flags: OptimizeFlags) {
  let id: string | null = null;
  try {
    const request = {
      ...own,
      ...searchOptionsOf(flags),
      eval_id: applied.eval_id,
      eval_config_id: applied.eval_config_id,
      run_config_id: applied.run_config_ids[0],
      concurrency: flags.concurrency ?? own.concurrency,
      budget: budgetOf(flags) ?? own.budget,
    };
    const estimate = await client.call("estimate_optimisation", { ...request, keyless: flags.dryRun });
    if (flags.write) await checkCanWrite(source, estimate.parts);
    if (!flags.dryRun) id = (await client.call("start_optimisation", { ...request, resume: true })).job_id;
    return { estimate, id };
  } finally {
    if (id === null) await discard?.();
  }
}

function searchOptionsOf(flags: OptimizeFlags): Partial<InputOf<"start_optimisation">> {
  const { goal, keep, margin, fresh, reflectionModel } = flags;
  return {
    ...{ goal, keep, margin, fresh },
    parts: flags.part,
    max_calls: flags.maxCalls,
    max_examples: flags.maxExamples,
    max_words: flags.maxWords,
    rules: flags.rule,
    guards: flags.guard,
    seed: flags.searchSeed,
    reflection_model: reflectionModel,
    reflection_base_url: flags.reflectionBaseUrl ?? (reflectionModel && addressOf(reflectionModel, flags)),
    reflection_parameters: {
      max_tokens: flags.reflectionMaxTokens,
      temperature: flags.reflectionTemperature,
      reasoning_effort: flags.reflectionReasoningEffort,
    },
  };
}

function explainUnfinished(job: Job): string {
  const state =
    job.status === "succeeded"
      ? `had ${plural(job.progress.error, "error")} on test.`
      : `${describeStatus(job.status)}.`;
  const wayOut = "Once the cause is gone, run the same command again: it pays only for what is missing.";
  return [jobTitle(job), state, job.message, job.cause, wayOut].filter(Boolean).join(" ");
}
