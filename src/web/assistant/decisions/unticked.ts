import type { Approval } from "../../../core/conversation/events.ts";
import { createStore, useStore } from "../../ui/store.ts";

/** The ids of the calls that the user has unticked, by batch. Both Approve and the auto mode switch obey them. */
const unticked = createStore<Record<string, string[]>>({});

export const useUnticked = (approval: Approval | null): string[] => useStore(unticked)[approval?.batch_id ?? ""] ?? [];

export function tick({ batch_id }: Approval, callId: string, ticked: boolean): void {
  const others = (unticked.get()[batch_id] ?? []).filter((id) => id !== callId);
  unticked.set({ ...unticked.get(), [batch_id]: ticked ? others : [...others, callId] });
}
