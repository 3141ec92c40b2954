import { findEntry, type LedgerEntry, nextEntry, type TestResult } from "../../core/statistics/looks.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { lockTask } from "../../workspace/tasks.ts";
import type { Services } from "../services.ts";

/** The results that agents have asked for on the task's present test items. */
export async function readLedger({ workspace }: Services, db: Db, taskId: string): Promise<LedgerEntry[]> {
  const { test_set } = await workspace.datasets.state(db, taskId);
  return db
    .selectFrom("test_looks")
    .select(["number", "look", "eval_config_id", "run_config_id", "generation", "repeats", "baseline", "candidate"])
    .where("task_id", "=", taskId)
    .where("test_set", "=", test_set)
    .orderBy("number")
    .execute();
}

/** Returns the entry of each result, making those that the ledger lacks. `baselineId` is the agent's own choice. */
export async function enterResults(
  services: Services,
  tx: Tx,
  taskId: string,
  results: TestResult[],
  baselineId?: string,
): Promise<LedgerEntry[]> {
  const { workspace, platform } = services;
  const { default_run_config_id } = await lockTask(tx, taskId);
  const ledger = await readLedger(services, tx, taskId);
  const { test_set } = await workspace.datasets.state(tx, taskId);
  const oldestFirst = (await workspace.runConfigs.list(tx, taskId)).toSorted((a, b) => a.number - b.number);
  // A baseline whose figures the agent has seen may have been chosen for its bad luck.
  const chosenBlind = ledger.every((entry) => entry.run_config_id !== baselineId) ? baselineId : null;
  const incumbents = [chosenBlind, default_run_config_id, ...oldestFirst.map(({ id }) => id)].flatMap((id) => id ?? []);

  const entries: LedgerEntry[] = [];
  for (const result of results) {
    const known = findEntry(ledger, result);
    const entry = known ?? nextEntry(ledger, result, incumbents);
    entries.push(entry);
    if (known) continue;
    ledger.push(entry);
    await tx
      .insertInto("test_looks")
      .values({ ...entry, task_id: taskId, test_set, created_at: platform.clock.now() })
      .execute();
  }
  return entries;
}
