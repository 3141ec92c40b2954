import { randomBytes } from "node:crypto";
import { appendFileSync, statfsSync, statSync, truncateSync } from "node:fs";
import { dirname } from "node:path";

const MIB = 2 ** 20;
/** The log of the largest transaction that a deletion makes fits in this several times over. */
const MOST_BYTES = 32 * MIB;
/** Enough for the small files that a server writes as it starts. */
const START_BYTES = MIB / 4;

export type ReserveFile = ReturnType<typeof openReserveFile>;

/**
 * Disk space that is held back in a file, because deleting has to write before it frees anything. On a full disk the
 * file gives up a little to let the server start, and all of itself to let a deletion through.
 */
export function openReserveFile(path: string) {
  let size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  let borrowers = 0;

  function freeBytes(): number {
    const { bavail, bsize } = statfsSync(dirname(path));
    return bavail * bsize;
  }

  function shrinkIfFull(bytes: number): void {
    if (size === 0 || freeBytes() >= bytes) return;
    size = Math.max(0, size - bytes);
    truncateSync(path, size);
  }

  shrinkIfFull(START_BYTES);

  return {
    /** Grows with the database, as far as there is room. */
    growWith(databaseBytes: number): void {
      const wanted = Math.min(MOST_BYTES, Math.ceil(databaseBytes / MIB) * MIB);
      if (borrowers > 0 || size >= wanted) return;
      try {
        const bytes = Math.min(wanted - size, freeBytes() - START_BYTES);
        if (bytes <= 0) return;
        // Zeros would take no space on a file system that compresses.
        appendFileSync(path, randomBytes(bytes), { mode: 0o600 });
        size += bytes;
      } catch {
        // The commit that led here has succeeded, and the next one tries again.
      }
    },

    async lend<T>(work: () => Promise<T>): Promise<T> {
      shrinkIfFull(MOST_BYTES);
      borrowers++;
      return work().finally(() => borrowers--);
    },
  };
}
