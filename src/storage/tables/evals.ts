import type { Comparison } from "../../core/evals/comparisons.ts";
import type { ItemFilter } from "../../core/evals/evals.ts";
import type { Score } from "../../core/evals/scores.ts";
import type { JudgeSpec } from "../../core/judges/index.ts";
import type { Author } from "../../core/schemas.ts";
import type { Json } from "../json.ts";

export interface EvalsTables {
  evals: {
    id: string;
    task_id: string;
    /** Order of creation within the task. */
    position: number;
    name: Json<string>;
    filter: Json<ItemFilter>;
    scores: Json<Score[]>;
    default_eval_config_id: string | null;
    author: Json<Author>;
    created_at: number;
  };
  eval_configs: {
    id: string;
    eval_id: string;
    /** Order of creation within the eval. */
    position: number;
    name: Json<string>;
    judge: Json<JudgeSpec>;
    parent_id: string | null;
    author: Json<Author>;
    created_at: number;
  };
  /** The scorers that a person has opened to agents. */
  open_scorers: { fingerprint: string };
  /** The ledger: each result on test that an agent has asked for. It outlives the judges and run configs that it names. */
  test_looks: {
    task_id: string;
    /** Rises when a person replaces the test items, which starts a new ledger. */
    test_set: number;
    /** Counts the ledger's results from 1. */
    number: number;
    /** The first two results under a judge share a look. */
    look: number;
    eval_config_id: string;
    run_config_id: string;
    generation: number;
    repeats: number;
    /** The fingerprint of the task's output schema, which is part of every request. */
    output_schema: string;
    /** The numbers of the results that the look was taken to compare, fixed before its figures were known. */
    baseline: number | null;
    candidate: number | null;
    created_at: number;
  };
  comparisons: {
    id: string;
    task_id: string;
    eval_id: string;
    /** Order of creation within the task. */
    position: number;
    /** 1 if a person made it on test items, so that no ledger corrects it. */
    sealed: number;
    comparison: Json<Comparison>;
  };
}
