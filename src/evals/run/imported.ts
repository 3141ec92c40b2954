import type { EvalRun } from "../../core/evals/scope.ts";
import type { Verdict } from "../../core/evals/scores.ts";
import type { Output } from "../../core/workspace/outputs.ts";
import { toJson } from "../../storage/json.ts";
import type { Tx } from "../../storage/store.ts";
import { fingerprintOf } from "../../workspace/hash.ts";
import { type CachedResult, cacheInserter } from "../executor/cache.ts";
import { outputFrom } from "../executor/plan.ts";
import { verdictColumns } from "../judges/verdicts.ts";
import { storeCalibrationCells } from "./calibration-job.ts";
import { type CellItem, cellStorer, toCell } from "./cells.ts";
import { openRun } from "./runs.ts";

export interface ImportedResult extends Verdict {
  item: CellItem;
  output: Output;
  /** What is not given shows as an unknown cost, and no tokens. */
  usage?: Partial<Pick<CachedResult<"outputs">, "cost_usd" | "input_tokens" | "output_tokens" | "latency_ms">>;
}

export interface ImportedVerdict extends Verdict {
  rating_id: string;
  item_revision: number;
}

/**
 * Stores outputs and scores that were made elsewhere, up to 500 at a time, as if a job had run. The requests behind
 * them are unknown, so no job takes them for cached. Of several results for one item the last is kept.
 */
export async function storeImported(
  tx: Tx,
  { results, ...pair }: Pick<EvalRun, "eval_config_id" | "run_config_id"> & { results: ImportedResult[] },
): Promise<void> {
  if (results.length === 0) return;
  const byItem = new Map(results.map((result) => [result.item.id, result]));
  const parts = [...byItem.values()].map(({ item, output, usage, scores, reason }) => {
    const row = {
      key: `imported-${fingerprintOf([pair.run_config_id, item.id, output])}`,
      generation: 0,
      test_item_id: null,
      output: toJson(output),
      cost_usd: usage?.cost_usd ?? null,
      input_tokens: usage?.input_tokens ?? 0,
      output_tokens: usage?.output_tokens ?? 0,
      latency_ms: usage?.latency_ms ?? null,
    };
    const verdicts = [{ type: "ready" as const, value: { scores, reason } }];
    const cell = toCell({ testCase: { item, repeat: 0 }, output: outputFrom(row, false), verdicts }, 0);
    return { row, cell: { ...cell, judge_cost_usd: null } };
  });
  await cacheInserter("outputs")(
    tx,
    parts.map(({ row }) => row),
  );
  await cellStorer(await openRun(tx, pair, 0))(
    tx,
    parts.map(({ cell }) => cell),
  );
}

/** Likewise for a judge's verdicts on rated outputs. */
export function storeImportedCalibration(
  tx: Tx,
  { eval_config_id, results }: { eval_config_id: string; results: ImportedVerdict[] },
): Promise<void> {
  const byRating = new Map(results.map((result) => [result.rating_id, result]));
  const cells = [...byRating.values()].map(({ rating_id, item_revision, ...verdict }) => ({
    eval_config_id,
    rating_id,
    item_revision,
    ...verdictColumns(verdict),
    error: null,
  }));
  return storeCalibrationCells(tx, cells);
}
