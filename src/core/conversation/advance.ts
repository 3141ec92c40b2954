import { weightOf } from "../models/weight.ts";
import { activeMs, type Control, isAutonomous, noRepeats, type OpenCall } from "./control.ts";
import type { ConversationEvent, EventOf, Reminder } from "./events.ts";
import type { InboxMessage } from "./messages.ts";

const TITLE_CHARS = 60;
const REPEATS_BEFORE_WARNING = 5;
/** Wide enough to catch two replies that alternate. */
const RECENT_ROUNDS = 10;
const CALLS_NOTED_PER_ROUND = 20;

/** The half of the reducer that keeps the control. It changes `control` in place. */
export function advance(control: Control, event: ConversationEvent): void {
  // The time before a recovery is time in which no process ran.
  if (event.type !== "run_recovered") control.active_ms = activeMs(control, event.at);
  control.seq = event.seq;
  control.at = event.at;
  Object.assign(control, changesOf(control, event));
}

function changesOf(control: Control, event: ConversationEvent): Partial<Control> {
  const { inbox, context } = control;
  switch (event.type) {
    case "conversation_started": {
      const { project_id, model, lineage, grant_id } = event;
      const reminders: Reminder[] = project_id ? ["project"] : [];
      return {
        project_id,
        model,
        lineage,
        grant_id,
        on_budget: lineage !== null,
        title: lineage?.name ?? null,
        reminders,
      };
    }
    case "conversation_renamed":
      return { title: event.title };
    case "parameters_changed":
      return { parameters: event.parameters };
    case "subagent_ended":
      return { ...brokenOff(control), ended: event.status, out_of_budget: false };

    case "message_queued":
      return { inbox: [...inbox, event.message], ...wokenBy(control, event.message) };
    case "message_edited":
      return { inbox: inbox.map((it) => (it.id === event.message_id ? { ...it, content: event.content } : it)) };
    case "message_withdrawn":
      return { inbox: inbox.filter(({ id }) => id !== event.message_id) };
    case "messages_delivered":
      return { inbox: inbox.filter(({ id }) => !event.message_ids.includes(id)), reply_due: true };
    case "model_reminded":
      return { reminders: [] };

    case "round_started": {
      const { model, context_tokens: tokens, context_limit: limit } = event;
      const learned_limit = model === context.model ? context.learned_limit : null;
      return { attempt: event.seq, context: { ...context, model, tokens, limit, learned_limit } };
    }
    case "reply_received":
      return replied(control, event);
    case "reply_cut":
      return { attempt: null };
    case "reply_discarded":
      return { attempt: null, retry: null, nudged: true, reminders: [...control.reminders, "carry_on"] };
    case "retry_scheduled":
      return { attempt: null, retry: event.retry, crashes: 0, context: { ...context, summarising: false } };

    case "context_filled":
      return {
        attempt: null,
        retry: null,
        context: { ...context, full: true, learned_limit: event.window ?? context.learned_limit },
      };
    case "compaction_started":
      return { attempt: event.seq, context: { ...context, summarising: true } };
    case "context_compacted": {
      const compacted = { tokens: event.context_tokens, compacted: true, compactions: context.compactions + 1 };
      return { attempt: null, retry: null, crashes: 0, context: { ...context, ...compacted, full: false } };
    }

    case "external_call_started":
      return changeCall(control, event.call_id, { started: true });
    case "call_parked":
      return changeCall(control, event.call_id, { wait: event.wait });
    case "call_finished":
      return {
        open_calls: control.open_calls.filter(({ id }) => id !== event.call_id),
        results_chars: control.results_chars + weightOf(JSON.stringify(event.result)),
        crashes: 0,
        ...(event.fingerprint === undefined ? {} : countRepeat(control, event.fingerprint)),
      };

    case "approval_requested":
      return { approval: event.approval };
    case "approval_decided":
      return {
        approval: null,
        open_calls: control.open_calls.map((call) => {
          const decision = event.approved.find(({ call_id }) => call_id === call.id);
          const input = control.approval?.calls.find(({ call_id }) => call_id === call.id)?.input;
          return decision ? { ...call, approved: { grant_id: decision.grant_id, input } } : call;
        }),
      };
    case "consent_requested":
      return { consents: [...control.consents, event.consent] };
    case "consent_answered":
      return {
        consents: control.consents.filter(({ id }) => id !== event.consent_id),
        may_spawn: control.may_spawn || (event.kind === "subagents" && event.accepted),
      };
    case "consent_withdrawn":
      return { consents: control.consents.filter(({ id }) => id !== event.consent_id) };
    case "budget_granted":
      return { grant_id: event.grant_id, last_budget: event.budget, out_of_budget: false };
    case "budget_exhausted":
      return {
        attempt: null,
        retry: null,
        // An external call that the ceiling refused was not cut off, so it may run again.
        open_calls: control.open_calls.map(({ started: _, ...call }) => call),
        out_of_budget: control.lineage !== null,
      };
    case "auto_changed":
      return {
        auto: event.enabled,
        on_budget: control.on_budget || event.enabled,
        may_spawn: control.may_spawn && event.enabled,
        reminders: remindOfMode(control.reminders, event),
      };

    case "turn_interrupted":
      return { ...freshTurn(control), attempt: null, retry: null };
    case "turn_stopped":
      return {
        ...brokenOff(control),
        halted: "stopped",
        on_budget: false,
        may_spawn: false,
        consents: [],
        reminders: event.subagent_ids.length > 0 ? [...control.reminders, "subagents_stopped"] : control.reminders,
      };
    case "turn_failed":
      return { ...brokenOff(control), halted: event.failure };
    case "turn_retried":
      return { ...freshTurn(control), reply_due: true };
    case "aside_answered":
      return { reply_due: true, reminders: [...control.reminders, "back_to_work"] };
    case "turn_resumed":
      return freshTurn(control);
    case "run_recovered":
      return { attempt: null, crashes: control.crashes + (event.crashed ? 1 : 0) };
  }
}

function wokenBy(control: Control, message: InboxMessage): Partial<Control> {
  if (message.kind === "user") {
    const title = control.title ?? titleFrom(message.content, message.attachments[0]?.name);
    return { ...freshTurn(control), title, on_budget: isAutonomous(control) };
  }
  // News may restart a turn that an error ended, but not one that the user or a guard ended.
  return control.halted === "error" ? { halted: null } : {};
}

function titleFrom(content: string, filename = ""): string {
  const line = (content.trim() || filename).slice(0, 1000).replace(/[\s\p{Cc}]+/gu, " ");
  const letters = [...line];
  if (letters.length <= TITLE_CHARS) return line;
  const start = letters.slice(0, TITLE_CHARS).join("");
  // A longer run without a space is an address, or a script that has none, and may be all that the line says.
  return `${start.replace(/ \S{0,20}$/, "")}…`;
}

/** The user has spoken, so the guards start again. */
const freshTurn = (control: Control): Partial<Control> => ({
  halted: null,
  nudged: false,
  rounds: control.lineage ? control.rounds : 0,
  repeats: noRepeats(),
});

/** The user may now raise the model's window, so the one that was learned is dropped. */
const brokenOff = ({ context }: Control): Partial<Control> => ({
  reply_due: false,
  attempt: null,
  retry: null,
  approval: null,
  crashes: 0,
  context: { ...context, full: false, learned_limit: null, compactions: 0, summarising: false },
});

function replied(control: Control, { parts, context_tokens }: EventOf<"reply_received">): Partial<Control> {
  const open_calls = parts.flatMap((part) =>
    part.type === "tool_call" ? [{ id: part.id, name: part.name, arguments: part.arguments }] : [],
  );
  return {
    open_calls,
    reply_due: open_calls.length > 0,
    attempt: null,
    retry: null,
    crashes: 0,
    rounds: control.rounds + 1,
    results_chars: 0,
    nudged: false,
    repeats: { ...control.repeats, recent: [[], ...control.repeats.recent].slice(0, RECENT_ROUNDS) },
    context: { ...control.context, tokens: context_tokens, compactions: 0, summarising: false },
  };
}

const changeCall = (control: Control, id: string, change: Partial<OpenCall>): Partial<Control> => ({
  open_calls: control.open_calls.map((call) => (call.id === id ? { ...call, ...change } : call)),
});

function countRepeat({ repeats, reminders }: Control, fingerprint: string): Partial<Control> {
  const [round = [], ...earlier] = repeats.recent;
  const recent = [[...round, fingerprint].slice(-CALLS_NOTED_PER_ROUND), ...earlier];
  const calls = recent.flat();
  if (repeats.warned === fingerprint) {
    return { repeats: { ...repeats, recent, ignored: !reminders.includes("repeating") } };
  }
  const count = calls.filter((seen) => seen === fingerprint).length;
  if (count < REPEATS_BEFORE_WARNING || reminders.includes("repeating")) {
    // A warning lapses once the model has moved on.
    return { repeats: { ...repeats, recent, warned: calls.find((seen) => seen === repeats.warned) ?? null } };
  }
  return { repeats: { ...repeats, recent, warned: fingerprint }, reminders: [...reminders, "repeating"] };
}

/** A change that undoes one that the model hasn't heard of yet is no news, and neither is one that it made. */
function remindOfMode(reminders: Reminder[], { enabled, by }: EventOf<"auto_changed">): Reminder[] {
  const others = reminders.filter((reminder) => reminder !== "auto_on" && reminder !== "auto_off");
  if (by === "model" || others.length < reminders.length) return others;
  return [...others, enabled ? "auto_on" : "auto_off"];
}
