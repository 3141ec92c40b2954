import { z } from "zod";
import { Id } from "../ids.ts";
import { excerpt } from "./items.ts";
import { Interval } from "./results.ts";
import { PairVerdict, Winner } from "./verdict-details.ts";

export const PairFilter = z.enum(["wins", "losses", "ties", "order_decided"]);
export type PairFilter = z.infer<typeof PairFilter>;

export const JudgedPair = z
  .object({
    ...excerpt,
    input: z.string().describe("The input, as text."),
    repeat: z.number().int().describe("Which of the item's outputs this is, from 0."),
    baseline_output: PairVerdict.shape.baseline_output,
    output: z.string().describe("What the candidate answered."),
    winner: PairVerdict.shape.winner,
    orders: PairVerdict.shape.orders,
    reason: z.string().nullable().describe("The outcome with its reasons, in words."),
    preferred: Winner.nullable().describe("Which of the two the person chose; null if they have not."),
  })
  .meta({ id: "JudgedPair" });
export type JudgedPair = z.infer<typeof JudgedPair>;

export const PreferenceCalibration = z
  .object({
    preferences: z.number().int().describe("Pairs of outputs that people have compared; for agents, outside test."),
    judges: z
      .array(
        z.object({
          eval_config_id: Id.describe("The judge."),
          name: z.string().describe("Its name."),
          scored: z.number().int().describe("Those pairs that it has judged."),
          errors: z.number().int().describe("Those where it failed."),
          accuracy: z.number().nullable().describe("How often it chose as the person did, as the mean of both orders."),
          ci95: Interval.nullable().describe("The accuracy's 95% interval."),
          position_agreement: z.number().nullable().describe("The share of pairs on which both orders agreed."),
          disagreements: z.number().int().describe("Pairs where its verdict from both orders is not the person's."),
        }),
      )
      .describe("The eval's pairwise judges, the most accurate first."),
  })
  .meta({ id: "PreferenceCalibration" });
export type PreferenceCalibration = z.infer<typeof PreferenceCalibration>;
