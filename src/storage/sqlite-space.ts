import { setImmediate } from "node:timers/promises";
import type { Mutex } from "async-mutex";
import type { Logger } from "pino";
import { openReserveFile } from "./reserve-file.ts";
import type { DiskSpace } from "./store.ts";

/** Rewriting a database blocks the process, so only one that holds this little is rewritten. */
const MOST_REWRITTEN_BYTES = 32 * 2 ** 20;
const PAGES_PER_STEP = 500;
const INCREMENTAL = 2;

interface Writer {
  exec(sql: string): void;
  pragma(name: string): number;
}

/** Gives the space of deleted rows back to the disk, and their text with it. */
export function manageSpace(path: string, writer: Writer, writeLock: Mutex, log: Logger) {
  const reserve = openReserveFile(`${path}-reserve`);
  const pageSize = writer.pragma("page_size");
  const usedBytes = (): number => (writer.pragma("page_count") - writer.pragma("freelist_count")) * pageSize;
  const growReserve = (): void => reserve.growWith(writer.pragma("page_count") * pageSize);

  /** Runs a statement between transactions. A failure, as for lack of room, harms nothing and fails no request. */
  const tidy = (sql: string): Promise<boolean> =>
    writeLock.runExclusive(() => {
      try {
        writer.exec(sql);
        return true;
      } catch (error) {
        log.warn({ err: error }, "The space of deleted rows could not all be freed. The next deletion tries again");
        return false;
      }
    });

  /** The log holds old copies of pages, and the file shrinks only when the log is applied to it. */
  const emptyLog = (): Promise<boolean> => tidy("pragma wal_checkpoint(truncate)");

  async function rewrite(): Promise<void> {
    await tidy(`pragma auto_vacuum = ${INCREMENTAL}; vacuum`);
    await emptyLog();
  }

  const canShrinkInSteps = (): boolean => writer.pragma("auto_vacuum") === INCREMENTAL;

  const space: DiskSpace = {
    withReserve: (work) => reserve.lend(work).finally(() => writeLock.runExclusive(growReserve)),

    async reclaim({ erase }) {
      // Rows that moved between pages can leave copies in pages that are still in use. Only a rewrite removes those.
      if (!canShrinkInSteps() || (erase && usedBytes() <= MOST_REWRITTEN_BYTES)) await rewrite();
      // Other writers free pages all the time, so this stops at what was free at the start.
      for (let left = canShrinkInSteps() ? writer.pragma("freelist_count") : 0; left > 0; left -= PAGES_PER_STEP) {
        if (!(await tidy(`pragma incremental_vacuum(${PAGES_PER_STEP})`))) break;
        await setImmediate();
      }
      await emptyLog();
    },
  };

  return {
    space,
    growReserve,
    /** A file can shrink in steps only after it has been rewritten once. Without room for that, `reclaim` tries again. */
    enableShrinking: async (): Promise<void> => (canShrinkInSteps() ? undefined : rewrite()),
  };
}
