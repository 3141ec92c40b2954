import { sql } from "kysely";
import type { Db } from "../../storage/store.ts";
import { count, query } from "./read.ts";

const ROW = sql<string>`coalesce(items.row_hash, items.copy_hash)`;

/** What share of a task's test items another task has in test too, as near copies or as rows under another mapping. */
export async function sharedTestRows(
  db: Db,
  taskId: string,
  otherId: string,
): Promise<{ share: number; importedByAgent: boolean }> {
  const testOf = (task_id: string) => query(db, { task_id, splits: ["test"] });
  const { shared } = await testOf(taskId)
    .select(({ fn }) => fn.countAll<number>().as("shared"))
    .where((eb) =>
      eb.or([
        eb(ROW, "in", testOf(otherId).select(ROW.as("row"))),
        eb("items.copy_hash", "in", testOf(otherId).select("items.copy_hash")),
      ]),
    )
    .executeTakeFirstOrThrow();
  if (Number(shared) === 0) return { share: 0, importedByAgent: false };
  const imported = await Promise.all(
    [taskId, otherId].map((id) => testOf(id).select("id").where("origin", "=", "agent_import").limit(1).execute()),
  );
  const share = Number(shared) / (await count(db, { task_id: taskId, splits: ["test"] }));
  return { share, importedByAgent: imported.flat().length > 0 };
}
