import { sql } from "kysely";
import { sum } from "../../core/statistics/evidence.ts";
import { bulkInserter, replacing } from "../../storage/bulk-insert.ts";
import { toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { CellsTable } from "../../storage/tables/results.ts";
import type { StoredItem } from "../../workspace/index.ts";
import type { Generations } from "../executor/cache.ts";
import type { CaseResult } from "../executor/executor.ts";
import type { TestCase } from "../executor/plan.ts";
import { mergeVerdicts, verdictColumns } from "../judges/verdicts.ts";
import { PREVIEW_LENGTH } from "../results/cells.ts";
import { unitName } from "./evaluate-slice.ts";
import { runDeleted } from "./runs.ts";

export type NewCell = Omit<CellsTable, "run_id" | "latest" | "version">;

export type CellItem = Pick<StoredItem, "id" | "position" | "revision">;

type CellResult = Omit<CaseResult<TestCase>, "testCase"> & { testCase: { item: CellItem; repeat: number } };

export function toCell(
  { testCase, output, baseline, verdicts, error, failedKey }: CellResult,
  generation: number,
): NewCell {
  const { item, repeat } = testCase;
  const verdict = mergeVerdicts(verdicts);
  const paid = verdicts.flatMap(({ row }) => row ?? []);
  const costs = paid.map(({ cost_usd }) => cost_usd);
  return {
    position: item.position,
    repeat,
    generation,
    item_id: item.id,
    item_revision: item.revision,
    output_key: output?.row?.key ?? failedKey ?? null,
    output_generation: output?.row?.generation ?? null,
    baseline_key: baseline?.row?.key ?? null,
    score_key: paid.map(({ key }) => key).join(" ") || null,
    score_generation: paid.length > 0 ? Math.max(...paid.map((row) => row.generation)) : null,
    preview: output ? toJson(output.value.text.slice(0, PREVIEW_LENGTH)) : null,
    ...verdictColumns(verdict),
    details: verdict?.details ? toJson(verdict.details) : null,
    error: error ? toJson(error) : null,
    cut_off: output?.value.flaw?.kind === "truncated" ? 1 : 0,
    cost_usd: output?.row ? output.row.cost_usd : 0,
    input_tokens: output?.row?.input_tokens ?? 0,
    output_tokens: output?.row?.output_tokens ?? 0,
    latency_ms: output?.row?.latency_ms ?? null,
    judge_cost_usd: costs.every((cost) => cost !== null) ? sum(costs) : null,
  };
}

const RESULT_COLUMNS = [
  "generation",
  "scores",
  "error",
  "output_key",
  "output_generation",
  "score_key",
  "score_generation",
] as const;

export type CellState = Pick<CellsTable, "item_revision" | "version" | (typeof RESULT_COLUMNS)[number]>;

export const isSameResult = (stored: CellState, cell: NewCell): boolean =>
  RESULT_COLUMNS.every((column) => stored[column] === cell[column]);

/** The newest cells of these test cases within the generations, by `unitName`. */
export async function cellStates(
  db: Db,
  runId: string,
  cases: Array<{ item: CellItem }>,
  { first, last }: Generations,
): Promise<Map<string, CellState>> {
  const rows = await db
    .selectFrom("cells")
    .select(["position", "repeat", "item_revision", "version", ...RESULT_COLUMNS])
    .where("run_id", "=", runId)
    .where("position", "in", [...new Set(cases.map(({ item }) => item.position))])
    .where("generation", ">=", first)
    .where("generation", "<=", last)
    .orderBy("position")
    .orderBy("repeat")
    .orderBy("generation")
    .execute();
  return new Map(rows.map((row) => [unitName(row.position, row.repeat), row]));
}

const KEY = ["run_id", "position", "repeat", "generation"] as const;

/** A job that read an output before a fresh job replaced it must not put the old one back. */
const NOT_OLDER = sql<boolean>`not coalesce(
  cells.output_key = excluded.output_key and cells.output_generation > excluded.output_generation, false)`;

/** Returns the function that stores cells in a run, in place of any that they have superseded. */
export function cellStorer(runId: string): (tx: Tx, cells: NewCell[]) => Promise<void> {
  const insert = bulkInserter<CellsTable>((tx, rows) =>
    tx
      .insertInto("cells")
      .values(rows)
      .onConflict((on) => on.columns(KEY).doUpdateSet(replacing(rows, KEY)).where(NOT_OLDER)),
  );
  return async (tx, cells) => {
    const run = await tx
      .updateTable("runs")
      .set((eb) => ({ version: eb("version", "+", 1) }))
      .where("id", "=", runId)
      .returning(["version", "generation"])
      .executeTakeFirst();
    if (!run) throw runDeleted();
    await insert(
      tx,
      cells.map((cell) => ({ run_id: runId, latest: 1, version: run.version, ...cell })),
    );
    if (run.generation > 0) await markSuperseded(tx, runId, [...new Set(cells.map(({ position }) => position))]);
  };
}

async function markSuperseded(tx: Tx, runId: string, positions: number[]): Promise<void> {
  await tx
    .updateTable("cells")
    .set({ latest: 0 })
    .where("run_id", "=", runId)
    .where("position", "in", positions)
    .where("latest", "=", 1)
    .where(({ exists, selectFrom }) =>
      exists(
        selectFrom("cells as newer")
          .select("newer.generation")
          .whereRef("newer.run_id", "=", "cells.run_id")
          .whereRef("newer.position", "=", "cells.position")
          .whereRef("newer.repeat", "=", "cells.repeat")
          .whereRef("newer.generation", ">", "cells.generation"),
      ),
    )
    .execute();
}
