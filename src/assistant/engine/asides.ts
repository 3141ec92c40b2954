import { type Control, isAutonomous } from "../../core/conversation/control.ts";
import type { Entry } from "../../core/conversation/state.ts";

/** The index of the latest reply that the model finished, or of a later Stop. */
const lastTurnAt = (entries: Entry[]): number =>
  entries.findLastIndex((entry) => (entry.kind === "reply" && entry.finish !== "cut") || entry.kind === "stopped");

const answersAside = (entries: Entry[]): boolean =>
  entries.slice(lastTurnAt(entries) + 1).some((entry) => entry.kind === "message" && entry.aside);

/**
 * For a reply with no tool call. Models often answer a message in mid-task and forget the task, although they are told
 * to carry on. A sub-agent that has yet to call a tool has no work under way: its reply answers its briefing too.
 */
export function mayHaveLeftWork(control: Control, entries: Entry[]): boolean {
  const hasBegun = !control.lineage || entries.some((entry) => entry.kind === "reply" && entry.calls.length > 0);
  return isAutonomous(control) && hasBegun && answersAside(entries);
}

/** Whether all that the model has been told since it answered an aside is to go back to work. */
export function followsBackToWork(entries: Entry[]): boolean {
  const at = lastTurnAt(entries);
  const reply = entries[at];
  if (reply?.kind !== "reply" || reply.calls.length > 0 || !answersAside(entries.slice(0, at))) return false;
  return !entries.slice(at).some(({ kind }) => kind === "message");
}
