import type { Logger } from "pino";
import type { Clock } from "../core/clock.ts";
import type { Bus } from "../queue/bus.ts";
import type { Queue, Slots } from "../queue/queue.ts";
import type { Store } from "../storage/store.ts";

/** All that features know of where they run. One machine and several differ only in what stands behind it. */
export interface Platform {
  store: Store;
  queue: Queue;
  bus: Bus;
  slots: Slots;
  clock: Clock;
  log: Logger;
  /** Read instead of `process.env`. */
  env: Record<string, string | undefined>;
  /** This machine's data folder. Whatever another machine may need goes in the database. */
  dataDir: string;
  /** Runs `cleanup` at shutdown, after the queue has stopped and before the database closes. */
  onClose(cleanup: () => void | Promise<void>): void;
  close(): Promise<void>;
}
