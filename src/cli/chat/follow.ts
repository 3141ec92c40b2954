import { setTimeout as delay } from "node:timers/promises";
import { ApiError, type Client, readEvents } from "../../core/client.ts";
import { applyDelta, applyEvent, type ConversationState, initialState } from "../../core/conversation/state.ts";
import type { ConversationMessage } from "../../core/conversation/stream.ts";

const RETRY_MS = 500;
/** Long enough for a server to restart. */
const MOST_RETRIES = 30;

export interface LiveConversation {
  readonly state: ConversationState;
  /** Waits for news or for `wake`, unless there has been some since the last wait. Throws if the stream is lost. */
  changed(): Promise<void>;
  wake(): void;
  /** Waits until the state holds all that has happened so far. */
  catchUp(): Promise<void>;
  close(): void;
}

/** Folds a conversation's stream into its state, and resumes the stream where it breaks. */
export function follow(client: Client, id: string): LiveConversation {
  const state = initialState();
  const closed = new AbortController();
  const { signal } = closed;
  let hasNews = false;
  let notify = (): void => {};

  function wake(): void {
    hasNews = true;
    notify();
  }

  async function read(): Promise<never> {
    for (let failures = 0; ; await delay(RETRY_MS, undefined, { signal })) {
      try {
        const headers = { "last-event-id": String(state.seq) };
        for await (const received of readEvents(await client.open("watch_conversation", { id }, { signal, headers }))) {
          // The server is this same program, so the shapes agree.
          const message = received as ConversationMessage;
          if (message.event === "event") applyEvent(state, message.data);
          if (message.event === "delta") applyDelta(state, message.data);
          failures = 0;
          wake();
        }
      } catch (error) {
        if ((error instanceof ApiError && error.status < 500) || ++failures > MOST_RETRIES) throw error;
      }
    }
  }
  read().catch((error: unknown) => {
    closed.abort(error);
    wake();
  });

  async function news(): Promise<void> {
    signal.throwIfAborted();
    await new Promise<void>((resolve) => {
      notify = resolve;
    });
  }

  return {
    state,
    wake,
    async changed() {
      if (!hasNews) await news();
      hasNews = false;
    },
    async catchUp() {
      const { seq } = await client.call("get_conversation", { id });
      while (state.seq < seq) await news();
    },
    close: () => closed.abort(),
  };
}
