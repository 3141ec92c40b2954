import type { Account, Charge } from "../../models/index.ts";
import type { Tx } from "../../storage/store.ts";
import { type CachedResult, type CacheTable, cacheInserter } from "./cache.ts";

/** How long a part-filled batch waits for more. It only groups writes, so it is not on the platform's clock. */
const LINGER_MS = 50;
/** Keeps a transaction short. */
const BATCH_RESULTS = 200;

/** What one step's calls cost, and its row for the cache unless it failed. */
export interface FinishedStep {
  table: CacheTable;
  row: CachedResult | undefined;
  charges: Charge[];
  /** Called once this is committed, or can't be. */
  unlock(): void;
}

/** Commits the caller's record of `results` and `storeSteps` in one transaction. Either may have nothing to store. */
export type Save<Result> = (results: Result[], storeSteps: (tx: Tx) => Promise<void>) => Promise<void>;

interface WriterOptions<Result> {
  save: Save<Result>;
  account: Account;
  concurrency: number;
  onFailure(error: unknown): void;
}

export type Writer<Result> = ReturnType<typeof createWriter<Result>>;

/** Commits results in batches, each with its cache rows and its spend, so that the three can't disagree. */
export function createWriter<Result>({ save, account, concurrency, onFailure }: WriterOptions<Result>) {
  const inserters = { outputs: cacheInserter("outputs"), scores: cacheInserter("scores") };
  let steps: FinishedStep[] = [];
  let results: Result[] = [];
  let uncommittedCalls = 0;
  let committing: Promise<void> | undefined;
  let linger: NodeJS.Timeout | undefined;
  let failure: { error: unknown } | undefined;

  async function commitBatch(): Promise<void> {
    const batch = { steps, results };
    [steps, results] = [[], []];
    clearTimeout(linger);
    linger = undefined;
    const charges = batch.steps.flatMap((step) => step.charges);
    async function storeSteps(tx: Tx): Promise<void> {
      for (const table of ["outputs", "scores"] as const) {
        await inserters[table](
          tx,
          batch.steps.flatMap((step) => (step.table === table && step.row) || []),
        );
      }
      if (charges.length > 0) await account.settle(tx, charges);
    }
    try {
      if (!failure) await save(batch.results, storeSteps);
      uncommittedCalls -= charges.length;
    } catch (error) {
      failure = { error };
      onFailure(error);
    }
    for (const step of batch.steps) step.unlock();
  }

  /** Commits what is waiting, or joins the commit under way. */
  function flush(): Promise<void> {
    committing ??= commitBatch().then(() => {
      committing = undefined;
      if (!isEmpty()) flushSoon();
    });
    return committing;
  }

  function flushSoon(): void {
    linger ??= setTimeout(() => {
      linger = undefined;
      void flush();
    }, LINGER_MS);
  }

  const isEmpty = (): boolean => steps.length === 0 && results.length === 0;

  return {
    addStep(step: FinishedStep): void {
      steps.push(step);
      uncommittedCalls += step.charges.length;
      flushSoon();
    },

    async addResult(result: Result): Promise<void> {
      results.push(result);
      flushSoon();
      while (results.length >= BATCH_RESULTS) await flush();
    },

    /** Waits until fewer calls are uncommitted than may be in flight, so a crash loses under twice the concurrency. */
    async catchUp(): Promise<void> {
      while (uncommittedCalls >= concurrency && !failure) await flush();
      if (failure) throw failure.error;
    },

    /** Commits all that is left, and throws if any commit has failed. */
    async close(): Promise<void> {
      while (committing || !isEmpty()) await flush();
      if (failure) throw failure.error;
    },
  };
}
