import { z } from "zod";
import { Id } from "../ids.ts";
import { Rater } from "../workspace/ratings.ts";
import { excerpt } from "./items.ts";
import { subject } from "./results.ts";

export const Calibration = z
  .object({
    score: subject.score,
    rated: z.number().int().describe("Outputs that a person has rated on this score; for agents, outside test."),
    rated_failing: z.number().int().describe("Those of them that the person's rating fails."),
    without_scale: z
      .number()
      .int()
      .describe("Overall ratings that are numbers with no scale. `set_rating_scale` says what they mean."),
    left_out: z
      .number()
      .int()
      .describe("Ratings that are not in `rated`, because they can't be read on this score's scale."),
    raters: z
      .object({
        count: z.number().int().describe("How many raters there are."),
        shared: z.number().int().describe("Outputs that two or more have rated."),
        alpha: z.number().nullable().describe("Krippendorff's alpha on those, for interval data; null without any."),
        unsettled: z.number().int().describe("Outputs on which they disagree, and that nobody has settled."),
      })
      .describe(
        "How well people agree with each other. The judges are compared with the settled value, or their mean.",
      ),
    judges: z
      .array(
        z.object({
          eval_config_id: Id.describe("The judge."),
          name: z.string().describe("Its name."),
          rank: z.number().int().nullable().describe("1 for the best agreement; null where none can be measured."),
          scored: z.number().int().describe("Rated outputs that it has scored."),
          errors: z.number().int().describe("Rated outputs where it failed."),
          disagreements: z
            .number()
            .int()
            .describe("Outputs where it is half a pass, or a whole star, from the person."),
          too_lenient: z.number().int().describe("Those of them where it scores higher than the person."),
          pearson: z.number().nullable().describe("Pearson's r; null where either side always says the same."),
          spearman: z.number().nullable().describe("Spearman's rho."),
          kendall: z.number().nullable().describe("Kendall's tau-b."),
          mean_absolute_error: z.number().nullable().describe("On the score's own scale."),
          kappa: z.number().nullable().describe("Cohen's kappa; null for five stars."),
          alpha: z
            .number()
            .nullable()
            .describe("Krippendorff's alpha between it and each single rater, to be read beside the raters' own."),
        }),
      )
      .describe("The eval's judges, the best first: by kappa for pass/fail, and otherwise by Kendall's tau-b."),
  })
  .meta({ id: "Calibration" });
export type Calibration = z.infer<typeof Calibration>;

export const Disagreement = z
  .object({
    ...excerpt,
    rating_id: Id.describe("The person's rating."),
    output: z.string().describe("The start of the rated output."),
    human: z.number().describe("People's score: the settled one, or else the raters' mean."),
    judge: z.number().describe("The judge's score."),
    note: z.string().describe("The start of the person's reason."),
    reason: z.string().nullable().describe("The start of the judge's reason."),
  })
  .meta({ id: "Disagreement" });
export type Disagreement = z.infer<typeof Disagreement>;

export const RaterDisagreement = z
  .object({
    ...excerpt,
    rating_id: Id.describe("One of the ratings. `get_item` has it with the whole output."),
    output: Disagreement.shape.output,
    votes: z
      .array(
        z.object({
          rater: Rater.optional().describe("Who rated it. Absent for the first owner."),
          value: z.number().describe("Their score."),
          note: Disagreement.shape.note,
        }),
      )
      .describe("What each rater said."),
  })
  .meta({ id: "RaterDisagreement" });
export type RaterDisagreement = z.infer<typeof RaterDisagreement>;
