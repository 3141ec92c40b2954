import { setMaxListeners } from "node:events";
import type { Logger } from "pino";
import type { Clock } from "../core/clock.ts";
import { StorageError } from "../core/errors.ts";
import { createDelays } from "./delays.ts";
import type { Consumer, Queue, WorkKind } from "./queue.ts";
import { createWarn } from "./warnings.ts";

const RETRY_MS = 2000;
/** How soon a shared queue notices work whose enqueue, or whose timer, died with its process. */
const SWEEP_MS = 10_000;

/**
 * Carries ids to `run`, in whichever process, and one run of an id at a time. It calls `onStalled` when it finds that a
 * run's process has died.
 */
export type Transport = (
  run: (kind: WorkKind, id: string) => Promise<void>,
  onStalled: () => void,
) => {
  shared: boolean;
  /** The ids that are running, in any process. */
  runningIds(kind: WorkKind): Promise<string[]>;
  send(kind: WorkKind, id: string): void;
  /** Begins taking work, if it hasn't. */
  start(): void;
  /** Stops taking work at once, and resolves when the runs have ended. */
  close(): Promise<void>;
};

export function createQueue(connect: Transport, clock: Clock, log: Logger): Queue {
  const consumers = new Map<WorkKind, Consumer>();
  const closing = new AbortController();
  const { signal } = closing;
  setMaxListeners(0, signal);
  const delay = createDelays(clock, signal);
  const warn = createWarn(log);
  let recovered = false;
  let sweeper: NodeJS.Timeout | undefined;

  const transport = connect(run, sweep);

  async function run(kind: WorkKind, id: string): Promise<void> {
    try {
      if (!signal.aborted) await consumers.get(kind)?.handle(id, signal);
    } catch (error) {
      if (error instanceof StorageError) warn("Background work is waiting for the database", error);
      else if (!signal.aborted) log.error({ err: error, kind, id }, "Background work failed and will be tried again");
      enqueue(kind, id, { delayMs: RETRY_MS });
    }
    // Cut short by a shutdown, so another process takes over.
    if (signal.aborted && transport.shared) transport.send(kind, id);
  }

  const enqueue: Queue["enqueue"] = (kind, id, { delayMs = 0 } = {}) => {
    if (delayMs > 0) return delay(`${kind}/${id}`, delayMs, () => enqueue(kind, id));
    if (!signal.aborted) transport.start();
    if (!signal.aborted || transport.shared) transport.send(kind, id);
  };

  async function enqueueDue(): Promise<void> {
    for (const [kind, consumer] of consumers) {
      for (const id of await consumer.due()) enqueue(kind, id);
    }
  }

  async function releaseAbandoned(): Promise<void> {
    for (const [kind, consumer] of consumers) await consumer.releaseAbandoned?.(() => transport.runningIds(kind));
  }

  function sweep(): void {
    if (signal.aborted) return;
    Promise.all([releaseAbandoned(), enqueueDue()]).catch((error) => warn("Could not look for due work", error));
  }

  return {
    shared: transport.shared,
    consume: (kind, consumer) => void consumers.set(kind, consumer),
    enqueue,
    hasRecovered: () => recovered,
    async recover() {
      recovered = true;
      transport.start();
      await enqueueDue();
      if (transport.shared) sweeper ??= setInterval(sweep, SWEEP_MS);
    },
    async close() {
      clearInterval(sweeper);
      const closed = transport.close();
      closing.abort();
      await closed;
    },
  };
}
