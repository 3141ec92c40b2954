import type { Settings } from "../models/settings.ts";
import type { Wait } from "./calls.ts";
import { activeMs, type Control, isWorking, type OpenCall, statusOf } from "./control.ts";
import type { Failure } from "./events.ts";
import { isSpoken } from "./messages.ts";

const MOST_CRASHES = 3;
export const MOST_COMPACTIONS = 2;
export const STILL_TOO_LONG =
  "The conversation doesn't fit the model's context window, even after summarising it twice. " +
  "Retry with a model that has a larger one, or send a shorter message.";

export type Action =
  | { type: "rest" }
  | { type: "sleep"; until: number }
  | { type: "run_call"; call: OpenCall }
  | { type: "check_wait"; call: OpenCall; wait: Wait }
  | { type: "deliver" }
  | { type: "compact" }
  | { type: "call_model" }
  | { type: "give_up"; failure: Failure | "time_limit"; message: string }
  | { type: "report" };

export type Limits = Pick<Settings, "max_rounds" | "subagent_max_rounds" | "subagent_max_minutes">;

/** How much longer a sub-agent may work. The assistant itself has no such limit. */
export const timeLeft = (control: Control, limits: Limits, now: number): number =>
  control.lineage ? limits.subagent_max_minutes * 60_000 - activeMs(control, now) : Number.POSITIVE_INFINITY;

/** What is due. The engine asks after every step, and after a crash, and does nothing else. */
export function nextAction(control: Control, limits: Limits, now: number): Action {
  if (!isWorking(statusOf(control)) || control.out_of_budget) return { type: "rest" };
  if (control.crashes > MOST_CRASHES) {
    return giveUp("error", `Whetstone stopped ${control.crashes} times during this step, so it was not tried again.`);
  }
  if (!control.reply_due && control.inbox.length === 0) return { type: "report" };

  const left = timeLeft(control, limits, now);
  if (left <= 0) return giveUp("time_limit", `It reached the limit of ${limits.subagent_max_minutes} active minutes.`);

  // Providers reject a user message between a tool call and its result.
  const [call] = control.open_calls;
  if (call) return call.wait ? { type: "check_wait", call, wait: call.wait } : { type: "run_call", call };

  if (control.retry && control.retry.at > now) return { type: "sleep", until: Math.min(control.retry.at, now + left) };
  const guard = guardAgainstRunaway(control, limits);
  if (guard) return guard;
  if (control.inbox.length > 0 || control.reminders.length > 0) return { type: "deliver" };
  if (!control.context.full) return { type: "call_model" };
  if (control.context.compactions < MOST_COMPACTIONS) return { type: "compact" };
  return giveUp("error", STILL_TOO_LONG);
}

function guardAgainstRunaway(control: Control, limits: Limits): Action | null {
  const most = control.lineage ? limits.subagent_max_rounds : limits.max_rounds;
  if (control.rounds >= most) return giveUp("round_limit", `It reached the limit of ${most} rounds.`);
  if (control.repeats.ignored && !control.inbox.some(isSpoken)) {
    return giveUp("loop", "It kept making the same call and getting the same result, even after being told.");
  }
  return null;
}

const giveUp = (failure: Failure | "time_limit", message: string): Action => ({ type: "give_up", failure, message });
