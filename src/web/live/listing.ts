import { useEffect } from "react";
import { createStore, useStore } from "../ui/store.ts";

const RETRY_MS = 3000;

/** How many streams have opened. Each misses nothing from its start, so a listing is read once after each. */
export const streamsOpened = createStore(0);

/** Keeps a listing current: runs `load` after each new stream, and again for as long as it fails. */
export function useListing(load: (signal: AbortSignal) => Promise<void>): void {
  const opened = useStore(streamsOpened);
  useEffect(() => {
    const left = new AbortController();
    const attempt = (): void => {
      if (!left.signal.aborted) load(left.signal).catch(() => setTimeout(attempt, RETRY_MS));
    };
    attempt();
    return () => left.abort();
  }, [load, opened]);
}
