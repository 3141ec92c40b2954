import { chunksOf } from "../../core/chunks.ts";
import type { Split } from "../../core/schemas.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import type { NewItem } from "../../workspace/index.ts";
import { inputHash, shortHash } from "../../workspace/split.ts";

const contentKey = (hash: string, { expected, output, checks, metadata }: Omit<NewItem, "input">): string =>
  fingerprintOf([hash, expected ?? null, output ?? null, checks ?? [], metadata ?? {}]);

/**
 * Drops the items that a task has already, so that a file which has grown or was saved in another form adds only what
 * is new. Each stored item stands for one row: a row that the file has three times and the task twice is added once.
 */
export function createNewItemFilter(db: Db, taskId: string): (items: NewItem[]) => Promise<NewItem[]> {
  const matched = new Map<number, number>();

  async function splitsOfStored(hashes: string[]): Promise<Map<string, Split[]>> {
    const stored = new Map<string, Split[]>();
    for (const chunk of chunksOf(hashes)) {
      const rows = await db
        .selectFrom("items")
        .select(["input_hash", "split", "expected", "output", "checks", "metadata"])
        .where("input_hash", "in", chunk)
        .where(({ exists, selectFrom }) =>
          // Asked of the batch, because given the item's own task SQLite would walk all of that task.
          exists(
            selectFrom("item_batches")
              .select("item_batches.id")
              .whereRef("item_batches.id", "=", "items.batch_id")
              .where("item_batches.task_id", "=", taskId)
              .where("item_batches.state", "=", "published"),
          ),
        )
        .execute();
      for (const { input_hash, split, expected, output, checks, metadata } of rows) {
        const key = contentKey(input_hash, {
          expected: expected && fromJson(expected),
          output: output && fromJson(output),
          checks: fromJson(checks),
          metadata: fromJson(metadata),
        });
        const splits = stored.get(key) ?? [];
        stored.set(key, splits);
        splits.push(split);
      }
    }
    return stored;
  }

  return async (items) => {
    const hashes = items.map(({ input }) => inputHash(input));
    const stored = await splitsOfStored([...new Set(hashes)]);
    if (stored.size === 0) return items;
    return items.filter((item, at) => {
      const key = contentKey(hashes[at] ?? "", item);
      const splits = stored.get(key) ?? [];
      const used = matched.get(shortHash(key)) ?? 0;
      if (used >= splits.length || (item.split && !splits.includes(item.split))) return true;
      matched.set(shortHash(key), used + 1);
      return false;
    });
  };
}
