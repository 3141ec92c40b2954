import type { Split } from "../../core/schemas.ts";
import type { Download } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { ItemSearch, Workspace } from "../../workspace/index.ts";
import { GROUP_COLUMN, ITEM_COLUMNS, LABEL_COLUMNS, PREFERENCES_COLUMN } from "./item-columns.ts";
import { downloadRows, type RowFormat, type Rows } from "./rows.ts";

type Request = Omit<ItemSearch, "splits"> & { split?: Split; format: RowFormat };

export async function exportItems(
  workspace: Workspace,
  db: Db,
  { split, format, ...filter }: Request,
): Promise<Download> {
  const task = await workspace.tasks.get(db, filter.task_id);
  // In a spreadsheet, an empty cell reads better than [] or {}.
  const unlessEmpty = (value: object): object | null =>
    format !== "jsonl" && Object.keys(value).length === 0 ? null : value;

  async function* rows(): Rows {
    for await (const items of workspace.items.search(db, { ...filter, splits: split && [split] })) {
      const ratings = await workspace.ratings.ofItems(db, items);
      const preferences = await workspace.preferences.ofItems(db, items);
      yield items.map((item) => ({
        ...item,
        tags: format !== "jsonl" && item.tags.every(isPlain) ? item.tags.join(", ") || null : item.tags,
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
        also_accepted: unlessEmpty(item.also_accepted),
        checks: unlessEmpty(item.checks),
        metadata: unlessEmpty(item.metadata),
      }));
    }
  }
  const columns = [...ITEM_COLUMNS];
  for (const column of [GROUP_COLUMN, ...LABEL_COLUMNS] as const) {
    const items = workspace.items.query(db, { task_id: task.id }).select("id").limit(1);
    const isFlag = column === "synthetic" || column === "confirmed";
    const having = isFlag ? items.where(column, "=", 1) : items.where(column, "is not", null);
    if (await having.executeTakeFirst()) columns.push(column);
  }
  const compared = db.selectFrom("preferences").select("id").where("task_id", "=", task.id);
  if (await compared.limit(1).executeTakeFirst()) columns.push(PREFERENCES_COLUMN);
  return downloadRows(split ? `${task.name} ${split}` : task.name, format, columns, rows());
}

const isPlain = (tag: string): boolean => !/[,;[{]/.test(tag);
