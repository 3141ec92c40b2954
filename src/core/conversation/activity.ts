import type { Wait } from "./calls.ts";
import { isWorking, statusOf } from "./control.ts";
import type { Retry } from "./events.ts";
import type { ConversationState } from "./state.ts";

export type Activity =
  | { kind: "thinking" | "answering" | "summarising" | "running_tools" | "out_of_budget" }
  | { kind: "retrying"; retry: Retry }
  | { kind: "waiting"; wait: Wait };

/** What a working conversation is doing, for its activity line; null when it rests or needs the user. */
export function activityOf(state: ConversationState): Activity | null {
  if (!isWorking(statusOf(state))) return null;
  const [call] = state.open_calls;
  if (state.out_of_budget) return { kind: "out_of_budget" };
  if (call) return call.wait ? { kind: "waiting", wait: call.wait } : { kind: "running_tools" };
  if (state.draft) return { kind: state.draft.text ? "answering" : "thinking" };
  // It outlasts the summary itself, so that a quick one is still seen.
  if (state.context.summarising) return { kind: "summarising" };
  return state.retry ? { kind: "retrying", retry: state.retry } : { kind: "thinking" };
}
