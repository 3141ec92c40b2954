/**
 * The seal on the test split is one rule: nothing that a viewer without `test` gets back depends on what test holds,
 * except the number of test items and the figures of a counted look. Flags, estimates, cache hits, error texts and
 * refusals are all answers. Every check of it is made with the functions here.
 */
import { forbidden } from "../core/errors.ts";
import type { Eval } from "../core/evals/evals.ts";
import type { EvalRun } from "../core/evals/scope.ts";
import type { Job } from "../core/jobs/job.ts";
import { NO_SPEND } from "../core/models/spend.ts";
import type { Split } from "../core/schemas.ts";
import type { Viewer } from "./caller.ts";

type Scope = Pick<EvalRun, "split" | "sample">;

export const seesTest = ({ splits }: Viewer): boolean => splits.includes("test");

/** The splits whose items a viewer may see, narrowed to `split` if it names one. */
export function visibleSplits({ splits }: Viewer, split?: Split): Split[] {
  if (split && !splits.includes(split)) throw forbidden("The test split is sealed from agents. Use train or val.");
  return split ? [split] : splits;
}

/** What a viewer gets where it names no split. Null is all items. */
export const defaultSplit = (viewer: Viewer): Split | null => (seesTest(viewer) ? null : "val");

export const includesTest = (split: Split | null): boolean => split === null || split === "test";

/** Whether the viewer is asking about items that it may not see. */
export const isSealed = (viewer: Viewer, { split }: Pick<Scope, "split">): boolean =>
  !seesTest(viewer) && includesTest(split);

/** For whatever shows items, or groups of them. */
export function refuseSealed(viewer: Viewer, scope: Pick<Scope, "split">): void {
  if (!isSealed(viewer, scope)) return;
  throw forbidden(
    "The test split is sealed: an agent gets only its overall figures, from get_results and compare_run_configs. Use train or val here.",
  );
}

/** Figures for a part of test, or for test among other items, could be subtracted down to single items. */
export const isWholeTest = ({ filter }: Eval, { split, sample }: Scope): boolean =>
  split === "test" && sample === null && filter.tags.length === 0;

export function requireWholeTest(evaluation: Eval, scope: Scope): void {
  if (isWholeTest(evaluation, scope)) return;
  throw forbidden(
    'An agent may use the test split only by name and whole: pass split "test", no sample, and an eval with no tag filter.',
  );
}

/**
 * A job that covers test items, as a viewer that can't see them is shown it. Counts and spending that rise item by item
 * would tell of each one, so they show only once the job has run to its end, and only if it was a counted look.
 */
export function sealJob(job: Job): Job {
  const counted = [job.started_by, job.charged_to].some(({ kind }) => kind === "agent");
  const quoteless = { ...job, cause: null, reused: null };
  if (counted && (job.status === "succeeded" || job.status === "failed")) return quoteless;
  return {
    ...quoteless,
    progress: { total: 0, success: 0, error: 0 },
    spent: NO_SPEND,
    remaining_ms: null,
    message: job.pause_reason === "budget" ? "It paused at its budget. Resume it with a larger one." : job.message,
    figures_withheld: true,
  };
}
