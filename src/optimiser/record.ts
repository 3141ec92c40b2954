import { z } from "zod";
import { chunksOf } from "../core/chunks.ts";
import { conflict } from "../core/errors.ts";
import { type CandidateSummary, Optimisation, TestComparison } from "../core/optimiser/optimisation.ts";
import { replacing } from "../storage/bulk-insert.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { OptimisationsTable } from "../storage/tables/optimiser.ts";
import type { Candidate } from "./search/search.ts";
import { SearchState } from "./search/state.ts";

/** What the job has done, beside the search's own state. */
export const Progress = z.object({
  stage: Optimisation.shape.stage,
  /** The calls that were made, as opposed to answered from storage. */
  calls: Optimisation.shape.calls,
  errors: z.number(),
  lastError: z.string().nullable(),
  /** What one output and its verdicts have lately cost. */
  perItem: z.object({ usd: z.number(), tokens: z.number(), calls: z.number() }).nullable(),
  winner: z.object({ run_config_id: z.string().nullable(), eval_config_id: z.string() }).nullable(),
  /** Null until the look is in the ledger. A winner gets none if cases that the search saw are now in test. */
  look: z.number().nullable(),
  comparison: TestComparison.nullable(),
});
export type Progress = z.infer<typeof Progress>;

export const NO_PROGRESS: Progress = {
  stage: "search",
  calls: { search: 0, test: 0 },
  errors: 0,
  lastError: null,
  perItem: null,
  winner: null,
  look: null,
  comparison: null,
};

export interface OptimisationRecord {
  cases: { train: string[]; val: string[] };
  state: SearchState;
  progress: Progress;
}

export async function insertRecord(tx: Tx, id: string, task_id: string, record: OptimisationRecord): Promise<void> {
  const { cases, state, progress } = record;
  const row: OptimisationsTable = {
    id,
    task_id,
    cases: toJson(cases),
    search: toJson<unknown>(state),
    progress: toJson<unknown>(progress),
  };
  await tx.insertInto("optimisations").values(row).execute();
}

export async function readRecord(db: Db, id: string): Promise<OptimisationRecord> {
  const row = await db
    .selectFrom("optimisations")
    .selectAll()
    .where("id", "=", id)
    .executeTakeFirstOrThrow(() => conflict("This optimisation's task has been deleted, and its candidates with it."));
  return {
    cases: fromJson(row.cases),
    state: SearchState.parse(fromJson(row.search)),
    progress: Progress.parse(fromJson(row.progress)),
  };
}

export async function updateRecord(tx: Tx, id: string, progress: Progress, state?: SearchState): Promise<void> {
  const changes = { progress: toJson<unknown>(progress), search: state && toJson<unknown>(state) };
  await tx.updateTable("optimisations").set(changes).where("id", "=", id).execute();
}

export async function storeCandidates(tx: Tx, optimisation_id: string, candidates: Candidate[]): Promise<void> {
  const key = ["optimisation_id", "number"] as const;
  for (const chunk of chunksOf(candidates)) {
    const rows = chunk.map(({ texts, item_ids, ...summary }) => ({
      optimisation_id,
      number: summary.number,
      summary: toJson(summary),
      details: toJson({ texts, item_ids }),
    }));
    await tx
      .insertInto("optimisation_candidates")
      .values(rows)
      .onConflict((on) => on.columns(key).doUpdateSet(replacing(rows, key)))
      .execute();
  }
}

const candidatesOf = (db: Db, id: string) =>
  db.selectFrom("optimisation_candidates").where("optimisation_id", "=", id).orderBy("number");

/** All of them, or those with these numbers. */
export async function readCandidates(db: Db, id: string, numbers?: number[]): Promise<Candidate[]> {
  const all = candidatesOf(db, id).select(["summary", "details"]);
  const rows = await (numbers ? all.where("number", "in", numbers) : all).execute();
  return rows.map(({ summary, details }) => ({ ...fromJson(summary), ...fromJson(details) }));
}

export const readSummaries = async (db: Db, id: string): Promise<CandidateSummary[]> =>
  (await candidatesOf(db, id).select("summary").execute()).map(({ summary }) => fromJson(summary));
