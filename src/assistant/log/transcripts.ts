import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { applyEvent, type ConversationState, initialState } from "../../core/conversation/state.ts";
import { notFound } from "../../core/errors.ts";
import type { Platform } from "../../platform/platform.ts";
import { conversationDeleted } from "./news.ts";
import { EVENTS_PER_PAGE, eventsAfter } from "./queries.ts";

const MOST_KEPT = 256;

/** A conversation's whole state, as of now. The caller must not change it. */
export type Transcripts = (id: string) => Promise<ConversationState>;

/** Keeps recently used logs folded, so that a round reads only the events that are new. */
export function createTranscripts({ bus, store }: Platform): Transcripts {
  const folded = new LRUCache<string, ConversationState>({ max: MOST_KEPT });
  bus.subscribe(conversationDeleted, ({ id }) => folded.delete(id));

  return async (id) => {
    const state = folded.get(id) ?? initialState();
    folded.set(id, state);
    while (true) {
      const events = await eventsAfter(store.db, id, state.seq);
      for (const event of events) applyEvent(state, event);
      if (events.length < EVENTS_PER_PAGE) break;
      await setImmediate();
    }
    if (state.seq === 0) throw notFound("conversation", id);
    return state;
  };
}
