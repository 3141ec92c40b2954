import { z } from "zod";
import { Id } from "../ids.ts";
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
    human: z.number().describe("The person's score."),
    judge: z.number().describe("The judge's score."),
    note: z.string().describe("The start of the person's reason."),
    reason: z.string().nullable().describe("The start of the judge's reason."),
  })
  .meta({ id: "Disagreement" });
export type Disagreement = z.infer<typeof Disagreement>;
