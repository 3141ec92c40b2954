import { z } from "zod";
import { Id } from "../ids.ts";

export const Interval = z.tuple([z.number(), z.number()]);

export const estimate = {
  mean: z.number().nullable().describe("The mean over scored items; null where none is scored."),
  ci95: Interval.nullable().describe("Its 95% interval."),
};

export const counts = {
  total: z.number().int().describe("Items covered."),
  scored: z.number().int().describe("Items that have a score."),
  errors: z.number().int().describe("Items where the provider or the judge failed. They are in no mean."),
};

export const ResultSummary = z
  .object({
    run_config_id: Id.describe("The run config."),
    run_config_name: z.string().describe("Its name."),
    ...counts,
    ...estimate,
    other_scores: z
      .array(z.object({ key: z.string().describe("The score's key."), ...estimate }))
      .describe("The eval's other scores."),
    cost_usd: z.number().nullable().describe("What these outputs cost to make; null where a price is unknown."),
    judge_cost_usd: z.number().nullable().describe("What judging them cost; null where a price is unknown."),
    input_tokens: z.number().int().describe("Tokens sent for these outputs."),
    output_tokens: z.number().int().describe("Tokens in these outputs."),
    latency_ms: z.number().nullable().describe("The median time of an output."),
  })
  .meta({ id: "ResultSummary" });
export type ResultSummary = z.infer<typeof ResultSummary>;
