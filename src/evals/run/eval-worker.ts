import { judgeModel } from "../../core/evals/evals.ts";
import type { Slice, Worker } from "../../jobs/index.ts";
import { SYSTEM } from "../../operations/caller.ts";
import { toJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredItem } from "../../workspace/index.ts";
import { checkSpending, isOutsideTest, judgeProperties } from "./access.ts";
import { type CellParts, toCell } from "./cells.ts";
import { estimateRun, quoteOf } from "./estimate.ts";
import {
  type CellState,
  cellStates,
  cellStorer,
  findRun,
  type NewCell,
  openRun,
  runDeleted,
  SUBSTANCE,
  unitName,
} from "./runs.ts";
import { select } from "./selection.ts";
import type { Services } from "./services.ts";
import { type Obtain, runSession, UnitError } from "./session.ts";
import {
  EvalParams,
  generationsOf,
  inBatches,
  knownSource,
  type PreparedRun,
  prepareRun,
  survey,
  type Unit,
} from "./survey.ts";
import { judgeSubject } from "./verdicts.ts";
import type { Ending } from "./writer.ts";

/** A unit, and its cell as it stood when the unit was read. */
interface Work extends Unit {
  previous: CellState | undefined;
  /** Whether that cell is among those that the slice counted as done when it started. */
  counted: boolean;
}

/** Generates an output for each item of a run, and judges it. */
export function createEvalWorker(services: Services): Worker<EvalParams> {
  const { platform, models, workspace, evals } = services;

  return {
    type: "eval",
    params: EvalParams,
    canPause: true,
    canSlice: true,
    openToAgents: isOutsideTest,

    async describe(db, { eval_id, eval_config_id, run_config_id, split, sample, seed, repeats }) {
      const { id, name, task_id } = await evals.getEval(db, eval_id);
      const config = await workspace.runConfigs.get(db, run_config_id);
      const run_config = {
        id: config.id,
        name: config.name,
        model: config.model,
        prompt: config.prompt_name,
        tool_count: config.tools.length,
        skill_count: config.skills.length,
      };
      const judge = judgeProperties(await evals.getEvalConfig(db, eval_config_id));
      return {
        task_id,
        eval: { id, name },
        run_config,
        judge,
        split,
        sample,
        repeats,
        ...(sample !== null && { seed }),
      };
    },

    async admit(tx, params, caller, grantId) {
      await evals.recordRun(tx, caller, params);
      const { kind, model, base_url } = await workspace.runConfigs.get(tx, params.run_config_id);
      const { judge } = await evals.getEvalConfig(tx, params.eval_config_id);
      const refs = [kind === "model" && model !== null ? { model, base_url } : [], judgeModel(judge) ?? []].flat();
      await checkSpending(models, tx, refs, caller, grantId);
      await openRun(tx, params, params.generation);
    },

    async quote(db, params, caller, budget) {
      await evals.checkRun(db, caller, params);
      return quoteOf(await estimateRun(services, db, await prepareRun(services, db, params, caller)), budget);
    },

    async recount(db, params) {
      const selection = select(db, workspace, await evals.getEval(db, params.eval_id), params);
      const run = await findRun(db, params);
      if (!run) throw runDeleted();
      return countCells(db, params, selection.pages(), { id: run.id, version: Number.POSITIVE_INFINITY });
    },

    async run(params, slice) {
      const { db } = platform.store;
      const run = await prepareRun(services, db, params, SYSTEM);
      try {
        await runSlice(services, run, slice);
      } finally {
        await run.producer.close();
      }
    },
  };
}

async function runSlice(services: Services, run: PreparedRun, slice: Slice): Promise<void> {
  const { db } = services.platform.store;
  const { params, selection, generations } = run;
  const stored = await findRun(db, params);
  if (!stored) throw runDeleted();
  const { id: runId, version } = stored;

  async function* units(): AsyncGenerator<Work[]> {
    for await (const batch of survey(db, run, selection.pages(slice))) {
      const cells = await cellStates(
        db,
        runId,
        batch.map((unit) => unit.item),
        generations,
      );
      yield batch.map((unit) => {
        const previous = cells.get(unit.name);
        return { previous, counted: isDone(previous, unit.item) && previous.version <= version, ...unit };
      });
    }
  }

  await runSession(services, slice, {
    generations,
    done: version === 0 ? 0 : (await countCells(db, params, selection.pages(slice), stored)).success,
    units: units(),
    work: (unit, obtain) => evaluate(run, unit, obtain),
    storeCells: cellStorer(runId),
  });
}

async function evaluate(run: PreparedRun, unit: Work, obtain: Obtain): Promise<Ending<NewCell>> {
  const { name, item, repeat, previous, counted } = unit;
  const parts: CellParts = { item, repeat, generation: run.generations.last };
  try {
    parts.answer = await answerOf(unit, obtain);
    parts.judged = await judgeSubject(run.judge, { item, output: parts.answer.output }, obtain, unit.score);
  } catch (error) {
    if (!(error instanceof UnitError)) throw error;
    const entry = { item_id: item.id, repeat, run_config_id: run.params.run_config_id, ...error.fault };
    const cell = toCell({ ...parts, error: error.fault });
    return { unit: name, cell, error: entry, gain: counted ? -1 : 0 };
  }
  const cell = toCell(parts);
  const unchanged = isDone(previous, item) && SUBSTANCE.every((column) => previous[column] === cell[column]);
  return { unit: name, cell: unchanged ? undefined : cell, gain: counted ? 0 : 1 };
}

async function answerOf({ source }: Unit, obtain: Obtain) {
  if (source.type === "impossible") throw source.error;
  if (source.type === "known") return source;
  const paid = await obtain("outputs", source.key, async (call, bill, signal) => {
    const { output, latencyMs } = await source.plan.generate(call, signal);
    return { latency_ms: latencyMs, output: toJson(output), ...bill() };
  });
  return knownSource(paid);
}

const isDone = (cell: CellState | undefined, item: StoredItem): cell is CellState =>
  cell?.item_revision === item.revision && cell.scores !== null;

/** Counts the cells of these items as they are now. Those written after `run.version` are left out. */
async function countCells(
  db: Db,
  params: EvalParams,
  pages: AsyncIterable<StoredItem[]>,
  run: { id: string; version: number },
) {
  const counts = { total: 0, success: 0, error: 0 };
  for await (const items of inBatches(pages, params.repeats)) {
    counts.total += items.length * params.repeats;
    const cells = await cellStates(db, run.id, items, generationsOf(params));
    for (const item of items) {
      for (let repeat = 0; repeat < params.repeats; repeat++) {
        const cell = cells.get(unitName(item.position, repeat));
        if (cell?.item_revision !== item.revision || cell.version > run.version) continue;
        counts[cell.scores === null ? "error" : "success"]++;
      }
    }
  }
  return counts;
}
