import { conflict, invalid } from "../../core/errors.ts";
import type { EvalRun } from "../../core/evals/scope.ts";
import { formatList } from "../../core/format.ts";
import { includesTest } from "../../operations/seal.ts";
import type { Db } from "../../storage/store.ts";
import { gridCell, shownCells } from "../results/grid.ts";
import { asLabel, itemPages } from "../results/scan.ts";
import { viewOf } from "../results/view.ts";
import type { Services } from "../services.ts";
import type { RunRequest } from "./requests.ts";

/** They are kept in the job's arguments. A screening needs far fewer. */
const MOST_FAILURES = 500;

/** The items that a run config fails now. They are fixed when the job starts, so that it covers the same on resuming. */
export async function findFailures(
  services: Services,
  db: Db,
  { failures_of, labels }: Pick<RunRequest, "failures_of" | "labels">,
  { eval_id, eval_config_id, split }: Pick<EvalRun, "eval_id" | "eval_config_id" | "split">,
): Promise<EvalRun["failures"]> {
  if (failures_of === undefined) {
    if (labels) throw invalid("`labels` narrows `failures_of`. Give that too, or leave labels out.");
    return undefined;
  }
  if (split === null || includesTest(split)) throw invalid("`failures_of` takes the failures of train or of val.");
  const view = await viewOf(services, db, { eval_id, eval_config_id, split, run_config_ids: [failures_of] }, []);
  const [column] = view.columns;
  if (!column) throw new Error("A view of one run config has no column");

  const positions: number[] = [];
  for await (const page of itemPages(services, db, view)) {
    const items = page.filter(({ expected }) => !labels || labels.some((label) => label.trim() === asLabel(expected)));
    const cells = await shownCells(db, view, column, items);
    const failed = items.filter((_, index) => gridCell(cells[index] ?? [], view.score)?.failed);
    if (positions.push(...failed.map(({ position }) => position)) >= MOST_FAILURES) break;
  }
  const { name } = column.config;
  if (positions.length > 0) return { of: name, positions: positions.slice(0, MOST_FAILURES) };
  const among = labels ? ` among the items labelled ${formatList(labels)}` : "";
  throw conflict(`"${name}" has no stored failure on ${split}${among}. Run it there first, or run all of the split.`);
}
