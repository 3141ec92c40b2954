import { readEvents } from "../../core/client.ts";
import type { TabMessage } from "../../core/conversation/stream.ts";
import { api } from "../api/client.ts";
import { createStore } from "../ui/store.ts";
import { attention } from "./attention.ts";

const HEADERS_TIMEOUT_MS = 15_000;
/** The server sends a keepalive every 10 seconds. */
const SILENCE_TIMEOUT_MS = 25_000;
const RETRY_MS = [250, 1000, 2000, 3000];
/** A tab that holds no stream opens one for a moment now and then, so that its title and its page still move. */
const GLANCE_MS = 500;
const BETWEEN_GLANCES_MS = { front: 0, crowded: 2000, hidden: 10_000 };

export type Connection = "connecting" | "live" | "reconnecting";
export const connection = createStore<Connection>("connecting");

interface Reader {
  /** The conversations to follow in detail, each from the last event that the tab has. */
  watch(): string[];
  receive(message: TabMessage): void;
}

let current = new AbortController();

/** Ends the stream, or the wait for the next, and opens a new one at once. */
export const reconnect = (): void => current.abort();

/** Keeps the tab's one event stream open until `signal` aborts. */
export async function keepStream(reader: Reader, signal: AbortSignal): Promise<void> {
  const unsubscribe = attention.subscribe(reconnect);
  let failures = 0;
  while (!signal.aborted) {
    current = new AbortController();
    const superseded = AbortSignal.any([signal, current.signal]);
    try {
      await follow(reader, superseded);
      await pause(BETWEEN_GLANCES_MS[attention.get()], superseded);
    } catch (error) {
      if (superseded.aborted) continue;
      console.warn("The event stream failed", error);
      failures = connection.get() === "live" ? 0 : Math.min(failures + 1, RETRY_MS.length - 1);
      connection.set("reconnecting");
      await pause(Math.max(RETRY_MS[failures] ?? 0, BETWEEN_GLANCES_MS[attention.get()]), superseded);
    }
  }
  unsubscribe();
}

/** Reads one stream. It returns only after a glance; any other end is a failure. */
async function follow({ watch, receive }: Reader, superseded: AbortSignal): Promise<void> {
  const watchdog = new AbortController();
  const glance = new AbortController();
  const expectWithin = (ms: number) =>
    setTimeout(() => watchdog.abort(new Error(`The server was silent for ${ms / 1000} seconds`)), ms);
  let timer = expectWithin(HEADERS_TIMEOUT_MS);
  try {
    const signal = AbortSignal.any([superseded, watchdog.signal, glance.signal]);
    const response = await api.open("watch_workbench", { watch: watch() }, { signal });
    if (attention.get() !== "front") setTimeout(() => glance.abort(), GLANCE_MS);
    for await (const message of readEvents(response)) {
      clearTimeout(timer);
      timer = expectWithin(SILENCE_TIMEOUT_MS);
      // The server that sends these also served this script, so their shapes agree.
      if (message.event !== "keepalive") receive(message as TabMessage);
      if (message.event === "ready") connection.set("live");
    }
    throw new Error("The server ended the stream");
  } catch (error) {
    if (!glance.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    signal.addEventListener("abort", () => resolve());
    setTimeout(resolve, ms);
  });
}
