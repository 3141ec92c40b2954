import type { OptimisationCandidate } from "../../core/optimiser/optimisation.ts";
import type { Json } from "../json.ts";

export interface OptimisationsTable {
  /** Its job's. */
  id: string;
  task_id: string;
  /** The ids of the train and val cases, in the order in which the search takes them. */
  cases: Json<{ train: string[]; val: string[] }>;
  /** As it stood after the last whole step. Only the optimiser knows the shape of this and of `progress`. */
  search: Json<unknown>;
  /** Stored with every batch of results. */
  progress: Json<unknown>;
}

export interface OptimisationCandidatesTable {
  optimisation_id: string;
  number: number;
  summary: Json<Omit<OptimisationCandidate, "texts" | "item_ids">>;
  details: Json<Pick<OptimisationCandidate, "texts" | "item_ids">>;
}

/** The cached results that a task's searches have used. No cell points to them, and they must go when the task does. */
export interface SearchResultsTable {
  task_id: string;
  cache_table: "outputs" | "scores";
  key: string;
}

export interface OptimiserTables {
  optimisations: OptimisationsTable;
  optimisation_candidates: OptimisationCandidatesTable;
  search_results: SearchResultsTable;
}
