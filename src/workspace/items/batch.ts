import type { Clock } from "../../core/clock.ts";
import { conflict, notFound, tooLarge } from "../../core/errors.ts";
import { formatCount } from "../../core/format.ts";
import { newId } from "../../core/ids.ts";
import type { Item } from "../../core/workspace/items.ts";
import type { SplitCounts } from "../../core/workspace/tasks.ts";
import type { Viewer } from "../../operations/caller.ts";
import { seesTest } from "../../operations/seal.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { nextNumber } from "../sequence.ts";
import { bucketOf, copyHash, inputHash, openBucketOf, splitAt } from "../split.ts";
import * as datasets from "./datasets.ts";
import { createPlacements, type Placement, type Placements } from "./placement.ts";
import { addPreferences, type GivenPreference } from "./preferences.ts";
import * as ratings from "./ratings.ts";
import { type Links, relativesOf } from "./read.ts";
import { itemInserter, type StoredItem, tagIndexer, toRow } from "./rows.ts";
import { createTally } from "./tally.ts";

/** The positions that a batch has to itself, and so the most items that it holds. */
export const BATCH_POSITIONS = 2 ** 22;

export interface NewItem
  extends Pick<Item, "input">,
    Partial<Pick<Item, "expected" | "output" | "checks" | "metadata" | "tags" | "group" | "split">>,
    Partial<Pick<Item, "also_accepted" | "synthetic" | "confirmed">> {
  ratings?: ratings.NewRating[];
  preferences?: Array<Omit<GivenPreference, "item">>;
  /** Of the file row that it is made of. The bucket takes the place of the input's own. */
  row?: { hash: string; bucket: number };
  /** The `copyHash` of its input, if that is known already. */
  copy_hash?: string;
  /** Its number among the clusters of the batch's items, where groups make it necessary to find those first. */
  cluster?: number;
  /** Agents could read the trace that it is made of, so it goes outside test whatever its bucket or relatives say. */
  fromOpenTrace?: boolean;
}

export const linksOf = ({ input, copy_hash = copyHash(input), group = null }: NewItem): Links => ({ copy_hash, group });

export interface BatchOptions {
  /** The task needs to exist only by the time that the batch is published. */
  task_id: string;
  /** Names the source. While a batch with this fingerprint has items in the task, another adds nothing. */
  fingerprint?: string;
  /** Whose items they are. It matters only whether they may see test. */
  caller: Viewer;
  /** Set where an agent wrote the items: none goes to test, and nothing about them depends on what test holds. */
  outsideTest?: boolean;
}

export interface Published {
  added: number;
  counts: SplitCounts;
  /** How many there are if near copies count once. */
  distinct: number;
  /** Of those that the caller may see, the items that are a near copy of an earlier one in the batch. */
  repeated: number;
  /** Of those too, the items whose split is not that of an earlier near copy, or of their group. */
  separated: number;
}

export async function findBatch(db: Db, taskId: string, fingerprint: string): Promise<{ id: string } | undefined> {
  return db
    .selectFrom("item_batches")
    .select("id")
    .where("task_id", "=", taskId)
    .where("state", "=", "published")
    .where("fingerprint", "=", fingerprint)
    .executeTakeFirst();
}

/** Starts a batch of items, which nobody sees until it is published. */
export async function openBatch(tx: Tx, clock: Clock, { task_id, fingerprint, caller, outsideTest }: BatchOptions) {
  const id = newId("batch");
  const first_position = (await nextNumber(tx, "item_batches")) * BATCH_POSITIONS;
  await tx
    .insertInto("item_batches")
    .values({ id, task_id, first_position, state: "staged", fingerprint: fingerprint ?? null, touched_at: clock.now() })
    .execute();
  const { proportions, version } = await datasets.state(tx, task_id);
  const tally = createTally();
  const [insertItems, indexTags] = [itemInserter(), tagIndexer()];
  const inBatch = createPlacements();
  const origin = seesTest(caller) ? "person" : outsideTest ? "agent" : "agent_import";
  const report = { added: 0, distinct: 0, repeated: 0, separated: 0 };

  async function placementsInTask(db: Db, items: Links[]): Promise<Placements> {
    const unplaced = items.map((item) => ({
      copy_hash: inBatch.hasCopy(item) ? undefined : item.copy_hash,
      group: inBatch.hasGroup(item) ? null : item.group,
    }));
    const inTask = createPlacements();
    for (const relative of version === 0 ? [] : await relativesOf(db, task_id, unplaced)) {
      if (!outsideTest || relative.split !== "test") inTask.add(relative, relative);
    }
    return inTask;
  }

  function choosePlacement(item: NewItem & Links, hash: string, inTask: Placements): Placement {
    const relatives = [...inTask.of(item), ...inBatch.of(item)].filter(
      ({ split }) => !item.fromOpenTrace || split !== "test",
    );
    const [first] = relatives;
    const bucket =
      first?.bucket ?? (outsideTest ? openBucketOf(hash, proportions) : (item.row?.bucket ?? bucketOf(hash)));
    const dealt = splitAt(bucket, proportions);
    const split =
      item.split ?? first?.split ?? ((outsideTest || item.fromOpenTrace) && dealt === "test" ? "train" : dealt);
    if (!inBatch.hasCopy(item)) report.distinct++;
    if (caller.splits.includes(split)) {
      report.repeated += Number(inBatch.hasCopy(item));
      report.separated += Number(relatives.some((relative) => relative.split !== split));
    }
    inBatch.add(item, { split, bucket });
    return { split, bucket };
  }

  function place(item: NewItem & Links, inTask: Placements): StoredItem {
    const hash = inputHash(item.input);
    const { split, bucket } = choosePlacement(item, hash, inTask);
    const index = report.added++;
    return {
      // Ids that follow each other keep the inserts of a large batch on few pages of every index that holds them.
      id: `item_${id.slice(-9)}${index.toString(32).padStart(5, "0")}`,
      task_id,
      batch_id: id,
      position: first_position + index,
      split,
      input_hash: hash,
      copy_hash: item.copy_hash,
      row_hash: item.row && item.row.hash !== item.copy_hash ? item.row.hash : null,
      group: item.group,
      origin: item.fromOpenTrace ? "open_trace" : origin,
      bucket,
      revision: 1,
      input: item.input,
      expected: item.expected ?? null,
      also_accepted: item.also_accepted ?? [],
      synthetic: item.synthetic ?? origin === "agent",
      confirmed: item.confirmed ?? false,
      output: item.output ?? null,
      checks: item.checks ?? [],
      metadata: item.metadata ?? {},
      tags: [...new Set(item.tags)],
    };
  }

  async function moveTo(tx: Tx, state: "staged" | "published" | "discarded"): Promise<void> {
    const { numUpdatedRows } = await tx
      .updateTable("item_batches")
      .set({ state, touched_at: clock.now() })
      .where("id", "=", id)
      .where("state", "=", "staged")
      .executeTakeFirst();
    if (numUpdatedRows === 0n)
      throw conflict("This import was cancelled, because it stalled or its task was deleted. Import the file again.");
  }

  return {
    id,

    /** Gives items their ids and splits, and returns the function that stores them, which may run twice. */
    async prepare(db: Db, items: NewItem[]): Promise<(tx: Tx) => Promise<StoredItem[]>> {
      if (report.added + items.length > BATCH_POSITIONS) {
        throw tooLarge(
          `One import holds at most ${formatCount(BATCH_POSITIONS)} items. Split the file into smaller ones.`,
        );
      }
      const linked = items.map((item) => ({ ...item, ...linksOf(item) }));
      const inTask = await placementsInTask(db, linked);
      const placed = linked.map((item) => place(item, inTask));
      const rated = placed.flatMap((item, index) => items[index]?.ratings?.map((rating) => ({ item, rating })) ?? []);
      const chosen = placed.flatMap((item, index) => items[index]?.preferences?.map((it) => ({ ...it, item })) ?? []);
      for (const item of placed) tally.count(item, 1);
      tally.checkSize();
      return async (tx) => {
        await moveTo(tx, "staged");
        await insertItems(tx, placed.map(toRow));
        await indexTags(tx, placed);
        await ratings.insert(tx, rated, clock.now());
        await addPreferences(tx, chosen);
        return placed;
      };
    },

    async publish(tx: Tx): Promise<Published> {
      const record = await datasets.lock(tx, task_id);
      const task = await tx
        .selectFrom("tasks")
        .select("id")
        .where("id", "=", task_id)
        .where("deleted", "=", 0)
        .executeTakeFirst();
      if (!task) throw notFound("task", task_id);
      // A batch goes with its last item, so an empty one would stand for its source for ever.
      if (report.added === 0 || (fingerprint !== undefined && (await findBatch(tx, task_id, fingerprint)))) {
        await moveTo(tx, "discarded");
        return { added: 0, counts: { total: 0, train: 0, val: 0, test: 0 }, distinct: 0, repeated: 0, separated: 0 };
      }
      await moveTo(tx, "published");
      const newTestItems = seesTest(caller) ? tally.items.test : 0;
      await record({ tally, newTestItems, lastPosition: first_position + report.added });
      return { ...report, counts: { total: report.added, ...tally.items } };
    },
  };
}
