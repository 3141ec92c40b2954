import { chunksOf } from "../../core/chunks.ts";
import { tooLarge } from "../../core/errors.ts";
import { isJsonObject } from "../../core/json.ts";
import { Split } from "../../core/schemas.ts";
import type { Item } from "../../core/workspace/items.ts";
import { WHOLE_INPUT } from "../../core/workspace/template.ts";
import { toJson } from "../../storage/json.ts";
import type { Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { fingerprintOf } from "../hash.ts";

type Kind = Tables["item_counts"]["kind"];
type Counts = Record<Split, number>;

/** These bound the transaction that publishes an import. */
const MOST_NAMES: Partial<Record<Kind, number>> = { tag: 5000, column: 2000 };

export type Tally = ReturnType<typeof createTally>;

/** Gathers what some changes to items do to their task's counts. */
export function createTally() {
  const kinds = new Map<Kind, Map<string, Counts>>();

  function countsOf(kind: Kind, name = ""): Counts {
    const names = kinds.get(kind) ?? new Map<string, Counts>();
    const counts = names.get(name) ?? { train: 0, val: 0, test: 0 };
    kinds.set(kind, names.set(name, counts));
    return counts;
  }

  return {
    items: countsOf("items"),

    count({ split, input, expected, output, tags }: Item, change: 1 | -1): void {
      countsOf("items")[split] += change;
      if (expected !== null) countsOf("expected")[split] += change;
      if (output !== null) countsOf("output")[split] += change;
      for (const tag of tags) countsOf("tag", tag)[split] += change;
      for (const column of isJsonObject(input) ? Object.keys(input) : [WHOLE_INPUT]) {
        countsOf("column", column)[split] += change;
      }
    },

    checkSize(): void {
      for (const [kind, { size }] of kinds) {
        const most = MOST_NAMES[kind] ?? size;
        if (size > most)
          throw tooLarge(`These items have over ${most} different ${kind}s. Keep such values as metadata.`);
      }
    },

    /** `version` is the dataset's, and puts new columns after the old. */
    async store(tx: Tx, task_id: string, version: number): Promise<void> {
      const rows = [...kinds].flatMap(([kind, names]) =>
        [...names].flatMap(([name, counts], index) => {
          const row = {
            task_id,
            kind,
            key: fingerprintOf(name),
            name: toJson(name),
            ordinal: version * 2 ** 16 + index,
          };
          return Split.options.flatMap((split) => (counts[split] === 0 ? [] : { ...row, split, count: counts[split] }));
        }),
      );
      for (const chunk of chunksOf(rows)) {
        await tx
          .insertInto("item_counts")
          .values(chunk)
          .onConflict((on) =>
            on
              .columns(["task_id", "kind", "key", "split"])
              .doUpdateSet((eb) => ({ count: eb("item_counts.count", "+", eb.ref("excluded.count")) })),
          )
          .execute();
      }
      if (rows.some(({ count }) => count < 0)) {
        await tx.deleteFrom("item_counts").where("task_id", "=", task_id).where("count", "=", 0).execute();
      }
    },
  };
}
