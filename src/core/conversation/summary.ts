import { z } from "zod";
import { Id } from "../ids.ts";
import { Grant, Spend } from "../models/spend.ts";
import { Timestamp } from "../schemas.ts";
import type { ConversationStatus } from "./control.ts";

export const Status = z.enum([
  "idle",
  "running",
  "waiting",
  "awaiting_approval",
  "awaiting_consent",
  "completed",
  "failed",
  "stopped",
  "timeout",
]) satisfies z.ZodType<ConversationStatus>;

export const Conversation = z
  .object({
    id: Id.describe("The conversation's id."),
    parent_id: Id.nullable().describe("For a sub-agent, the conversation that spawned it."),
    project_id: Id.nullable().describe("The project that it was started in, if any."),
    title: z.string().describe("From its first message, unless renamed. For a sub-agent, its name."),
    model: z.string().nullable().describe("The model that it keeps to; null where it follows the settings."),
    agent_type: z.string().nullable().describe("For a sub-agent, its type."),
    state: Status.describe("What it is doing. Only a sub-agent ends: `completed`, `failed`, `stopped` or `timeout`."),
    auto: z.boolean().describe("Whether auto mode is on."),
    can_retry: z.boolean().describe("Whether its last turn ended in an error or at a guard, and can be retried."),
    queued_messages: z.number().int().describe("How many messages wait in its inbox."),
    live_subagents: z.number().int().describe("How many of its sub-agents have not ended."),
    context_usage: z
      .object({
        context_tokens: z.number().int().describe("About how many tokens its next request holds; 0 before the first."),
        context_limit: z.number().int().nullable().describe("The model's window; null before the first request."),
        context_percent: z.number().describe("How full the window is, from 0 to 100."),
        compacted: z.boolean().describe("Whether earlier messages have been summarised."),
      })
      .describe("How full the model's context window is."),
    spent: Spend.extend({
      own: Spend.describe("By its own model calls."),
      subagents: Spend.describe("By its sub-agents' model calls."),
      jobs: Spend.describe("By the jobs that it and its sub-agents paid for."),
    }).describe("All that it has spent, and the three parts of that."),
    budget: Grant.nullable().describe("The ceiling that consent set, and what counts against it; null without one."),
    seq: z.number().int().describe("The sequence number of its latest event."),
    created_at: Timestamp,
    updated_at: Timestamp,
  })
  .meta({ id: "Conversation" });
export type Conversation = z.infer<typeof Conversation>;
