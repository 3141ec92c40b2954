import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { Client } from "../../core/client.ts";
import { formatCost, formatCount, plural } from "../../core/format.ts";
import type { Optimisation, OptimisationEstimate } from "../../core/optimiser/optimisation.ts";

/** The best candidate's whole prompt, with the texts that were not optimised. */
async function promptOf(client: Client, { baseline, best }: Optimisation) {
  const id = baseline.run_config_id;
  const { prompt_id = null, prompt_ids = {} } = id === null ? {} : await client.call("get_run_config", { id });
  const { system = null, template = null } =
    prompt_id === null ? {} : await client.call("get_prompt", { id: prompt_id });
  if (prompt_id !== null)
    return { system: best.texts.system || system, template: best.texts.template ?? template, prompts: {} };
  const prompts: Record<string, string> = {};
  for (const [name, id] of Object.entries(prompt_ids)) {
    prompts[name] = best.texts[name] ?? (await client.call("get_prompt", { id })).system ?? "";
  }
  return { system, template, prompts };
}

export async function reportJson(client: Client, report: Optimisation): Promise<object> {
  const { job, baseline, best, comparison, calls, confirmed, summary, stop_reason, candidates, reused } = report;
  return {
    best: {
      run_config_id: best.run_config_id,
      ...(await promptOf(client, report)),
      ...{
        model: best.model,
        rubric: best.texts.rubric ?? null,
        eval_config_id: best.eval_config_id,
        val_score: best.score,
      },
    },
    baseline: { run_config_id: baseline.run_config_id, val_score: baseline.score },
    ...{ comparison, calls, confirmed, summary, stop_reason, candidates, reused },
    job_id: job.id,
    status: job.status,
    spent: job.spent,
  };
}

const endingInLineBreak = (text: string): string => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

export function reportText(
  { job, baseline, best, calls, summary, candidates, reused }: Optimisation,
  files: Record<string, string>,
): string {
  const diffs = Object.entries(best.texts).flatMap(([part, text]) => {
    const [name, before = ""] = [files[part] ?? part, baseline.texts[part]];
    if (text === before) return [];
    const options = { headerOptions: FILE_HEADERS_ONLY };
    return createTwoFilesPatch(
      name,
      name,
      endingInLineBreak(before),
      endingInLineBreak(text),
      undefined,
      undefined,
      options,
    ).trimEnd();
  });
  const spent = [
    `${plural(candidates, "candidate")} in ${plural(calls.search, "call")}`,
    calls.test > 0 && `${formatCount(calls.test)} more on test`,
    reused > 0 && `${formatCount(reused)} reused`,
    job.spent.usd ? formatCost(job.spent.usd) : false,
  ];
  return [...diffs, summary, `${spent.filter(Boolean).join(", ")}.`].join("\n\n");
}

export function estimateText({
  splits,
  parts,
  reflection_model,
  calls,
  tokens,
  usd,
  test_calls,
  note,
}: OptimisationEstimate): string {
  const writer = reflection_model ? `${reflection_model} rewrites ${parts.join(", ")}. ` : "";
  return [
    `${formatCount(splits.train)} train, ${formatCount(splits.val)} val and ${formatCount(splits.test)} test. ${note}`,
    `${writer}Up to about ${plural(calls, "call")} and ${plural(tokens, "token")}${usd === null ? "" : `, or ${formatCost(usd)}`}. ${plural(test_calls, "output")} on test are set aside first.`,
  ].join("\n");
}
