/** What the queue hands out. */
export type WorkKind = "conversation" | "job-slice";

export interface Consumer {
  /**
   * Does whatever the database says is due for `id`, which may be nothing. It first raises the row's epoch, since a
   * frozen process may still believe that it holds the work. If it throws, it is run again after a pause.
   * `signal` aborts when the process shuts down: return promptly, and leave the work due.
   */
  handle(id: string, signal: AbortSignal): Promise<void>;
  /** The ids with work due, including those that wait for a deadline. This is how work survives a crash. */
  due(): Promise<string[]>;
  /**
   * Frees what dead processes left behind, even while no process has room to run their work. `runningIds` gives the
   * ids that the queue believes to be running somewhere now.
   */
  releaseAbandoned?(runningIds: () => Promise<string[]>): Promise<void>;
}

/** The queue holds only ids, and the database holds the truth, so delivering an id twice is harmless. */
export interface Queue {
  /** Whether other processes take work from it too. */
  readonly shared: boolean;
  consume(kind: WorkKind, consumer: Consumer): void;
  /**
   * Call it after the commit that made the work due. An id runs in one place at a time; one that is enqueued while it
   * runs is run once more afterwards. Of several delays only the soonest is kept, so a run sets its next deadline again.
   */
  enqueue(kind: WorkKind, id: string, options?: { delayMs?: number }): void;
  /** Enqueues all that is due. */
  recover(): Promise<void>;
  /** Whether `recover` has been called, so that this process runs all work and not only what it starts. */
  hasRecovered(): boolean;
  /** Aborts the handlers and waits for them. */
  close(): Promise<void>;
}

/** On a shared queue a job is cut into slices that each make this many calls at once, and workers take whole slices. */
export const CALLS_PER_SLICE = 8;

/** A counting semaphore over all processes. */
export interface Slots {
  /** Waits for one of the `limit` slots of `name`, and returns the function that frees it. */
  acquire(name: string, limit: number, signal?: AbortSignal): Promise<() => void>;
}
