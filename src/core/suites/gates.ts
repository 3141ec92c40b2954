import { z } from "zod";
import { Name } from "../schemas.ts";

const RULES = ["min", "max", "fail_on", "margin", "no_regressions"] as const;

export const Gate = z
  .strictObject({
    score: Name.optional().describe("The score's name; by default the first."),
    target: Name.optional().describe("The one target that it holds for; by default all."),
    min: z.number().optional().describe("Fails if the mean is under this."),
    max: z.number().optional().describe("Fails if the mean is over this."),
    fail_on: z.literal("worse").optional().describe("Fails if the score is worse than the baseline's, beyond chance."),
    margin: z
      .number()
      .positive()
      .optional()
      .describe("Fails unless the score is shown to be no worse than the baseline's by more than this, such as 0.03."),
    no_regressions: z.literal(true).optional().describe("Fails if any item that passed in the baseline now fails."),
  })
  .refine((gate) => RULES.some((rule) => gate[rule] !== undefined), `Must have one of: ${RULES.join(", ")}`)
  .meta({ id: "Gate" });
export type Gate = z.infer<typeof Gate>;

export const GateRule = z.enum(RULES);
export type GateRule = z.infer<typeof GateRule>;

export const GateResult = z
  .object({
    rule: GateRule.describe("What was asked."),
    score: z.string().describe("The score's name."),
    target: z.string().describe("The target's name."),
    status: z
      .enum(["passed", "failed", "undecided", "skipped"])
      .describe("`undecided` where results are missing, and `skipped` where there is no baseline to compare with."),
    passed: z.boolean().describe("Whether `status` is `passed`."),
    message: z.string().describe("Why, with the figures."),
  })
  .meta({ id: "GateResult" });
export type GateResult = z.infer<typeof GateResult>;
