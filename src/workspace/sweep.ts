import { setImmediate } from "node:timers/promises";
import type { DeleteResult } from "kysely";
import pLimit from "p-limit";
import type { Platform } from "../platform/platform.ts";
import type { Tx } from "../storage/store.ts";
import { eraseJobErrors, eraseResults } from "./erase-results.ts";
import { itemsOfBatch } from "./items/write.ts";

/** Whatever is being staged is touched with every page, so this long a silence means that its process died. */
const ABANDONED_AFTER_MS = 30 * 60_000;
const ITEMS_PER_DELETE = 250;
const TRACES_PER_DELETE = 50;
const CHUNKS_PER_DELETE = 8;

export interface Sweeper {
  /** Resolves when all that was hidden before the call is gone. */
  sweep(): Promise<void>;
  /** The same, in the background. */
  hurry(): void;
}

/** Removes what is deleted, discarded or abandoned, in transactions short enough not to hold up others. */
export function createSweeper({ store, clock, log, onClose }: Platform): Sweeper {
  const { db } = store;
  let closed = false;
  const oneAtATime = pLimit(1);

  async function drain(deleteSome: (tx: Tx) => Promise<DeleteResult>): Promise<void> {
    while (!closed && (await store.write(deleteSome)).numDeletedRows > 0n) await setImmediate();
  }

  async function discarded(table: "item_batches" | "uploads"): Promise<string[]> {
    const longAgo = clock.now() - ABANDONED_AFTER_MS;
    const abandoned = db.selectFrom(table).select("id").where("state", "=", "staged").where("touched_at", "<", longAgo);
    if (await abandoned.executeTakeFirst()) {
      await store.write((tx) =>
        tx
          .updateTable(table)
          .set({ state: "discarded" })
          .where("state", "=", "staged")
          .where("touched_at", "<", longAgo)
          .execute(),
      );
    }
    const rows = await db.selectFrom(table).select("id").where("state", "=", "discarded").execute();
    return rows.map(({ id }) => id);
  }

  async function sweepBatch(id: string): Promise<void> {
    const batch = await db.selectFrom("item_batches").selectAll().where("id", "=", id).executeTakeFirst();
    if (!batch) return;
    await drain((tx) =>
      tx.deleteFrom("items").where("id", "in", itemsOfBatch(tx, batch).limit(ITEMS_PER_DELETE)).executeTakeFirst(),
    );
    if (!closed) await store.write((tx) => tx.deleteFrom("item_batches").where("id", "=", id).execute());
  }

  async function sweepUpload(id: string): Promise<void> {
    const some = db.selectFrom("upload_chunks").select("number").where("upload_id", "=", id).limit(CHUNKS_PER_DELETE);
    await drain((tx) =>
      tx.deleteFrom("upload_chunks").where("upload_id", "=", id).where("number", "in", some).executeTakeFirst(),
    );
    if (!closed) await store.write((tx) => tx.deleteFrom("uploads").where("id", "=", id).execute());
  }

  function sweepTraces(projectId: string): Promise<void> {
    const some = db.selectFrom("traces").select("number").where("project_id", "=", projectId).limit(TRACES_PER_DELETE);
    return drain((tx) => tx.deleteFrom("traces").where("number", "in", some).executeTakeFirst());
  }

  async function sweepTasks(ids: string[]): Promise<void> {
    if (!closed) await eraseResults(store, ids, drain);
    for (const id of ids) {
      if (closed) return;
      await store.write(async (tx) => {
        await eraseJobErrors(tx, id);
        await discardFilesOf(tx, id);
        await tx.deleteFrom("datasets").where("task_id", "=", id).execute();
        await tx.deleteFrom("tasks").where("id", "=", id).execute();
      });
    }
  }

  async function sweepAll(): Promise<void> {
    if (closed) return;
    // Read first: a project deleted later may have tasks whose items this sweep doesn't reach.
    const projects = await db.selectFrom("projects").select("id").where("deleted", "=", 1).execute();
    const tasks = await db.selectFrom("tasks").select("id").where("deleted", "=", 1).execute();
    const [batches, uploads] = [await discarded("item_batches"), await discarded("uploads")];
    if (projects.length + tasks.length + batches.length + uploads.length === 0) return;
    await store.space.withReserve(async () => {
      for (const id of batches) await sweepBatch(id);
      if (tasks.length > 0) await sweepTasks(tasks.map(({ id }) => id));
      // Read again, since the files of those tasks have joined them.
      for (const id of await discarded("uploads")) await sweepUpload(id);
      for (const { id } of projects) await sweepTraces(id);
      if (closed) return;
      for (const { id } of projects)
        await store.write((tx) => tx.deleteFrom("projects").where("id", "=", id).execute());
      await store.space.reclaim({ erase: false });
    });
  }

  // What a failed sweep leaves is hidden, and the next one takes it.
  const sweep = (): Promise<void> =>
    oneAtATime(sweepAll).catch((error: unknown) => log.warn({ err: error }, "A clean-up failed"));

  onClose(() => {
    closed = true;
    return sweep();
  });
  return { sweep, hurry: () => void sweep() };
}

/** Discards the uploads that were imported into this task and into no other. */
async function discardFilesOf(tx: Tx, taskId: string): Promise<void> {
  const files = tx.selectFrom("imports").select("sha256").where("sha256", "is not", null);
  await tx
    .updateTable("uploads")
    .set({ state: "discarded" })
    .where("state", "=", "published")
    .where("sha256", "in", files.where("task_id", "=", taskId))
    .where("sha256", "not in", files.where("task_id", "<>", taskId))
    .execute();
}
