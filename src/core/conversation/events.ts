import type { Finish, Part } from "../models/messages.ts";
import type { Usage } from "../models/model.ts";
import type { AssistantParameters } from "../models/settings.ts";
import type { Budget, PersonRef, Proposal } from "../schemas.ts";
import type { CallResult, Wait } from "./calls.ts";
import type { Ending, InboxMessage } from "./messages.ts";

export interface Lineage {
  parent_id: string;
  /** The conversation at the top, whose user is asked for budget. */
  root_id: string;
  /** 1 for a child of that one. */
  depth: number;
  name: string;
  agent_type: string;
}

export interface Approval {
  batch_id: string;
  calls: Array<{ call_id: string; name: string; input: Record<string, unknown>; proposal: Proposal }>;
}

/** A request for autonomy. `budget` is what the dialog proposes. */
export type Consent = { id: string; budget: Budget } & (
  | { kind: "auto"; call_ids: string[]; reason: string | null }
  | { kind: "subagents"; call_ids: string[]; children: Array<{ name: string; agent_type: string; prompt: string }> }
  | { kind: "budget"; reason: string }
);

export interface Retry {
  /** The number of the try that is due at `at`, out of `of`. */
  try: number;
  of: number;
  at: number;
  error: string;
}

/** Why a turn was given up. Each of these can be retried. */
export type Failure = "error" | "round_limit" | "loop";

/** What the model is told, once, about a change that it didn't make itself. */
export type Reminder =
  "project" | "auto_on" | "auto_off" | "subagents_stopped" | "repeating" | "carry_on" | "back_to_work";

export type EventBody =
  | {
      type: "conversation_started";
      project_id: string | null;
      model: string | null;
      lineage: Lineage | null;
      grant_id: string | null;
    }
  | { type: "conversation_renamed"; title: string }
  | { type: "parameters_changed"; parameters: AssistantParameters }
  | { type: "subagent_ended"; status: Ending; reason: string | null }
  // The inbox
  | { type: "message_queued"; message: InboxMessage }
  | { type: "message_edited"; message_id: string; content: string }
  | { type: "message_withdrawn"; message_id: string }
  | { type: "messages_delivered"; message_ids: string[] }
  | { type: "model_reminded"; text: string }
  // A round. Token deltas name it by the sequence number of its `round_started`.
  | { type: "round_started"; model: string; context_tokens: number; context_limit: number }
  | {
      type: "reply_received";
      model: string;
      parts: Part[];
      finish: Finish;
      usage: Usage | null;
      context_tokens: number;
    }
  | { type: "reply_cut"; text: string; reasoning: string }
  | { type: "reply_discarded" }
  | { type: "retry_scheduled"; retry: Retry }
  // Compaction
  | { type: "context_filled"; window: number | null }
  | { type: "compaction_started" }
  | { type: "context_compacted"; summary: string; text: string; kept_from: number; context_tokens: number }
  // Tool calls
  | { type: "external_call_started"; call_id: string }
  | { type: "call_parked"; call_id: string; wait: Wait }
  | { type: "call_finished"; call_id: string; result: CallResult; fingerprint?: string }
  // The user's say
  | { type: "approval_requested"; approval: Approval }
  | {
      type: "approval_decided";
      approved: Array<{ call_id: string; grant_id: string | null }>;
      /** Absent for the first owner. */
      person?: PersonRef;
    }
  | { type: "consent_requested"; consent: Consent }
  | { type: "consent_answered"; consent_id: string; kind: Consent["kind"]; accepted: boolean }
  | { type: "consent_withdrawn"; consent_id: string }
  | { type: "budget_granted"; grant_id: string; budget: Budget }
  | { type: "budget_exhausted" }
  | { type: "auto_changed"; enabled: boolean; by: "user" | "model" }
  // A turn
  | { type: "turn_interrupted" }
  | { type: "turn_stopped"; subagent_ids: string[] }
  | { type: "turn_failed"; failure: Failure; message: string }
  | { type: "turn_retried" }
  /** The model answered an aside and called no tool, and is asked whether its work goes on. */
  | { type: "aside_answered" }
  /** Auto mode was turned on after a Stop, and there is news to act on. */
  | { type: "turn_resumed" }
  | { type: "run_recovered"; crashed: boolean };

export type ConversationEvent = EventBody & {
  /** From 1, with no gaps. */
  seq: number;
  at: number;
  /** Readers get every event in the current version: see `versions.ts`. */
  version: number;
};

export type EventOf<Type extends EventBody["type"]> = Extract<ConversationEvent, { type: Type }>;
