import type { Finish, Part } from "../models/messages.ts";
import type { Usage } from "../models/model.ts";
import type { PersonRef, Proposal } from "../schemas.ts";
import { advance } from "./advance.ts";
import { type CallResult, type Invocation, invocationOf } from "./calls.ts";
import { type Control, initialControl, isMidTask } from "./control.ts";
import { addDelta, type Delta, type Draft, emptyDraft } from "./draft.ts";
import type { ConversationEvent, EventOf, Failure } from "./events.ts";
import { type Ending, type InboxMessage, isSpoken } from "./messages.ts";

export interface Call extends Invocation {
  id: string;
  /** What the user was asked to approve. */
  proposal?: Proposal;
  /** Set once a person has approved or declined it. `person` is absent for the first owner. */
  decided?: { person?: PersonRef };
  /** Absent while the call is open. */
  result?: CallResult;
}

export interface ReplyEntry {
  kind: "reply";
  text: string;
  reasoning: string;
  calls: Call[];
  /** `cut` is a draft that Stop or Send now kept. */
  finish: Finish | "cut";
  model: string | null;
  usage: Usage | null;
  /** The same reply as the provider gave it, for replay. */
  parts: Part[];
}

type EntryBody =
  /** `window` is the model's at the time, if known. It bounds how much of a report the model is shown. */
  | { kind: "message"; message: InboxMessage; aside: boolean; window: number | null }
  | ReplyEntry
  /** For the model only. */
  | { kind: "reminder"; text: string }
  /** For the model, `text` stands in for every entry before the event `kept_from`. */
  | { kind: "compaction"; summary: string; text: string; kept_from: number }
  | { kind: "auto"; enabled: boolean }
  | { kind: "stopped"; subagent_ids: string[] }
  | { kind: "failure"; failure: Failure; message: string }
  | { kind: "ended"; status: Ending; reason: string | null };

/** A line of the transcript. One that changes is replaced, so that a view can tell by identity. */
export type Entry = EntryBody & { key: string; seq: number; at: number };

export interface ConversationState extends Control {
  entries: Entry[];
  /** What has streamed of the reply in flight. */
  draft: Draft | null;
}

export const initialState = (): ConversationState => ({ ...initialControl(), entries: [], draft: null });

/** The reducer. It folds in place, since a copy per event would be quadratic, and ignores an event that it has seen. */
export function applyEvent(state: ConversationState, event: ConversationEvent): void {
  if (event.seq <= state.seq) return;
  const { seq, at } = event;
  for (const [index, body] of entriesOf(state, event).entries()) {
    state.entries.push({ ...body, key: `${seq}.${index}`, seq, at });
  }
  if (event.type === "call_finished") changeCall(state, event.call_id, { result: event.result });
  if (event.type === "approval_requested") {
    for (const { call_id, proposal } of event.approval.calls) changeCall(state, call_id, { proposal });
  }
  if (event.type === "approval_decided") {
    for (const { call_id } of state.approval?.calls ?? [])
      changeCall(state, call_id, { decided: { person: event.person } });
  }
  advance(state, event);
  if (state.draft?.attempt !== state.attempt) state.draft = null;
}

/** Adds streamed text. A delta of another attempt, or one that was seen before, changes nothing. */
export function applyDelta(state: ConversationState, delta: Delta): void {
  if (delta.attempt === state.attempt) state.draft = addDelta(state.draft ?? emptyDraft(delta.attempt), delta);
}

function entriesOf(state: ConversationState, event: ConversationEvent): EntryBody[] {
  switch (event.type) {
    case "messages_delivered":
      return state.inbox
        .filter(({ id }) => event.message_ids.includes(id))
        .map((message) => ({
          kind: "message",
          message,
          aside: isSpoken(message) && isMidTask(state),
          window: state.context.limit,
        }));
    case "model_reminded":
      return [{ kind: "reminder", text: event.text }];
    case "reply_received":
      return [replyOf(event)];
    case "reply_cut": {
      const { text, reasoning } = event;
      const parts: Part[] = text.trim() ? [{ type: "text", text }] : [];
      return [{ kind: "reply", text, reasoning, calls: [], finish: "cut", model: null, usage: null, parts }];
    }
    case "context_compacted":
      return [{ kind: "compaction", summary: event.summary, text: event.text, kept_from: event.kept_from }];
    case "auto_changed":
      return [{ kind: "auto", enabled: event.enabled }];
    case "turn_stopped":
      return [{ kind: "stopped", subagent_ids: event.subagent_ids }];
    case "turn_failed":
      return [{ kind: "failure", failure: event.failure, message: event.message }];
    case "subagent_ended":
      return [{ kind: "ended", status: event.status, reason: event.reason }];
    default:
      return [];
  }
}

export const textOf = (parts: Part[], type: "text" | "reasoning"): string =>
  parts.flatMap((part) => (part.type === type && part.text ? [part.text] : [])).join("\n\n");

function replyOf({ parts, finish, model, usage }: EventOf<"reply_received">): ReplyEntry {
  const calls = parts.flatMap((part) =>
    part.type === "tool_call" ? [{ id: part.id, ...(invocationOf(part) ?? { name: part.name, input: {} }) }] : [],
  );
  const [text, reasoning] = [textOf(parts, "text"), textOf(parts, "reasoning")];
  return { kind: "reply", text, reasoning, calls, finish, model, usage, parts };
}

/** Only the latest reply can have open calls. */
function changeCall({ entries }: ConversationState, id: string, change: Partial<Call>): void {
  const index = entries.findLastIndex((entry) => entry.kind === "reply");
  const reply = entries[index];
  if (reply?.kind !== "reply") return;
  entries[index] = { ...reply, calls: reply.calls.map((call) => (call.id === id ? { ...call, ...change } : call)) };
}
