import { setMaxListeners } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Logger } from "pino";
import type { Clock } from "../core/clock.ts";
import type { Consumer, Queue, WorkKind } from "./queue.ts";

const RETRY_MS = 2000;

/** The queue of a process that owns its database. It lives in memory, and `recover` refills it. */
export function createLocalQueue(clock: Clock, log: Logger): Queue {
  const consumers = new Map<WorkKind, Consumer>();
  const running = new Map<string, Promise<void>>();
  const wanted = new Set<string>();
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  async function drain(key: string, kind: WorkKind, id: string): Promise<void> {
    do {
      await nextTurn();
      wanted.delete(key);
      try {
        if (!closing.signal.aborted) await consumers.get(kind)?.handle(id, closing.signal);
      } catch (error) {
        if (closing.signal.aborted) break;
        log.error({ err: error, kind, id }, "Background work failed and will be tried again");
        enqueue(kind, id, { delayMs: RETRY_MS });
      }
    } while (wanted.has(key));
    running.delete(key);
  }

  const enqueue: Queue["enqueue"] = (kind, id, { delayMs = 0 } = {}) => {
    if (closing.signal.aborted) return;
    if (delayMs > 0) {
      clock.sleep(delayMs, closing.signal).then(
        () => enqueue(kind, id),
        () => {},
      );
      return;
    }
    const key = `${kind}/${id}`;
    wanted.add(key);
    if (!running.has(key)) running.set(key, drain(key, kind, id));
  };

  return {
    shared: false,
    consume: (kind, consumer) => void consumers.set(kind, consumer),
    enqueue,
    async recover() {
      for (const [kind, consumer] of consumers) {
        for (const id of await consumer.due()) enqueue(kind, id);
      }
    },
    async close() {
      closing.abort();
      await Promise.all(running.values());
    },
  };
}
