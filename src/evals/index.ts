import type { GridFilters } from "../core/evals/grid-filters.ts";
import type { EvalRun } from "../core/evals/scope.ts";
import type { Caller } from "../operations/caller.ts";
import type { ReadContext } from "../operations/define.ts";
import { isSealed, requireWholeTest } from "../operations/seal.ts";
import type { Platform } from "../platform/platform.ts";
import type { Db, Tx } from "../storage/store.ts";
import { createCatalog } from "./catalog.ts";
import { enterRun, type TestRun } from "./honesty/ledger.ts";
import { refuseFilterTags } from "./honesty/ownership.ts";
import { resultRows } from "./results/rows.ts";
import { summariseRun } from "./results/summaries.ts";
import type { ResultsQuery } from "./results/view.ts";
import type { Services } from "./services.ts";

export type { ResultRow } from "./results/rows.ts";

export type Evals = ReturnType<typeof createEvals>;

export function createEvals(platform: Platform, others: Omit<Services, "platform" | "catalog">) {
  const catalog = createCatalog(platform);
  const services: Services = { ...others, platform, catalog };

  /** Refuses a run that would break the seal on the test split. */
  async function checkRun(db: Db, caller: Caller, run: Pick<EvalRun, "eval_id" | "split" | "sample">): Promise<void> {
    if (isSealed(caller, run)) requireWholeTest(await catalog.getEval(db, run.eval_id), run);
  }

  return {
    ...catalog,
    services,
    checkRun,

    /** Enters an agent's run on test in the ledger, in the transaction that starts it. */
    async recordRun(tx: Tx, caller: Caller, run: EvalRun & TestRun): Promise<void> {
      if (!isSealed(caller, run)) return;
      await checkRun(tx, caller, run);
      const { task_id } = await catalog.getEval(tx, run.eval_id);
      await enterRun(services, tx, task_id, run);
    },

    refuseFilterTags: (db: Db, taskId: string, tags: string[]) => refuseFilterTags(services, db, taskId, tags),
    summariseRun: (db: Db, caller: Caller, run: EvalRun) => summariseRun(services, db, caller, run),
    resultRows: (query: ResultsQuery & GridFilters, context: ReadContext) => resultRows(services, query, context),
  };
}
