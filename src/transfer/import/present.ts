import { chunksOf } from "../../core/chunks.ts";
import type { JsonObject } from "../../core/json.ts";
import { supportedChecks } from "../../core/judges/checks/index.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import type { ItemPlace, NewItem } from "../../workspace/index.ts";
import { linksOf } from "../../workspace/items/batch.ts";
import type { ItemRow } from "../../workspace/items/rows.ts";
import { inputHash, shortHash } from "../../workspace/split.ts";
import { isEmpty } from "../read/cells.ts";
import { fold } from "../read/names.ts";
import { mayHaveBeenExpected, raterColumnsOf } from "./mapping.ts";

type Content = Pick<NewItem, "expected" | "also_accepted" | "output" | "checks" | "metadata">;
type Stored = ItemPlace & Pick<ItemRow, "split" | "group">;

/** What a task has of a row: the item itself, only others with the same input, or nothing. */
export type Presence = { kind: "item"; item: Stored } | { kind: "input" } | { kind: "none" };

/** What of its metadata tells a row from another. A column that a file has gained changes only the rows that fill it. */
export const filledIn = (metadata: JsonObject = {}): JsonObject =>
  Object.fromEntries(Object.entries(metadata).filter(([, value]) => !isEmpty(value)));

/** Those under `ideal` are told apart by its copy in the metadata, as they were before items had several answers. */
export const otherAnswers = ({ also_accepted = [], metadata }: Content): string[] =>
  metadata?.ideal ? [] : also_accepted;

/**
 * Finds the items that a task has already, so that a file which has grown or was saved in another form adds only what
 * is new. Each stored item stands for one row: a row that the file has three times and the task twice is added once.
 * Where the task has had this very file, a row is its item whatever its split and metadata have become.
 */
export function createMatcher(
  db: Db,
  taskId: string,
  mapping: Mapping,
  isKnown: boolean,
): (items: NewItem[]) => Promise<Presence[]> {
  const matched = new Map<number, number>();
  // An earlier import may have kept these as metadata.
  const withRoles = [mapping.rating, mapping.tags, mapping.split, ...raterColumnsOf(mapping)].flatMap((column) =>
    column ? fold(column) : [],
  );

  function keyOf(hash: string, content: Content): string {
    const { expected = null, output = null, checks = [], metadata } = content;
    const answers = mayHaveBeenExpected(mapping) && output === null ? [null, expected] : [expected, output];
    // With a row for each rater, one more rater can turn a column of the item into a column of the ratings.
    const others =
      isKnown || mapping.rater
        ? []
        : Object.entries(filledIn(metadata)).filter(([column]) => !withRoles.includes(fold(column)));
    return fingerprintOf([hash, answers, otherAnswers(content), supportedChecks(checks), Object.fromEntries(others)]);
  }

  async function storedWith(copyHashes: string[]): Promise<{ inputs: Set<string>; byKey: Map<string, Stored[]> }> {
    const [inputs, byKey] = [new Set<string>(), new Map<string, Stored[]>()];
    for (const chunk of chunksOf(copyHashes)) {
      const rows = await db
        .selectFrom("items")
        .select([
          "id",
          "task_id",
          "position",
          "input_hash",
          "split",
          "group",
          "expected",
          "also_accepted",
          "output",
          "checks",
          "metadata",
        ])
        .where("copy_hash", "in", chunk)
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
      rows.sort((a, b) => a.position - b.position);
      for (const { input_hash, expected, also_accepted, output, checks, metadata, ...item } of rows) {
        const key = keyOf(input_hash, {
          expected: expected && fromJson(expected),
          also_accepted: also_accepted ? fromJson(also_accepted) : [],
          output: output && fromJson(output),
          checks: fromJson(checks),
          metadata: fromJson(metadata),
        });
        const equals = byKey.get(key) ?? [];
        byKey.set(key, equals);
        equals.push(item);
        inputs.add(input_hash);
      }
    }
    return { inputs, byKey };
  }

  return async (items) => {
    const hashed = items.map((item) => ({ item, hash: inputHash(item.input) }));
    const { inputs, byKey } = await storedWith([...new Set(items.map((item) => linksOf(item).copy_hash))]);
    return hashed.map(({ item, hash }): Presence => {
      if (!inputs.has(hash)) return { kind: "none" };
      const key = keyOf(hash, item);
      const equals = byKey.get(key);
      if (!equals) return { kind: "input" };
      const used = matched.get(shortHash(key)) ?? 0;
      const next = equals[used];
      const fitsSplit = isKnown || !item.split || equals.some(({ split }) => split === item.split);
      if (!next || !fitsSplit) return { kind: "none" };
      matched.set(shortHash(key), used + 1);
      return { kind: "item", item: next };
    });
  };
}
