import { setImmediate } from "node:timers/promises";
import { chunksOf } from "../../core/chunks.ts";
import type { Platform } from "../../platform/platform.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import { afterCommit, type Tx } from "../../storage/store.ts";
import type { Sweeper } from "../sweep.ts";
import { type BatchOptions, type NewItem, openBatch, type Published } from "./batch.ts";

export interface StagedBatch {
  /** Stores items unseen, in short transactions of its own, and returns their ids. Await it before the next call. */
  add(items: NewItem[]): Promise<string[]>;
  /** Shows them all at once, however many they are. */
  publish(tx: Tx): Promise<Published>;
  /** Does nothing once the batch is published, so call it in a `finally`. */
  discard(): Promise<void>;
}

export async function stage({ store, clock }: Platform, sweeper: Sweeper, options: BatchOptions): Promise<StagedBatch> {
  const batch = await store.write((tx) => openBatch(tx, clock, options));
  sweeper.hurry();
  return {
    async add(items) {
      const ids: string[] = [];
      for await (const chunk of yieldBetween(chunksOf(items))) {
        const write = await batch.prepare(store.db, chunk);
        await setImmediate();
        const stored = await store.write(write);
        ids.push(...stored.map(({ id }) => id));
      }
      return ids;
    },

    async publish(tx) {
      const published = await batch.publish(tx);
      if (published.added === 0) afterCommit(tx, sweeper.hurry);
      return published;
    },

    async discard() {
      // It uses the reserve, since a batch that has filled the disk must be able to go.
      await store.space.withReserve(() =>
        store.write((tx) =>
          tx
            .updateTable("item_batches")
            .set({ state: "discarded" })
            .where("id", "=", batch.id)
            .where("state", "=", "staged")
            .execute(),
        ),
      );
      sweeper.hurry();
    },
  };
}
