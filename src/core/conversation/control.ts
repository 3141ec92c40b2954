import type { AssistantParameters } from "../models/settings.ts";
import type { Budget } from "../schemas.ts";
import type { Wait } from "./calls.ts";
import type { Approval, Consent, Failure, Lineage, Reminder, Retry } from "./events.ts";
import { type Ending, type InboxMessage, isSpoken } from "./messages.ts";

export interface OpenCall {
  id: string;
  name: string;
  arguments: string;
  /** Set once the user has approved this very call. `input` is what they were shown, with names turned into ids. */
  approved?: { grant_id: string | null; input?: Record<string, unknown> };
  /** It acts outside the database and has begun, so it must not run again. */
  started?: true;
  wait?: Wait;
}

/**
 * The part of a conversation's state that decides what happens next. It doesn't grow with the log, so the server keeps
 * it on the conversation's row, where any process can read and advance it without reading the log.
 */
export interface Control {
  /** The last event folded, and its time. */
  seq: number;
  at: number;
  title: string | null;
  project_id: string | null;
  /** Set where it keeps to one model, whatever the settings say. */
  model: string | null;
  /** How it calls its model, where that differs from the settings. */
  parameters: AssistantParameters;
  /** Set for a sub-agent. */
  lineage: Lineage | null;
  ended: Ending | null;

  /** Queued and not yet delivered, oldest first. */
  inbox: InboxMessage[];
  reminders: Reminder[];
  /** The history ends with something that the model has yet to answer. */
  reply_due: boolean;
  /** Why the turn was broken off. Queued messages then wait for a new one. */
  halted: "stopped" | Failure | null;
  /** The request in flight, by the sequence number of the event that started it. */
  attempt: number | null;
  retry: Retry | null;
  open_calls: OpenCall[];
  /** The `weightOf` the results that the latest reply has had so far. */
  results_chars: number;
  /** An empty reply has been dropped, and the model told to carry on. */
  nudged: boolean;

  auto: boolean;
  /** Its own replies are charged to its grant. That outlasts auto mode until the user speaks, or the model could end it. */
  on_budget: boolean;
  /** The user has consented to sub-agents, with auto mode off. */
  may_spawn: boolean;
  /** One grant serves a conversation and its children for life; each consent moves its ceiling. */
  grant_id: string | null;
  /** What the user granted last, which is proposed again when it runs out. */
  last_budget: Budget | null;
  /** A sub-agent waits for its parent's user to add budget. */
  out_of_budget: boolean;
  approval: Approval | null;
  /** The first is the one to show. */
  consents: Consent[];

  context: {
    /** The model of the latest request. */
    model: string | null;
    tokens: number;
    limit: number | null;
    compacted: boolean;
    full: boolean;
    /** A window that the provider named, or implied, in refusing a request. */
    learned_limit: number | null;
    /** Compactions since the last reply. */
    compactions: number;
    summarising: boolean;
  };

  /** Replies since the user last spoke; for a sub-agent, ever. */
  rounds: number;
  active_ms: number;
  /** Crashes since the last step that was completed. */
  crashes: number;
  /** `recent` has the fingerprints of the latest rounds' calls, newest round first. */
  repeats: { recent: string[][]; warned: string | null; ignored: boolean };
}

export const noRepeats = (): Control["repeats"] => ({ recent: [], warned: null, ignored: false });

export const initialControl = (): Control => ({
  seq: 0,
  at: 0,
  title: null,
  project_id: null,
  model: null,
  parameters: {},
  lineage: null,
  ended: null,
  inbox: [],
  reminders: [],
  reply_due: false,
  halted: null,
  attempt: null,
  retry: null,
  open_calls: [],
  results_chars: 0,
  nudged: false,
  auto: false,
  on_budget: false,
  may_spawn: false,
  grant_id: null,
  last_budget: null,
  out_of_budget: false,
  approval: null,
  consents: [],
  context: {
    model: null,
    tokens: 0,
    limit: null,
    compacted: false,
    full: false,
    learned_limit: null,
    compactions: 0,
    summarising: false,
  },
  rounds: 0,
  active_ms: 0,
  crashes: 0,
  repeats: noRepeats(),
});

export type ConversationStatus = "idle" | "running" | "waiting" | "awaiting_approval" | "awaiting_consent" | Ending;

/** Derived and never set, so a conversation can't go idle past a message that should have woken it. */
export function statusOf(control: Control): ConversationStatus {
  if (control.ended) return control.ended;
  if (control.consents.length > 0) return "awaiting_consent";
  if (control.approval) return "awaiting_approval";
  if (control.halted) return "idle";
  if (control.out_of_budget) return "waiting";
  if (control.open_calls[0]?.wait) return control.inbox.some(isSpoken) ? "running" : "waiting";
  return control.reply_due || control.inbox.length > 0 || control.lineage ? "running" : "idle";
}

export const needsUser = (status: ConversationStatus): boolean =>
  status === "awaiting_approval" || status === "awaiting_consent";

/** Auto mode has come to an error or a guard, which a user who is away would not otherwise learn. */
export const hasStalled = ({ auto, can_retry }: { auto: boolean; can_retry: boolean }): boolean => auto && can_retry;

export const isWorking = (status: ConversationStatus): boolean => status === "running" || status === "waiting";

export const hasEnded = (status: ConversationStatus): status is Ending =>
  status !== "idle" && !isWorking(status) && !needsUser(status);

/** Whether its steps need no approval. */
export const isAutonomous = (control: Control): boolean => control.auto || control.lineage !== null;

/** Whether a message delivered now would be an aside: one to answer while carrying on. */
export const isMidTask = (control: Control): boolean => isAutonomous(control) && control.reply_due;

/** The time spent working up to `now`. Time parked on a job, the budget or the user doesn't count. */
export function activeMs(control: Control, now: number): number {
  const running = control.attempt !== null || (control.open_calls.length > 0 && statusOf(control) === "running");
  const until = running ? now : Math.min(now, control.retry?.at ?? 0);
  return control.active_ms + Math.max(0, until - control.at);
}
