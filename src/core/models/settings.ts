import { z } from "zod";
import { Budget } from "../schemas.ts";
import { ModelName } from "./model.ts";

const upTo = (most: number) => z.number().int().min(1).max(most);

/** For all the calls to one provider. */
export const MAX_CONCURRENCY = 1000;
export const MAX_JOB_CONCURRENCY = 256;

export const Settings = z
  .object({
    assistant_model: ModelName.nullable().describe("The assistant's model; null until one is picked."),
    subagent_model: ModelName.nullable().describe("The model of sub-agents; null for the assistant's own."),
    default_budget: Budget.describe("The budget that a consent dialog proposes."),
    max_rounds: upTo(10_000).describe("Rounds that the assistant may take before it rests and asks the user."),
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
  default_budget: { usd: 5, tokens: 5_000_000 },
  max_rounds: 200,
  max_subagents: 8,
  subagent_depth: 1,
  subagent_max_rounds: 50,
  subagent_max_minutes: 30,
  job_concurrency: 8,
};
