import { invalid } from "../../core/errors.ts";
import type { CellDetail } from "../../core/evals/items.ts";
import type { ReadContext } from "../../operations/define.ts";
import { fromJson } from "../../storage/json.ts";
import type { Services } from "../services.ts";
import { loadRenderer } from "../targets/index.ts";
import { cellsOf, outputOf, reasonIn } from "./cells.ts";
import { SHOWN, worstOf } from "./grid.ts";
import { type ResultsQuery, resolveView } from "./view.ts";

export interface CellQuery extends Pick<ResultsQuery, "eval_id" | "eval_config_id" | "job_ids"> {
  item_id: string;
  run_config_id: string;
  repeat?: number;
}

const DETAILED = [...SHOWN, "details", "cost_usd", "input_tokens", "output_tokens", "latency_ms"] as const;

export async function cellDetail(
  services: Services,
  { item_id, run_config_id, repeat, ...query }: CellQuery,
  { db, caller }: ReadContext,
): Promise<CellDetail> {
  const item = await services.workspace.items.get(db, item_id, caller);
  const view = await resolveView(services, db, caller, { ...query, run_config_ids: [run_config_id] });
  const [column] = view.columns;
  const [cells = []] = column ? await cellsOf(db, view, column, [item], DETAILED) : [];
  const cell = repeat === undefined ? worstOf(cells, view.score) : cells.find((each) => each.repeat === repeat);
  if (!column || !cell)
    throw invalid("That item has no such result under this judge and run config. Run the eval on it first.");
  const reasons = cell.reason && fromJson(cell.reason);
  return {
    ...cell,
    item,
    turns: (await loadRenderer(services, db, column.config))?.(item.input) ?? [],
    repeats: cells.length,
    output: await outputOf(db, cell, item, column),
    scores: cell.scores && fromJson(cell.scores),
    reason: reasonIn(cell),
    reasons: reasons && typeof reasons === "object" ? reasons : undefined,
    details: cell.details ? fromJson(cell.details) : undefined,
    error: cell.error && fromJson(cell.error),
  };
}
