import { z } from "zod";
import { Budget } from "../schemas.ts";
import { ModelName } from "./model.ts";
import { CallParameters } from "./parameters.ts";

const upTo = (most: number) => z.number().int().min(1).max(most);

/** For all the calls to one provider. */
export const MAX_CONCURRENCY = 1000;
export const MAX_JOB_CONCURRENCY = 256;

export const AssistantParameters = CallParameters.extend({
  max_tokens: upTo(1_000_000)
    .optional()
    .describe("A reply's output limit, reasoning included; by default to suit the model."),
}).meta({ id: "AssistantParameters" });
export type AssistantParameters = z.infer<typeof AssistantParameters>;

export const Settings = z
  .object({
    assistant_model: ModelName.nullable().describe("The assistant's model; null until one is picked."),
    subagent_model: ModelName.nullable().describe("The model of sub-agents; null for the assistant's own."),
    assistant_parameters: AssistantParameters.describe(
      "How the assistant's model is called. It is replaced as a whole.",
    ),
    subagent_parameters: AssistantParameters.nullable().describe(
      "How sub-agents call their model. With null, as the assistant does if they use its model, and else by default.",
    ),
    default_budget: Budget.describe("The budget that a consent dialog proposes."),
    max_rounds: upTo(10_000).describe("Rounds that the assistant may take before it stops and asks the user."),
    max_subagents: upTo(100).describe("Live sub-agents that one conversation may have."),
    subagent_depth: upTo(3).describe("Levels of sub-agents. At 1, a sub-agent can start none of its own."),
    subagent_max_rounds: upTo(10_000).describe("Rounds that a sub-agent may take."),
    subagent_max_minutes: upTo(1440).describe("Active minutes that a sub-agent may take; waiting doesn't count."),
    job_concurrency: upTo(MAX_JOB_CONCURRENCY).describe("Calls that a job makes at once, unless it says otherwise."),
  })
  .meta({ id: "Settings" });
export type Settings = z.infer<typeof Settings>;

export const DEFAULT_SETTINGS: Settings = {
  assistant_model: null,
  subagent_model: null,
  assistant_parameters: {},
  subagent_parameters: null,
  default_budget: { usd: 5, tokens: 5_000_000 },
  max_rounds: 200,
  max_subagents: 8,
  subagent_depth: 1,
  subagent_max_rounds: 50,
  subagent_max_minutes: 30,
  job_concurrency: 8,
};
