import type { Reasons, Verdict } from "../../core/evals/scores.ts";
import type { PairVerdict, VerdictDetails } from "../../core/evals/verdict-details.ts";
import type { Output } from "../../core/workspace/outputs.ts";
import type { Json } from "../json.ts";

/** What a model call cost when it was made. A result that is reused keeps these figures and is not charged again. */
interface Paid {
  /** Null where the price is unknown. */
  cost_usd: number | null;
  input_tokens: number;
  output_tokens: number;
  /** The test item that it was made for, if any. While that is in test, no item outside test reuses it. */
  test_item_id: string | null;
}

/** One judge on one run config: the owner of a column of cells. */
export interface RunsTable {
  id: string;
  eval_config_id: string;
  run_config_id: string;
  /** Raised by every commit of cells, so that whatever is computed from them can be cached. */
  version: number;
  /** The highest generation that a job has asked of it. */
  generation: number;
}

/** An answer of a model. Never changed, and shared by every cell that makes the same request. */
export interface OutputsTable extends Paid {
  /** Stands for the whole request and the repeat number. */
  key: string;
  generation: number;
  output: Json<Output>;
  latency_ms: number | null;
}

/** A verdict that was paid for. Checks cost nothing, so theirs are only in `cells`. */
export interface ScoresTable extends Paid {
  /** Stands for all that the judge saw. */
  key: string;
  generation: number;
  verdict: Json<Verdict>;
}

/**
 * One repeat of one item in a run. It has `scores` or an `error`, or both where only some judges of a panel failed. It
 * counts only while `latest` is 1 and its item still exists at `item_revision`, so readers join the item by id and
 * revision.
 */
export interface CellsTable {
  run_id: string;
  /** The item's position. Cells are stored, and paged, in this order. */
  position: number;
  repeat: number;
  generation: number;
  /** 0 once a later generation has this position and repeat. */
  latest: number;
  /** The run's version when it was written. */
  version: number;
  item_id: string;
  item_revision: number;
  /** With `output_generation`, names a row of `outputs`. Null for a logged output. If generating failed, it stands alone. */
  output_key: string | null;
  output_generation: number | null;
  /** The row of `outputs` that a pairwise judge compared it with. */
  baseline_key: string | null;
  /** The keys of its rows of `scores`, with spaces between, and the newest of their generations. Null for checks. */
  score_key: string | null;
  score_generation: number | null;
  /** The start of the output's text, so that a page of results reads no whole output. */
  preview: Json<string> | null;
  /** Each score by its key, in its own range. */
  scores: Json<Record<string, number>> | null;
  reason: Json<string | Reasons> | null;
  details: Json<VerdictDetails> | null;
  error: Json<CellError> | null;
  /** 1 if the output reached its token limit. */
  cut_off: 0 | 1;
  /** Of the output. These four are copied here so that a summary reads one table. */
  cost_usd: number | null;
  input_tokens: number;
  output_tokens: number;
  latency_ms: number | null;
  /** Of the verdict: 0 for a check, null where the price is unknown. */
  judge_cost_usd: number | null;
}

export interface CellError {
  stage: "generate" | "judge";
  /** The provider's or the judge's own words. */
  message: string;
  /** The replies of a judge that could not be read. */
  replies?: string[];
}

/** A pairwise judge's verdict on two outputs that a person compared, with output A as the baseline's. */
export interface PreferenceCellsTable {
  eval_config_id: string;
  preference_id: string;
  item_revision: number;
  /** Null where the judge failed. */
  verdict: Json<Pick<PairVerdict, "winner" | "orders">> | null;
}

/** A judge's verdict on an output that a person rated. Its `scores` and `error` are as a cell's. */
export interface CalibrationCellsTable {
  eval_config_id: string;
  rating_id: string;
  item_revision: number;
  scores: Json<Record<string, number>> | null;
  reason: Json<string | Reasons> | null;
  error: Json<CellError> | null;
}

export interface ResultsTables {
  runs: RunsTable;
  outputs: OutputsTable;
  scores: ScoresTable;
  cells: CellsTable;
  calibration_cells: CalibrationCellsTable;
  preference_cells: PreferenceCellsTable;
  /** One row. Outputs are shared across the workspace, so generations are numbered across it too. */
  generations: { id: number; last: number };
}
