import { judgeModels } from "../../core/judges/index.ts";
import type { Slice, Worker } from "../../jobs/index.ts";
import { SYSTEM } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredItem } from "../../workspace/index.ts";
import type { Executor } from "../executor/executor.ts";
import type { TestCase } from "../executor/plan.ts";
import type { Evals } from "../index.ts";
import { closeJudges } from "../judges/index.ts";
import { admitApp, admitJudge, checkSpending, isOutsideTest, judgeProperties } from "./access.ts";
import { type CellItem, type CellState, cellStates, cellStorer, isSameResult, toCell } from "./cells.ts";
import { evaluateSlice, type JobCase, unitName } from "./evaluate-slice.ts";
import { EvalParams, estimateRun, generationsOf, prepareRun } from "./prepare-run.ts";
import { openRun, requireRun } from "./runs.ts";
import { select, testCases } from "./selection.ts";

/** Items that wait long for their call are moved to the old heap, which is seldom collected. */
const ITEMS_READ_AHEAD = 64;

interface EvalCase extends JobCase {
  /** Its cell as it stood when the item was read. */
  previous: CellState | undefined;
}

/** Generates an output for each item of a run, and judges it. */
export function createEvalWorker(evals: Evals, executor: Executor): Worker<EvalParams> {
  const { services } = evals;
  const { platform, models, workspace } = services;

  async function run(params: EvalParams, slice: Slice): Promise<void> {
    const { db } = platform.store;
    const prepared = await prepareRun(services, db, params, SYSTEM);
    const evaluation = prepared.evaluation({ slice, mostRows: ITEMS_READ_AHEAD });
    const stored = await requireRun(db, params);
    const hasCells = stored.version > 0;
    const storeCells = cellStorer(stored.id);

    async function* withCells(pages: AsyncIterable<TestCase[]>): AsyncGenerator<EvalCase[]> {
      for await (const page of pages) {
        const cells = hasCells ? await cellStates(db, stored.id, page, generationsOf(params)) : undefined;
        yield page.map(({ item, repeat }) => {
          const unit = unitName(item.position, repeat);
          const previous = cells?.get(unit);
          return {
            item,
            repeat,
            unit,
            previous,
            counted: isScored(previous, item) && previous.version <= stored.version,
          };
        });
      }
    }

    await evaluateSlice(executor, slice, {
      ...evaluation,
      cases: withCells(evaluation.cases),
      done: hasCells ? (await countCells(db, params, prepared.selection.pages({ slice }), stored)).success : 0,
      run_config_id: params.run_config_id,
      async storeCells(tx, results) {
        const changed = results.flatMap((result) => {
          const { item, previous } = result.testCase;
          const cell = toCell(result, params.generation);
          return isScored(previous, item) && isSameResult(previous, cell) ? [] : cell;
        });
        if (changed.length > 0) await storeCells(tx, changed);
      },
    }).finally(() => Promise.all([evaluation.target.close?.(), closeJudges(evaluation.judges)]));
  }

  return {
    type: "eval",
    params: EvalParams,
    canPause: true,
    canSlice: true,
    openToAgents: isOutsideTest,
    run,

    async describe(db, { eval_id, eval_config_id, run_config_id, split, sample, seed, failures, repeats }) {
      const { id, name, task_id } = await evals.getEval(db, eval_id);
      const config = await workspace.runConfigs.get(db, run_config_id);
      const run_config = {
        id: config.id,
        name: config.name,
        model: config.model,
        prompt: config.prompt_name,
        app: config.app_name,
        app_version: config.app_version,
        tool_count: config.tools.length + (config.described_tools?.length ?? 0),
        skill_count: config.skills.length,
      };
      const judge = judgeProperties(await evals.getEvalConfig(db, eval_config_id));
      const scope = { split, sample, repeats, ...(sample !== null && { seed }), failures_of: failures?.of };
      return { task_id, eval: { id, name }, run_config, judge, ...scope };
    },

    async admit(tx, params, caller, grantId) {
      await evals.recordRun(tx, caller, params);
      const config = await workspace.runConfigs.get(tx, params.run_config_id);
      const { target } = config;
      await admitApp(services, tx, config, caller, grantId);
      const { judge } = await evals.getEvalConfig(tx, params.eval_config_id);
      await admitJudge(services, tx, judge, caller, grantId);
      await checkSpending(
        models,
        tx,
        [target.kind === "model" ? target : [], config.simulated_user ?? [], judgeModels(judge)].flat(),
        caller,
        grantId,
      );
      await openRun(tx, params, params.generation);
    },

    async estimate(db, params, caller) {
      await evals.checkRun(db, caller, params);
      return estimateRun(db, await prepareRun(services, db, params, caller), caller);
    },

    async recount(db, params) {
      const selection = select(db, workspace, await evals.getEval(db, params.eval_id), params);
      const { id } = await requireRun(db, params);
      return countCells(db, params, selection.barePages(), { id, version: Number.POSITIVE_INFINITY });
    },
  };
}

const isScored = (cell: CellState | undefined, item: StoredItem): cell is CellState =>
  cell?.item_revision === item.revision && cell.error === null;

/** Counts the cells of these items as they are now. Those written after `run.version` are left out. */
async function countCells(
  db: Db,
  params: EvalParams,
  pages: AsyncIterable<CellItem[]>,
  run: { id: string; version: number },
) {
  const counts = { total: 0, success: 0, error: 0 };
  for await (const page of testCases(pages, params.repeats)) {
    counts.total += page.length;
    const cells = await cellStates(db, run.id, page, generationsOf(params));
    for (const { item, repeat } of page) {
      const cell = cells.get(unitName(item.position, repeat));
      if (cell?.item_revision !== item.revision || cell.version > run.version) continue;
      counts[cell.error === null ? "success" : "error"]++;
    }
  }
  return counts;
}
