import { z } from "zod";
import { Id } from "../ids.ts";
import { PeoplesCheck } from "../reviews/checks.ts";
import { Author, Timestamp } from "../schemas.ts";
import { Interval, ResultSummary, subject } from "./results.ts";

export const PairedComparison = z
  .object({
    baseline_id: Id.describe("The baseline run config."),
    candidate_id: Id.describe("The candidate run config."),
    candidate_name: z.string().describe("Its name."),
    verdict: z
      .enum(["better", "worse", "inconclusive"])
      .nullable()
      .describe(
        "From `p_value` alone, at 0.05. Null where over 10% of the pairs are missing, or a side has `cut_off_blocks_verdict`.",
      ),
    gain_confirmed: z.boolean().describe("Whether it is `better` on test with a prompt that quotes no held-out item."),
    note: z.string().describe("What may be concluded, in words."),
    people: PeoplesCheck.optional().describe(
      "What people say of it. Set where a review queue checks it, and for every gain under an LLM judge.",
    ),
    difference: z
      .number()
      .nullable()
      .describe(
        "Candidate minus baseline, over the items that both have scored. Where lower is better, a gain is negative.",
      ),
    ci95: Interval.nullable().describe("The difference's 95% interval, uncorrected."),
    pairs: z.number().int().describe("Items that both have scored."),
    missing: z.number().int().describe("Items that one or both have not."),
    wins: z.number().int().describe("Items where the candidate scores better."),
    losses: z.number().int().describe("Items where it scores worse."),
    ties: z.number().int().optional().describe("For a win rate: the other items."),
    position_agreement: z
      .number()
      .optional()
      .describe("For a win rate: the share of pairs on which both orders agreed."),
    test: z.enum(["mcnemar", "paired_t", "sign"]).nullable().describe("The statistical test."),
    p_value: z
      .number()
      .nullable()
      .describe("Corrected for the number of candidates, and for an agent's looks at test."),
    uncorrected_p_value: z
      .number()
      .nullable()
      .describe(
        "The test's own p-value, or the one with the leader's failed calls as the worst score if that is larger.",
      ),
    look: z.number().int().nullable().describe("Which of an agent's looks at test it counts as; otherwise null."),
    detectable_difference: z
      .number()
      .nullable()
      .describe("If inconclusive, the smallest true difference that this many items would usually show."),
    worst_case: z.number().nullable().describe("The worst difference that the data allow, corrected like `p_value`."),
    as_good: z.boolean().nullable().describe("Whether it is shown to lose less than the margin; null without one."),
    synthetic_items: z.number().int().optional().describe("How many of the items a model wrote. Absent for none."),
    quotes_held_out: z
      .boolean()
      .describe("Whether its prompt quotes val items or, in a comparison on test or all items, test items."),
    prompt_token_growth: z.number().int().nullable().describe("Its prompt's tokens minus the baseline's."),
  })
  .meta({ id: "PairedComparison" });
export type PairedComparison = z.infer<typeof PairedComparison>;

const standings = {
  ...subject,
  exploratory: z.boolean().describe("True on train and val, where candidates are picked: it confirms no gain."),
  margin: z.number().nullable().describe("The loss that would still count as being as good."),
  comparisons: z.array(PairedComparison).describe("Each candidate against the baseline."),
};

export const Comparison = z
  .object({
    id: Id.describe("The comparison's id."),
    ...standings,
    results: z.array(ResultSummary).describe("The baseline's, then each candidate's."),
    author: Author.describe("Who asked for it."),
    created_at: Timestamp,
  })
  .meta({ id: "Comparison" });
export type Comparison = z.infer<typeof Comparison>;

export const Leaderboard = z
  .object({
    ...standings,
    baseline_id: Id.nullable().describe("The baseline; null while nothing has results."),
    results: z
      .array(
        ResultSummary.extend({
          model: z.string().nullable().describe("Its model."),
          app_name: z.string().optional().describe("The app that it calls instead."),
          prompt_tokens: z.number().int().nullable().describe("About how many tokens its prompt has."),
          parent_id: Id.nullable().describe("The run config that it was derived from."),
          number: z.number().int().describe("Its place among the task's run configs, in order of creation."),
          created_at: Timestamp,
        }),
      )
      .describe("Every run config that has results, the best mean first."),
  })
  .meta({ id: "Leaderboard" });
export type Leaderboard = z.infer<typeof Leaderboard>;

/** The baseline of a leaderboard that names none: the task's default run config if it has results, or else the oldest. */
export const defaultBaseline = <T>(oldestFirst: T[], isTaskDefault: (runConfig: T) => boolean): T | undefined =>
  oldestFirst.find(isTaskDefault) ?? oldestFirst[0];
