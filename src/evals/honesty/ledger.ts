import { conflict, forbidden } from "../../core/errors.ts";
import { findEntry, type LedgerEntry, nextEntry, type TestResult } from "../../core/statistics/looks.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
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
  if (results.length === 0) return [];
  const { workspace, platform } = services;
  const { default_run_config_id, output_schema } = await lockTask(tx, taskId);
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
    await refuseSecondLedger(tx, taskId);
    ledger.push(entry);
    await tx
      .insertInto("test_looks")
      .values({
        ...entry,
        task_id: taskId,
        test_set,
        output_schema: fingerprintOf(output_schema),
        created_at: platform.clock.now(),
      })
      .execute();
  }
  return entries;
}

/** Enters a run that an agent is starting on test. */
export async function enterRun(services: Services, tx: Tx, taskId: string, run: TestResult): Promise<void> {
  const { eval_config_id, run_config_id, generation, repeats } = run;
  const { output_schema } = await lockTask(tx, taskId);
  const { test_set } = await services.workspace.datasets.state(tx, taskId);
  // Under another schema the same run would draw new outputs, and put them in the place of an earlier look's.
  const redrawn = await tx
    .selectFrom("test_looks")
    .select("number")
    .where((eb) => eb.and({ task_id: taskId, test_set, eval_config_id, run_config_id, generation }))
    .where("output_schema", "<>", fingerprintOf(output_schema))
    .executeTakeFirst();
  if (redrawn) {
    throw conflict(
      "The task's output schema has changed since this was run on test. Pass fresh: true, for a new look.",
    );
  }
  await enterResults(services, tx, taskId, [{ eval_config_id, run_config_id, generation, repeats }]);
}

/** An agent that imported one file into ten tasks would otherwise get ten first looks at the same items. */
async function refuseSecondLedger(tx: Tx, taskId: string): Promise<void> {
  const twin = await tx
    .selectFrom("imports as own")
    .innerJoin("imports as other", "other.source", "own.source")
    .innerJoin("test_looks", "test_looks.task_id", "other.task_id")
    .innerJoin("tasks", "tasks.id", "other.task_id")
    .select("tasks.name")
    .where("own.task_id", "=", taskId)
    .where("other.task_id", "<>", taskId)
    .where("tasks.deleted", "=", 0)
    .where((eb) => eb.or([eb("own.by_agent", "=", 1), eb("other.by_agent", "=", 1)]))
    .limit(1)
    .executeTakeFirst();
  if (!twin) return;
  throw forbidden(
    `These test items have been looked at in the task "${fromJson(twin.name)}", which has the same file. Run test there, so that every look is counted.`,
  );
}
