import { z } from "zod";
import { BaseUrl, ModelName } from "../models/model.ts";

export const DEFAULT_MAX_TURNS = 5;
export const MOST_TURNS = 50;

export const SimulatedUser = z
  .strictObject({
    model: ModelName.describe("The model that plays the user, as PROVIDER/NAME."),
    base_url: BaseUrl.optional().describe("For a person only: the server of a `custom` model."),
    goal: z
      .string()
      .trim()
      .min(1)
      .max(100_000)
      .optional()
      .describe("What the user wants and knows, with each {{column}} filled in. By default the item's `user_goal`."),
    max_turns: z
      .number()
      .int()
      .min(2)
      .max(MOST_TURNS)
      .optional()
      .describe(`Most messages of the user, the item's input included; ${DEFAULT_MAX_TURNS} by default.`),
  })
  .meta({ id: "SimulatedUser" });
export type SimulatedUser = z.infer<typeof SimulatedUser>;
