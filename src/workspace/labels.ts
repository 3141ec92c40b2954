import type { Clock } from "../core/clock.ts";
import { conflict } from "../core/errors.ts";
import type { LabelMove } from "../core/workspace/labels.ts";
import { authorOf, type Caller } from "../operations/caller.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import { nextNumber } from "./sequence.ts";
import { lockTask } from "./tasks.ts";

interface LabelFilter {
  label?: string;
  task_id?: string;
}

interface NewMove extends Pick<LabelMove, "label" | "task_id" | "run_config_id"> {
  note?: string;
  /** Where the mover believes the label to be. Null is nowhere. */
  from?: string | null;
}

/** Newest first. */
async function moves(db: Db, { label, task_id }: LabelFilter, { onlyLast = false } = {}): Promise<LabelMove[]> {
  let query = db
    .selectFrom("label_moves as moves")
    .innerJoin("tasks", "tasks.id", "moves.task_id")
    .leftJoin("run_configs", "run_configs.id", "moves.run_config_id")
    .selectAll("moves")
    .select("run_configs.name as run_config_name")
    .where("tasks.deleted", "=", 0)
    .orderBy("moves.number", "desc");
  if (label !== undefined) query = query.where("moves.label", "=", label);
  if (task_id !== undefined) query = query.where("moves.task_id", "=", task_id);
  if (onlyLast) {
    const last = db.selectFrom("label_moves").select((eb) => eb.fn.max("number").as("number"));
    query = query.where("moves.number", "in", last.groupBy(["label", "task_id"]));
  }
  return (await query.execute()).map((row) => ({
    ...row,
    note: fromJson(row.note),
    author: fromJson(row.author),
    run_config_name: row.run_config_name && fromJson(row.run_config_name),
  }));
}

/** A label names the run config of a task that is in use somewhere, such as in production. */
export const createLabels = (clock: Clock) => ({
  history: (db: Db, filter: LabelFilter): Promise<LabelMove[]> => moves(db, filter),

  /** The last move of each label that is on a run config. */
  current: async (db: Db, filter: LabelFilter): Promise<LabelMove[]> =>
    (await moves(db, filter, { onlyLast: true })).filter(({ run_config_id }) => run_config_id !== null),

  /** Moving a label to where it is adds nothing to its history. */
  async move(
    tx: Tx,
    { label, task_id, run_config_id, note, from }: NewMove,
    caller: Caller,
  ): Promise<LabelMove | undefined> {
    await lockTask(tx, task_id);
    const last = async () => (await moves(tx, { label, task_id }, { onlyLast: true }))[0];
    const before = await last();
    const at = before?.run_config_id ?? null;
    if (at === run_config_id) return before;
    if (from !== undefined && from !== at) {
      const where = at ? `is now on "${before?.run_config_name}"` : "has been taken off";
      throw conflict(`The label ${label} ${where}. Check that, and move it again.`);
    }
    const number = await nextNumber(tx, "label_moves");
    await tx
      .insertInto("label_moves")
      .values({
        number,
        label,
        task_id,
        run_config_id,
        note: toJson(note || null),
        author: toJson(authorOf(caller)),
        moved_at: clock.now(),
      })
      .execute();
    return last();
  },
});
