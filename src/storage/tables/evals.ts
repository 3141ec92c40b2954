import type { ItemFilter, JudgeSpec } from "../../core/evals/evals.ts";
import type { Score } from "../../core/evals/scores.ts";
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
}
