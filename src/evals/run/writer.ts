import type { JobError } from "../../core/jobs/job.ts";
import type { Slice } from "../../jobs/index.ts";
import type { Charge } from "../../models/index.ts";
import type { Tx } from "../../storage/store.ts";
import { type PaidRow, paidInserter } from "./paid.ts";

/** How long a part-filled group waits for more. It only batches writes, so it is not on the platform's clock. */
const LINGER_MS = 50;
/** Keeps a transaction short. */
const GROUP_ROWS = 200;

/** What some model calls bought. It has no row if they came to nothing. */
export interface Purchase {
  charges: Charge[];
  outputs?: PaidRow<"outputs">;
  scores?: PaidRow<"scores">;
  /** Called once it is committed, or can't be. */
  release(): void;
}

/** How a unit of work ended. */
export interface Ending<Cell> {
  unit: string;
  /** Absent if the stored cell is already right. */
  cell?: Cell;
  error?: JobError;
  /** By how much this changes the count of units that are done. */
  gain: number;
}

export interface WriterOptions<Cell> {
  /** How many of the slice's units were done before it started. */
  done: number;
  storeCells(tx: Tx, cells: Cell[]): Promise<void>;
  onFailure(error: unknown): void;
}

/** Commits results in groups, each with its spend and its progress, so that no two of the three can disagree. */
export function createWriter<Cell>(slice: Slice, { done, storeCells, onFailure }: WriterOptions<Cell>) {
  const insertOutputs = paidInserter("outputs");
  const insertScores = paidInserter("scores");
  let purchases: Purchase[] = [];
  let endings: Ending<Cell>[] = [];
  let success = done;
  let uncommittedCalls = 0;
  let committing: Promise<void> | undefined;
  let linger: NodeJS.Timeout | undefined;
  let failure: { error: unknown } | undefined;

  async function commit(bought: Purchase[], ended: Ending<Cell>[]): Promise<void> {
    const outputs = bought.flatMap((purchase) => purchase.outputs ?? []);
    const scores = bought.flatMap((purchase) => purchase.scores ?? []);
    const charges = bought.flatMap((purchase) => purchase.charges);
    const cells = ended.flatMap((ending) => ending.cell ?? []);
    success = ended.reduce((sum, { gain }) => sum + gain, success);
    const failed = ended.flatMap(({ unit, error }) => (error ? { unit, entry: error } : []));
    const mended = ended.flatMap(({ unit, error }) => (error ? [] : unit));
    await slice.commit({ success, failed, mended }, async (tx) => {
      await insertOutputs(tx, outputs);
      await insertScores(tx, scores);
      if (cells.length > 0) await storeCells(tx, cells);
      if (charges.length > 0) await slice.account.settle(tx, charges);
    });
    uncommittedCalls -= charges.length;
  }

  async function commitGroup(): Promise<void> {
    const [bought, ended] = [purchases, endings];
    [purchases, endings] = [[], []];
    clearTimeout(linger);
    linger = undefined;
    try {
      if (!failure) await commit(bought, ended);
    } catch (error) {
      failure = { error };
      onFailure(error);
    }
    for (const purchase of bought) purchase.release();
  }

  /** Commits what is waiting, or joins the commit under way. */
  function flush(): Promise<void> {
    committing ??= commitGroup().then(() => {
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

  const isEmpty = (): boolean => purchases.length === 0 && endings.length === 0;

  return {
    bought(purchase: Purchase): void {
      purchases.push(purchase);
      uncommittedCalls += purchase.charges.length;
      flushSoon();
    },

    async ended(ending: Ending<Cell>): Promise<void> {
      endings.push(ending);
      flushSoon();
      while (endings.length >= GROUP_ROWS) await flush();
    },

    /**
     * Waits until fewer calls are uncommitted than may be in flight. A crash then loses both at worst, which is less
     * than twice the concurrency.
     */
    async roomForCall(): Promise<void> {
      while (uncommittedCalls >= slice.concurrency && !failure) await flush();
      if (failure) throw failure.error;
    },

    /** Commits all that is left, and throws if any commit has failed. */
    async close(): Promise<void> {
      while (committing || !isEmpty()) await flush();
      if (failure) throw failure.error;
    },
  };
}
