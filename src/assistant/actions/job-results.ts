import { z } from "zod";
import { UserError } from "../../core/errors.ts";
import { ResultSummary } from "../../core/evals/results.ts";
import { plural } from "../../core/format.ts";
import { isActive, type Job } from "../../core/jobs/job.ts";
import { Optimisation } from "../../core/optimiser/optimisation.ts";
import { agentCaller } from "../../operations/caller.ts";
import type { Dispatcher } from "../../operations/dispatcher.ts";

/** What a job has come to, so that a model needs no further round to learn it. */
export interface JobResult {
  /** For a wait's result. */
  fields: object;
  /** For a notice, which people read too. */
  sentence: string;
}

const EvalResult = z.object({ summary: ResultSummary.nullable() });

const rounded = (value: number): number => Number(value.toPrecision(3));

/** It is read through the operations that an agent would call, so the seal holds as it does for them. */
export async function resultOfJob(dispatcher: Dispatcher, job: Job, signal: AbortSignal): Promise<JobResult | null> {
  if (isActive(job.status)) return null;
  const read = (name: string) => dispatcher.call(name, { id: job.id }, { caller: agentCaller(), signal });
  try {
    if (job.type === "optimise") return optimisationResult(Optimisation.parse(await read("get_optimisation")));
    return job.type === "eval" ? evalResult(EvalResult.parse(await read("get_job_result")).summary) : null;
  } catch (error) {
    // Its eval may have been deleted since, and the job's status is still worth telling.
    if (error instanceof UserError) return null;
    throw error;
  }
}

function evalResult(summary: ResultSummary | null): JobResult | null {
  if (summary === null || summary.mean === null) return null;
  const { scored, cut_off, repeats, form_failures } = summary;
  const [mean, ci95] = [rounded(summary.mean), summary.ci95?.map(rounded)];
  const others = summary.other_scores.map(({ key, mean }) => [key, mean === null ? null : rounded(mean)]);
  const interval = ci95 ? ` (95% interval ${ci95.join(" to ")})` : "";
  const cutOff = cut_off > 0 ? `, with ${plural(cut_off, "output")} cut off` : "";
  return {
    fields: {
      mean,
      ci95,
      scored,
      cut_off,
      repeats,
      form_failures,
      ...(others.length > 0 && { other_scores: Object.fromEntries(others) }),
    },
    sentence: `Its mean score is ${mean}${interval} over ${plural(scored, "item")}${cutOff}.`,
  };
}

function optimisationResult({ summary, confirmed, best, comparison, stage }: Optimisation): JobResult {
  const { run_config_id, eval_config_id } = best;
  const winner = stage === "done" &&
    best.number > 0 && { winner: run_config_id ? { run_config_id } : { eval_config_id } };
  const look = comparison && {
    comparison_id: comparison.comparison_id,
    p_value: comparison.p_value && rounded(comparison.p_value),
  };
  return { fields: { confirmed, summary, ...winner, ...look }, sentence: summary };
}

/** The ids that the next call about a job will need. */
export const idsOf = ({ properties }: Job): { eval_id?: string; run_config_id?: string } => ({
  ...(properties.eval && { eval_id: properties.eval.id }),
  ...(properties.run_config && { run_config_id: properties.run_config.id }),
});
