import { chunksOf } from "../core/chunks.ts";
import { SYSTEM } from "../operations/caller.ts";
import type { ReadContext } from "../operations/define.ts";
import { yieldBetween } from "../platform/yield-between.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Transfer } from "../transfer/index.ts";
import { fingerprintOf } from "../workspace/hash.ts";
import type { NewItem, StoredItem } from "../workspace/index.ts";
import { contentOf, replaceItems } from "../workspace/items/replace.ts";
import { rewrite } from "../workspace/items/write.ts";
import { readPages } from "../workspace/read-pages.ts";
import type { SuiteData, SyncedItems } from "./definition.ts";
import { type KeyedRow, readRows } from "./read-rows.ts";
import { setAside } from "./tasks.ts";

const ITEMS_PER_TRANSACTION = 100;

interface Existing {
  id: string;
  position: number;
  /** Null for an item that was added in the workbench. */
  key: string | null;
  fingerprint: string | null;
  /** Whether it was added or edited in the workbench, and so is in no file. */
  isChanged: boolean;
}

// The order of columns counts, because an input with no template is sent as its JSON.
const rowFingerprint = (item: NewItem): string =>
  fingerprintOf([JSON.stringify(item.input), contentOf(item), item.split ?? null]);

/** A task's items in order, each with the row that it was made of. */
export async function* itemsWithRows({ workspace }: Transfer, db: Db, task_id: string): AsyncGenerator<Existing[]> {
  const query = workspace.items
    .query(db, { task_id })
    .leftJoin("suite_rows", "suite_rows.item_id", "items.id")
    .select(["items.id", "items.position", "items.revision", "row_key", "fingerprint", "item_revision"])
    .orderBy("items.position");
  yield* readPages<Existing>(async (last, limit) => {
    const rows = await query
      .where("items.position", ">", last?.position ?? 0)
      .limit(limit)
      .execute();
    return rows.map(({ row_key, revision, item_revision, ...row }) => ({
      ...row,
      key: row_key && fromJson(row_key),
      isChanged: revision !== item_revision,
    }));
  });
}

/**
 * Makes a task's items those of the suite's rows. A row that was edited changes its item, and an item whose row is gone
 * is removed. It takes several transactions, and one that was cut off is finished by the next.
 */
export async function syncItems(
  services: Transfer,
  task_id: string,
  data: SuiteData,
  context: ReadContext,
): Promise<SyncedItems> {
  const { store, workspace } = services;
  const { db, caller } = context;
  const unclaimed = new Map<string, Existing>();
  const strays: Existing[] = [];
  for await (const page of itemsWithRows(services, db, task_id)) {
    for (const item of page) {
      if (item.key === null || unclaimed.has(item.key)) strays.push(item);
      else unclaimed.set(item.key, item);
    }
  }
  const counts = { added: 0, changed: 0, removed: 0, set_aside: 0 };
  const keep = async (tx: Tx, items: StoredItem[]): Promise<number> => {
    await setAside(services, tx, task_id, items, caller);
    return items.length;
  };

  async function change(tx: Tx, edits: Array<KeyedRow & { existing: Existing }>): Promise<number> {
    const overwritten: StoredItem[] = [];
    for (const { existing, ...row } of edits) {
      const before = await workspace.items.get(tx, existing.id, SYSTEM);
      if (existing.isChanged) overwritten.push(before);
      await replaceItems(tx, task_id, [{ before, changes: contentOf(row.item) }], caller);
      const { id, revision } = await workspace.items.get(tx, before.id, SYSTEM);
      const { split } = row.item;
      if (split) await rewrite(tx, { task_id, ids: [id], caller }, (item) => ({ ...item, split }));
      await tx.deleteFrom("suite_rows").where("item_id", "=", id).execute();
      await tx
        .insertInto("suite_rows")
        .values(recordOf(row, id, revision))
        .execute();
    }
    return keep(tx, overwritten);
  }

  async function remove(tx: Tx, gone: Existing[]): Promise<number> {
    const ids = gone.map(({ id }) => id);
    const items = await workspace.items.getMany(tx, ids, SYSTEM);
    const opinions = [
      ...(await workspace.ratings.ofItems(tx, items)),
      ...(await workspace.preferences.ofItems(tx, items)),
    ];
    const rated = opinions.map(({ item_id }) => item_id);
    const workedOn = new Set([...rated, ...gone.filter(({ isChanged }) => isChanged).map(({ id }) => id)]);
    const kept = await keep(
      tx,
      items.filter(({ id }) => workedOn.has(id)),
    );
    await rewrite(tx, { task_id, ids, caller }, () => null);
    return kept;
  }

  async function inTransactions<T>(all: T[], work: (tx: Tx, some: T[]) => Promise<number>): Promise<void> {
    for await (const some of yieldBetween(chunksOf(all, ITEMS_PER_TRANSACTION))) {
      counts.set_aside += await store.write((tx) => work(tx, some));
    }
  }

  const batch = await workspace.batches.stage({ task_id, caller });
  try {
    const findings = await readRows(services, data, context, async (rows) => {
      const fresh = rows.filter(({ key }) => !unclaimed.has(key));
      const edits = rows.flatMap((row) => {
        const existing = unclaimed.get(row.key);
        unclaimed.delete(row.key);
        const differs = existing && (existing.isChanged || existing.fingerprint !== rowFingerprint(row.item));
        return differs ? { ...row, existing } : [];
      });
      await inTransactions(edits, change);
      counts.changed += edits.length;
      for (const some of chunksOf(fresh)) {
        const ids = await batch.add(some.map(({ item }) => item));
        const records = some.map((row, index) => recordOf(row, ids[index] ?? "", 1));
        await store.write((tx) => tx.insertInto("suite_rows").values(records).execute());
      }
    });
    counts.added = (await store.write((tx) => batch.publish(tx))).added;
    const gone = [...strays, ...unclaimed.values()];
    await inTransactions(gone, remove);
    return { ...counts, removed: gone.length, ...findings };
  } finally {
    await batch.discard();
  }
}

const recordOf = ({ key, item }: KeyedRow, item_id: string, item_revision: number) => ({
  item_id,
  row_key: toJson(key),
  fingerprint: rowFingerprint(item),
  item_revision,
});
