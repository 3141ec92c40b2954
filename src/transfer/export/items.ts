import type { Split } from "../../core/schemas.ts";
import type { Download } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { ItemSearch, Workspace } from "../../workspace/index.ts";
import { GROUP_COLUMN, ITEM_COLUMNS, PREFERENCES_COLUMN } from "./item-columns.ts";
import { downloadRows, type Rows } from "./rows.ts";

type Request = Omit<ItemSearch, "splits"> & { split?: Split; format: "csv" | "jsonl" };

export async function exportItems(
  workspace: Workspace,
  db: Db,
  { split, format, ...filter }: Request,
): Promise<Download> {
  const task = await workspace.tasks.get(db, filter.task_id);
  // In a spreadsheet, an empty cell reads better than [] or {}.
  const unlessEmpty = (value: object): object | null =>
    format === "csv" && Object.keys(value).length === 0 ? null : value;

  async function* rows(): Rows {
    for await (const items of workspace.items.search(db, { ...filter, splits: split && [split] })) {
      const ratings = await workspace.ratings.ofItems(db, items);
      const preferences = await workspace.preferences.ofItems(db, items);
      yield items.map((item) => ({
        ...item,
        tags: format === "csv" && item.tags.every(isPlain) ? item.tags.join(", ") || null : item.tags,
        ratings: unlessEmpty(
          ratings
            .filter(({ item_id }) => item_id === item.id)
            .map(({ output, rater, scores, values, note }) => ({
              output,
              rater,
              scores,
              note,
              ...(values.some((rated) => rated.scale || rated.eval) && { values }),
            })),
        ),
        preferences: unlessEmpty(
          preferences
            .filter(({ item_id }) => item_id === item.id)
            .map(({ output_a, output_b, winner }) => ({ output_a, output_b, winner })),
        ),
        checks: unlessEmpty(item.checks),
        metadata: unlessEmpty(item.metadata),
      }));
    }
  }
  const grouped = workspace.items.query(db, { task_id: task.id }).select("id").where("group", "is not", null);
  const compared = db.selectFrom("preferences").select("id").where("task_id", "=", task.id);
  const columns = [
    ...ITEM_COLUMNS,
    ...((await grouped.limit(1).executeTakeFirst()) ? [GROUP_COLUMN] : []),
    ...((await compared.limit(1).executeTakeFirst()) ? [PREFERENCES_COLUMN] : []),
  ];
  return downloadRows(split ? `${task.name} ${split}` : task.name, format, columns, rows());
}

const isPlain = (tag: string): boolean => !/[,;[{]/.test(tag);
