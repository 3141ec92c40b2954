import type { TestLook } from "../../core/evals/coverage.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { Services } from "../services.ts";

/** The task's ledger with names in it, for a person to read. A look outlives the eval that it was taken with. */
export async function listLooks({ workspace }: Services, db: Db, taskId: string): Promise<TestLook[]> {
  const task = await workspace.tasks.get(db, taskId);
  const { test_set } = await workspace.datasets.state(db, task.id);
  const rows = await db
    .selectFrom("test_looks as looks")
    .innerJoin("run_configs", "run_configs.id", "looks.run_config_id")
    .leftJoin("eval_configs", "eval_configs.id", "looks.eval_config_id")
    .leftJoin("evals", "evals.id", "eval_configs.eval_id")
    .select(["looks.number", "looks.look", "looks.run_config_id", "looks.repeats", "looks.created_at"])
    .select(["run_configs.name as run_config_name", "evals.name as eval_name", "eval_configs.name as judge_name"])
    .where("looks.task_id", "=", task.id)
    .where("looks.test_set", "=", test_set)
    .orderBy("looks.number")
    .execute();
  return rows.map((row) => ({
    ...row,
    run_config_name: fromJson(row.run_config_name),
    eval_name: row.eval_name && fromJson(row.eval_name),
    judge_name: row.judge_name && fromJson(row.judge_name),
  }));
}
