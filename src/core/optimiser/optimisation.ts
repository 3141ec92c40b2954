import { z } from "zod";
import { PairedComparison } from "../evals/comparisons.ts";
import { Estimate } from "../evals/estimate.ts";
import { subject } from "../evals/results.ts";
import { Id } from "../ids.ts";
import { Job } from "../jobs/job.ts";
import { Goal, Texts } from "./request.ts";

const count = (description: string) => z.number().int().describe(description);

export const OptimisationEstimate = Estimate.extend({
  parts: z.array(z.string()).describe("The texts that it would change."),
  reflection_model: z
    .string()
    .nullable()
    .describe("The model that would write the candidates; null if none is needed."),
  splits: z
    .object({ train: count("To learn from."), val: count("To choose on."), test: count("To confirm on.") })
    .describe("How many items, or rated outputs, each split has."),
  look: count("Which look at test it would count as."),
  test_calls: count("The calls that are set aside for that look."),
  detectable_difference: z
    .number()
    .nullable()
    .describe("The smallest true gain that this test split would usually confirm; null if it can confirm none."),
  note: z.string().describe("What this test split can show, in words."),
}).meta({ id: "OptimisationEstimate" });
export type OptimisationEstimate = z.infer<typeof OptimisationEstimate>;

export const Origin = z.enum(["baseline", "seed", "reflection", "merge", "examples", "model"]);
export type Origin = z.infer<typeof Origin>;

export const Fate = z.enum([
  "led",
  "kept",
  "invalid",
  "fixed_too_few",
  "broke_others",
  "undone",
  "lost",
  "broke_guard",
]);
export type Fate = z.infer<typeof Fate>;

export const FATE_LABELS: Record<Fate, string> = {
  led: "Took the lead",
  kept: "Kept",
  invalid: "Invalid",
  fixed_too_few: "Fixed too few",
  broke_others: "Broke other items",
  undone: "Undone",
  lost: "Lost on val",
  broke_guard: "Made another score worse",
};

export const OptimisationCandidate = z
  .object({
    number: count("0 for the baseline, then in order of creation."),
    parent: z.number().int().nullable().describe("The candidate that it was made from; null for the baseline."),
    origin: Origin.describe("How it was made."),
    texts: Texts.describe("Its texts by part. Those that are not optimised are left out."),
    model: z.string().nullable().describe("For `cheaper_model`, its model; otherwise null."),
    reason: z.string().describe("Why it was tried: the reflection model's words, or the seed's."),
    item_ids: z.array(Id).describe("The train items that it was written to fix, or that it has as examples."),
    fate: Fate.describe(
      "`led` won on val. `kept` fixed its train items, and was built on. `invalid` cost no evaluation.",
    ),
    note: z.string().describe("Its fate in a sentence, with the figures."),
    score: z.number().nullable().describe("Its mean score on val; null if it was not run there."),
    val_items: count("How many val items that is based on."),
    calls: count("The search's calls so far, when it was kept or dropped."),
  })
  .meta({ id: "OptimisationCandidate" });
export type OptimisationCandidate = z.infer<typeof OptimisationCandidate>;

export const CandidateSummary = OptimisationCandidate.omit({ texts: true, item_ids: true }).meta({
  id: "OptimisationCandidateSummary",
});
export type CandidateSummary = z.infer<typeof CandidateSummary>;

export const TestComparison = PairedComparison.pick({
  difference: true,
  ci95: true,
  p_value: true,
  verdict: true,
  gain_confirmed: true,
  as_good: true,
  worst_case: true,
  pairs: true,
  look: true,
  people: true,
  note: true,
  synthetic_items: true,
})
  .extend({
    comparison_id: Id.nullable().describe("The stored comparison, for get_comparison; null for a rubric."),
    baseline_mean: z.number().nullable().describe("The baseline's score on test."),
    best_mean: z.number().nullable().describe("The winner's."),
    baseline_cost_usd: z.number().nullable().describe("What the baseline's test outputs cost; null if unknown."),
    best_cost_usd: z.number().nullable().describe("What the winner's did."),
    guards: z
      .array(
        z.object({
          score: z.string().describe("The score's name."),
          difference: z.number().nullable().describe("The winner's minus the baseline's."),
          held: z.boolean().describe("False if test shows it to be worse by more than its margin."),
        }),
      )
      .describe("The scores that must not get worse."),
  })
  .meta({ id: "OptimisationComparison" });
export type TestComparison = z.infer<typeof TestComparison>;

const Contender = z.object({
  number: count("Its number among the candidates."),
  run_config_id: Id.nullable().describe("Its run config. Null for a rubric, and for a leader until the search ends."),
  eval_config_id: Id.nullable().describe("Its judge. For a rubric, null for a leader until the search ends."),
  texts: OptimisationCandidate.shape.texts,
  model: OptimisationCandidate.shape.model,
  score: OptimisationCandidate.shape.score,
});

export const StopReason = z.enum(["max_calls", "budget", "nothing_to_try", "invalid_candidates"]);
export type StopReason = z.infer<typeof StopReason>;

export const Optimisation = z
  .object({
    job: Job.describe("Its job, which has the same id. Pause, resume and wait as for any job."),
    task_id: Id.describe("Its task."),
    eval_id: Id.describe("Its eval."),
    goal: Goal.describe("What it improves."),
    score: subject.score.describe("What is optimised. For a rubric, agreement with the ratings from 0 to 1."),
    margin: z.number().nullable().describe("For the cost goals, the loss that still counts as being as good."),
    stage: z.enum(["search", "test", "done"]).describe("How far it has come."),
    stop_reason: StopReason.nullable().describe("Why the search ended; null until then."),
    max_calls: count("Most calls of the search."),
    calls: z
      .object({
        search: count("To the target and the reflection model."),
        test: count("To the target, for the look. 0 until it is done."),
      })
      .describe("The calls that were made. Outputs that came from storage are not among them."),
    reused: count("The search's outputs that came from storage. They are free, and count against `max_calls`."),
    errors: count("The search's outputs that could not be made or scored."),
    last_error: z.string().nullable().describe("The cause of the last of those."),
    candidates: count("How many it has made, without the baseline."),
    curve: z
      .array(
        z.object({
          number: count("The candidate."),
          calls: OptimisationCandidate.shape.calls,
          score: z.number().describe("Its mean score on val."),
        }),
      )
      .describe("Score against calls: the baseline, and each candidate that took the lead."),
    baseline: Contender.describe("Where it started."),
    best: Contender.describe("The leader on val, which is the baseline until something beats that."),
    comparison: TestComparison.nullable().describe("The look at test. Null until then, and if nothing won on val."),
    confirmed: z.boolean().describe("Whether test confirmed the gain, or the margin, and every guard held."),
    summary: z.string().describe("Where it stands and what may be concluded, in words."),
  })
  .meta({ id: "Optimisation" });
export type Optimisation = z.infer<typeof Optimisation>;
