import { z } from "zod";
import { Id } from "../ids.ts";
import { FormOption } from "../judges/answer-form.ts";
import { CorrectedMean } from "../reviews/checks.ts";
import { Split } from "../schemas.ts";
import { Score } from "./scores.ts";

/** The most run configs that are read, run or compared together. */
export const MOST_COLUMNS = 50;

export const Interval = z.tuple([z.number(), z.number()]);

const estimate = {
  mean: z.number().nullable().describe("The mean over scored items; null where none is scored."),
  ci95: Interval.nullable().describe("Its 95% interval."),
};

export const counts = {
  total: z.number().int().describe("Items covered."),
  scored: z.number().int().describe("Items that have a score."),
  errors: z.number().int().describe("Items where the provider or the judge failed. They are in no mean."),
  cut_off: z.number().int().describe("Outputs that reached their token limit. They are scored as they stand."),
};

export const PairFigures = z
  .object({
    baseline_id: Id.describe("The run config that the judge compares with."),
    wins: z.number().int().describe("Outputs that beat the baseline's in both orders."),
    losses: z.number().int().describe("Outputs that lost in both."),
    ties: z.number().int().describe("All the others."),
    position_agreement: z
      .number()
      .describe("The share of pairs on which both orders agreed. On the rest, the order decided."),
    longer: z
      .object({
        wins: z.number().int().describe("Pairs that the longer output won."),
        pairs: z.number().int().describe("Pairs in which the judge found a winner, and the lengths differ."),
        ci95: Interval.nullable().describe("Of that share. Where it is above a half, the longer output tends to win."),
      })
      .describe("Whether length goes with winning."),
  })
  .meta({ id: "PairFigures" });
export type PairFigures = z.infer<typeof PairFigures>;

export const ResultSummary = z
  .object({
    run_config_id: Id.describe("The run config."),
    run_config_name: z.string().describe("Its name."),
    ...counts,
    ...estimate,
    people: CorrectedMean.optional().describe("What people would say, where a review queue has checked these results."),
    cut_off_blocks_verdict: z
      .boolean()
      .describe("Whether over 10% of the outputs were cut off at a limit that no person chose. Raise max_tokens."),
    other_scores: z
      .array(z.object({ key: z.string().describe("The score's key."), scored: counts.scored.optional(), ...estimate }))
      .describe("The eval's other scores."),
    pairwise: PairFigures.optional().describe("Under a pairwise judge, for any run config but its baseline."),
    repeats: z
      .object({
        count: z.number().int().describe("How many outputs each item has."),
        items: z.number().int().describe("The items that have a score for all of them, which these shares are of."),
        pass_every_time: z.object(estimate).describe("The share of items that pass in every repeat."),
        pass_at_least_once: z.object(estimate).describe("The share of items that pass in any."),
      })
      .optional()
      .describe("Where items were repeated: how reliably they pass."),
    form_failures: z
      .object({
        failures: z.number().int().describe("The outputs that the exact match fails."),
        of_form: z.number().int().describe("Those that differ only in case, punctuation or a code fence."),
        options: z.array(FormOption).describe("The options of `exact` under which those would pass."),
      })
      .optional()
      .describe("Set where most failures of an exact match are only of form."),
    outputs: z.number().int().describe("Outputs of these items, each repeat counted. Cost and tokens are of them all."),
    cost_usd: z.number().nullable().describe("What these outputs cost to make; null where a price is unknown."),
    judge_cost_usd: z.number().nullable().describe("What judging them cost; null where a price is unknown."),
    input_tokens: z.number().int().describe("Tokens sent for these outputs."),
    output_tokens: z.number().int().describe("Tokens in these outputs."),
    latency_ms: z.number().nullable().describe("The median time of an output."),
  })
  .meta({ id: "ResultSummary" });
export type ResultSummary = z.infer<typeof ResultSummary>;

/** What a set of results is about. */
export const subject = {
  task_id: Id.describe("The task."),
  eval_id: Id.describe("The eval."),
  eval_name: z.string().describe("Its name."),
  eval_config_id: Id.describe("The judge."),
  judge_name: z.string().describe("Its name."),
  score: Score.describe("The score that the figures are of."),
  scores: z.array(Score).optional().describe("All of the eval's scores, where it has several."),
  split: Split.nullable().describe("The split; null for all items."),
  sample: z.number().int().nullable().describe("The size of the sample; null for the whole split."),
  seed: z.number().int().describe("The seed that drew the sample, if there is one."),
  failures_of: z.string().optional().describe("Set where the items are this run config's failures, and any sample."),
};

export const Group = z
  .object({ name: z.string().describe("The tag or the expected label."), ...counts, ...estimate })
  .meta({ id: "ResultGroup" });
export type Group = z.infer<typeof Group>;

export const Results = z
  .object({
    ...subject,
    results: z
      .array(
        ResultSummary.extend({
          groups: z.array(Group).optional().describe("The breakdown that `by` asked for, the weakest group first."),
          more_groups: z.number().int().optional().describe("How many smaller groups were left off."),
        }),
      )
      .describe("One for each run config."),
  })
  .meta({ id: "Results" });
export type Results = z.infer<typeof Results>;
