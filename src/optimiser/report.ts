import { notFound } from "../core/errors.ts";
import { describeChange, formatAmount, formatChangeInterval, formatMean } from "../core/evals/figures.ts";
import { formatCost, plural } from "../core/format.ts";
import type { Optimisation, StopReason, TestComparison } from "../core/optimiser/optimisation.ts";
import { peoplesCheckOf } from "../evals/honesty/comparisons.ts";
import type { Services } from "../evals/services.ts";
import type { Viewer } from "../operations/caller.ts";
import type { Db } from "../storage/store.ts";
import { OptimisationParams } from "./params.ts";
import { readCandidates, readRecord, readSummaries } from "./record.ts";
import { BASELINE, type Candidate } from "./search/search.ts";
import { AGREEMENT } from "./subjects/rubric.ts";

export async function requireOptimisation({ jobs, workspace }: Services, db: Db, id: string, viewer: Viewer) {
  const job = await jobs.get(db, id, viewer);
  if (job.type !== "optimise") throw notFound("optimisation", id);
  const params = OptimisationParams.parse(await jobs.params(db, id));
  await workspace.tasks.get(db, params.task_id);
  return { job, params };
}

/** It holds nothing of test but the figures of the counted look, so any caller may read it. */
export async function reportOn(services: Services, db: Db, id: string, viewer: Viewer): Promise<Optimisation> {
  const { job, params } = await requireOptimisation(services, db, id, viewer);
  const { goal, task_id, eval_id, max_calls, margin = null } = params;
  const { state, progress } = await readRecord(db, id);
  const { stage, calls, comparison: look, winner } = progress;
  const people = look?.comparison_id ? await peoplesCheckOf(db, viewer, task_id, look.comparison_id) : undefined;
  const comparison = look && { ...look, people };
  const [score] = goal === "rubric" ? [AGREEMENT] : (await services.catalog.getEval(db, eval_id)).scores;
  const [baseline, best = baseline] = await readCandidates(db, id, [BASELINE, state.leader]);
  if (!score || !baseline || !best) throw new Error("The optimisation has no baseline");
  const all = await readSummaries(db, id);

  const stored = { run_config_id: params.run_config_id, eval_config_id: params.eval_config_id };
  const unstored = { run_config_id: null, eval_config_id: goal === "rubric" ? null : params.eval_config_id };
  const contender = ({ number, texts, model, score }: Candidate) => ({
    ...{ number, texts, model, score },
    ...(number === BASELINE ? stored : (winner ?? unstored)),
  });
  const isShown = margin === null ? comparison?.gain_confirmed : comparison?.as_good;
  const report = {
    ...{ job, task_id, eval_id, goal, score, margin, stage, max_calls, comparison },
    stop_reason: stage === "search" ? null : state.stopReason,
    // Calls that rise item by item would tell of test.
    calls: { search: calls.search, test: stage === "done" && !job.figures_withheld ? calls.test : 0 },
    reused: Math.max(0, state.calls - calls.search),
    errors: progress.errors,
    last_error: progress.lastError,
    candidates: all.length - 1,
    curve: all
      .flatMap(({ number, fate, calls, score }) => (fate === "led" && score !== null ? { number, calls, score } : []))
      .sort((a, b) => a.calls - b.calls),
    baseline: contender(baseline),
    best: contender(best),
    confirmed: Boolean(isShown && comparison?.guards.every(({ held }) => held)),
  };
  return { ...report, summary: summarise(report, all.at(-1)?.note ?? "") };
}

type Report = Omit<Optimisation, "summary">;

function summarise(report: Report, lastNote: string): string {
  const { stage, score, baseline, best, comparison, candidates, stop_reason, errors, last_error } = report;
  const tried = plural(candidates, "candidate");
  const leads = best.number !== BASELINE;
  const onVal = `#${best.number} leads on val with ${formatMean(score, best.score)}, where the baseline has ${formatMean(score, baseline.score)}.`;
  if (stage === "search")
    return `${tried} so far. ${leads ? `${onVal} Only test can confirm that.` : "None leads the baseline yet."}`;
  if (stage === "test") return `${onVal} The look at test has not ended.`;

  const stops: Record<StopReason, string | null> = {
    max_calls: null,
    budget: "The budget ended the search early.",
    nothing_to_try: leads ? null : "The search ran out of things to try.",
    invalid_candidates: `The search stopped, as one rewrite after another was invalid. The last: ${lastNote}`,
  };
  const none = report.margin === null ? "beat the baseline" : "was as good as the baseline";
  return [
    comparison
      ? describeLook(report, comparison)
      : leads
        ? `${onVal} Test can't confirm that, because items that the search had seen were moved there.`
        : `No candidate ${none} on val, of ${tried} tried. Test was not looked at.`,
    stop_reason && stops[stop_reason],
    errors > 0 && `${plural(errors, "call")} of the search failed, the last with: ${last_error}`,
  ]
    .filter(Boolean)
    .join(" ");
}

function describeLook({ score, margin, confirmed, best }: Report, comparison: TestComparison): string {
  const { baseline_mean, best_mean, difference, ci95, guards, baseline_cost_usd, best_cost_usd } = comparison;
  const claim = margin === null ? "a gain" : `within the margin of ${formatAmount(score, margin, 6)}`;
  const change =
    difference !== null &&
    ci95 &&
    ` (${describeChange(score, difference)}, 95% interval ${formatChangeInterval(score, ci95)})`;
  const broken = guards
    .filter(({ held }) => !held)
    .map(({ score, difference }) =>
      difference === null ? `No test item had the guarded score "${score}".` : `It made "${score}" worse.`,
    );
  return [
    `${confirmed ? "Confirmed" : "Not confirmed"} on test as ${claim}:`,
    `${best.model ?? `#${best.number}`} scores ${formatMean(score, best_mean)} against the baseline's ${formatMean(score, baseline_mean)}${change || ""}.`,
    margin !== null &&
      baseline_cost_usd &&
      best_cost_usd !== null &&
      `Its outputs cost ${formatCost(best_cost_usd)} against ${formatCost(baseline_cost_usd)}.`,
    broken.length > 0 ? broken.join(" ") : (!confirmed || comparison.synthetic_items) && comparison.note,
    comparison.people?.note,
  ]
    .filter(Boolean)
    .join(" ");
}
