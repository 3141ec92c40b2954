import { useEffect } from "react";
import type { Delta } from "../../core/conversation/draft.ts";
import type { ConversationEvent } from "../../core/conversation/events.ts";
import { applyDelta, applyEvent, type ConversationState, initialState } from "../../core/conversation/state.ts";
import { watchFrom } from "../../core/conversation/stream.ts";
import { createStore, useStore } from "../ui/store.ts";
import { batched } from "./batched.ts";
import { reconnect } from "./stream.ts";

/** How many conversations stay in memory and up to date after the user has left them. */
const KEPT = 8;

export interface Transcript {
  state: ConversationState;
  /** The client id of every message that the server has stored, also of those since discarded. */
  received: ReadonlySet<string>;
}

interface Log {
  state: ConversationState;
  received: Set<string>;
  caughtUp: boolean;
  readers: number;
}

/** The least recently opened first. */
const logs = new Map<string, Log>();
const changed = new Set<string>();
const shown = createStore<ReadonlyMap<string, Transcript | "gone">>(new Map());

// The reducer folds in place, and React tells a change by identity.
const publish = batched(() => {
  const next = new Map(shown.get());
  for (const id of changed) {
    const log = logs.get(id);
    if (!log?.caughtUp) continue;
    const last = next.get(id);
    const { state, received } = log;
    const entries = typeof last === "object" && last.state.seq === state.seq ? last.state.entries : [...state.entries];
    next.set(id, { state: { ...state, entries }, received: new Set(received) });
  }
  changed.clear();
  shown.set(next);
});

function change(id: string, apply: (log: Log) => void): void {
  const log = logs.get(id);
  if (!log) return;
  apply(log);
  changed.add(id);
  publish();
}

export const noteEvents = (id: string, events: ConversationEvent[]): void =>
  change(id, ({ state, received }) => {
    for (const event of events) {
      applyEvent(state, event);
      if (event.type === "message_queued" && event.message.kind === "user" && event.message.client_id) {
        received.add(event.message.client_id);
      }
    }
  });

export const noteDelta = (delta: Delta): void => change(delta.conversation_id, ({ state }) => applyDelta(state, delta));

export const noteCaughtUp = (id: string): void =>
  change(id, (log) => {
    log.caughtUp = true;
  });

export function forgetTranscript(id: string): void {
  if (logs.delete(id)) shown.set(new Map(shown.get()).set(id, "gone"));
}

export const watched = (): string[] => [...logs].map(([id, { state }]) => watchFrom(id, state.seq));

function open(ids: string[]): () => void {
  if (ids.some((id) => !logs.has(id))) reconnect();
  const opened = ids.map((id) => {
    const log = logs.get(id) ?? { state: initialState(), received: new Set<string>(), caughtUp: false, readers: 0 };
    log.readers++;
    logs.delete(id);
    logs.set(id, log);
    return log;
  });
  const unread = [...logs].filter(([, log]) => log.readers === 0);
  for (const [id] of unread.slice(0, -KEPT)) logs.delete(id);
  shown.set(new Map([...shown.get()].filter(([id, transcript]) => transcript === "gone" || logs.has(id))));
  return () => {
    for (const log of opened) log.readers--;
  };
}

/** Follows these conversations in detail. One is missing from the answer until its whole log has arrived. */
export function useTranscripts(ids: string[]): ReadonlyMap<string, Transcript | "gone"> {
  const key = ids.join(" ");
  useEffect(() => (key ? open(key.split(" ")) : undefined), [key]);
  return useStore(shown);
}
