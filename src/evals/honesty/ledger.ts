import { conflict, forbidden } from "../../core/errors.ts";
import type { PlannedLook } from "../../core/evals/coverage.ts";
import {
  findEntry,
  type LedgerEntry,
  lookFor,
  looksIn,
  nextEntry,
  type TestResult,
  unplannedLook,
} from "../../core/statistics/looks.ts";
import type { Db, Tx } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import { sharedTestRows } from "../../workspace/items/shared-test-rows.ts";
import { lockTask } from "../../workspace/tasks.ts";
import type { Services } from "../services.ts";
import { confirmedGains } from "./gains.ts";

/** A task that has more than this share of its test items in another's test split has the same test. */
const SAME_TEST_FROM = 0.1;

export type StoredEntry = LedgerEntry & { created_at: number };

/** The results that agents have asked for on the task's present test items. */
export async function readLedger({ workspace }: Services, db: Db, taskId: string): Promise<StoredEntry[]> {
  const { test_set } = await workspace.datasets.state(db, taskId);
  return db
    .selectFrom("test_looks")
    .select(["number", "look", "eval_config_id", "run_config_id", "generation", "repeats"])
    .select(["baseline", "candidate", "created_at"])
    .where("task_id", "=", taskId)
    .where("test_set", "=", test_set)
    .orderBy("number")
    .execute();
}

/** The ledger as it would be with these results in it, and each one's entry. `baselineId` is the agent's own choice. */
async function planEntries(services: Services, db: Db, taskId: string, results: TestResult[], baselineId?: string) {
  const { workspace, platform } = services;
  const ledger = await readLedger(services, db, taskId);
  const known = ledger.length;
  const { default_run_config_id } = await workspace.tasks.get(db, taskId);
  const oldestFirst = (await workspace.runConfigs.list(db, taskId)).map(({ id }) => id);
  // A baseline whose figures the agent has seen may have been chosen for its bad luck. A winner's luck was good.
  const isUnseen = ledger.every((entry) => entry.run_config_id !== baselineId);
  const mayChoose = isUnseen || (await confirmedGains(db, taskId)).some((gain) => gain.candidate_id === baselineId);
  const incumbents = [mayChoose ? baselineId : null, default_run_config_id, ...oldestFirst].flatMap((id) => id ?? []);
  const elsewhere = results.every((it) => findEntry(ledger, it)) ? 0 : await looksElsewhere(services, db, taskId);

  const entries = results.map((result) => {
    const created_at = platform.clock.now();
    const entry = findEntry(ledger, result) ?? { ...nextEntry(ledger, result, incumbents, elsewhere), created_at };
    if (entry.number > ledger.length) ledger.push(entry);
    return entry;
  });
  return { ledger, entries, added: ledger.slice(known), mayChoose };
}

/** Returns the entry of each result, making those that the ledger lacks. */
export async function enterResults(
  services: Services,
  tx: Tx,
  task_id: string,
  results: TestResult[],
  baselineId?: string,
): Promise<StoredEntry[]> {
  if (results.length === 0) return [];
  const output_schema = fingerprintOf((await lockTask(tx, task_id)).output_schema);
  const { test_set } = await services.workspace.datasets.state(tx, task_id);
  const { entries, added } = await planEntries(services, tx, task_id, results, baselineId);
  const rows = added.map((entry) => ({ ...entry, task_id, test_set, output_schema }));
  if (rows.length > 0) await tx.insertInto("test_looks").values(rows).execute();
  return entries;
}

export type TestRun = TestResult & { baseline_id?: string };

const resultOf = ({ eval_config_id, run_config_id, generation, repeats }: TestResult): TestResult => ({
  eval_config_id,
  run_config_id,
  generation,
  repeats,
});

/** What running or reading a result on test would count as. It enters nothing. */
export async function previewLook(services: Services, db: Db, taskId: string, run: TestRun): Promise<PlannedLook> {
  const { ledger, entries, added, mayChoose } = await planEntries(
    services,
    db,
    taskId,
    [resultOf(run)],
    run.baseline_id,
  );
  const [entry] = entries;
  if (!entry) throw new Error("The run has no ledger entry");
  const nameOf = async (id: string): Promise<string> => (await services.workspace.runConfigs.get(db, id, taskId)).name;
  const [baseline, candidate] = [entry.baseline, entry.candidate].map((number) => ledger[(number ?? 0) - 1]);
  const baseline_id = baseline?.run_config_id ?? null;
  const named = run.baseline_id && (await nameOf(run.baseline_id));
  if (named && added.length > 0 && !mayChoose && run.baseline_id !== (baseline_id ?? run.run_config_id)) {
    throw forbidden(
      `"${named}" has been seen on test and has no confirmed gain, so it can't be chosen as the baseline. Leave out baseline_id.`,
    );
  }
  const pair =
    baseline && candidate
      ? `, for "${await nameOf(candidate.run_config_id)}" against "${await nameOf(baseline.run_config_id)}". Any other pair with it counts as look ${unplannedLook(entry)} or later.`
      : ".";
  const note = `This ${added.length > 0 ? "counts" : "has been counted"} as look ${entry.look} at the sealed test split${pair}`;
  return { number: entry.look, baseline_id, note };
}

/** Which look the comparison of these two results would count as. It enters nothing. */
export async function previewPair(services: Services, db: Db, taskId: string, pair: [TestResult, TestResult]) {
  const { entries } = await planEntries(services, db, taskId, pair, pair[0].run_config_id);
  const [baseline, candidate] = entries;
  if (!baseline || !candidate) throw new Error("The pair has no ledger entries");
  return lookFor(baseline, candidate).look;
}

/** Which look a result that has no rival would count as. It enters nothing. */
export const nextLook = async (services: Services, db: Db, taskId: string): Promise<number> =>
  1 + Math.max(looksIn(await readLedger(services, db, taskId)), await looksElsewhere(services, db, taskId));

/** Enters a run that an agent is starting on test. */
export async function enterRun(services: Services, tx: Tx, taskId: string, run: TestRun): Promise<void> {
  const { eval_config_id, run_config_id, generation } = run;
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
  await enterResults(services, tx, taskId, [resultOf(run)], run.baseline_id);
}

/** The looks taken at the same test items in other tasks. Ten copies of a file must not give ten first looks. */
async function looksElsewhere(services: Services, db: Db, taskId: string): Promise<number> {
  let looks = 0;
  const lookedAt = await db.selectFrom("test_looks").select("task_id").distinct().execute();
  for (const other of await services.workspace.tasks.list(db)) {
    if (other.id === taskId || !lookedAt.some(({ task_id }) => task_id === other.id)) continue;
    const { share, importedByAgent } = await sharedTestRows(db, taskId, other.id);
    if (share <= SAME_TEST_FROM) continue;
    if (importedByAgent) {
      throw forbidden(
        `These test items have been looked at in the task "${other.name}", which has rows of the same file. Run test there, so that every look is counted.`,
      );
    }
    looks = Math.max(looks, looksIn(await readLedger(services, db, other.id)));
  }
  return looks;
}
