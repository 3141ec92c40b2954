import type { ReviewResult, ReviewSubject } from "../../core/reviews/queues.ts";
import type { Author } from "../../core/schemas.ts";
import type { Json } from "../json.ts";
import type { CellsTable } from "./results.ts";

/** An item's cluster, and then the judge's score for each run config. */
export type JudgedItem = [cluster: number, ...scores: number[]];

export type OutputKey = Pick<CellsTable, "output_key" | "output_generation">;

export interface ReviewsTables {
  review_queues: {
    id: string;
    task_id: string;
    eval_config_id: string;
    /** Order of creation within the task. */
    position: number;
    /** 1 if a person drew it from test items, so that agents learn nothing of it. */
    sealed: number;
    subject: Json<ReviewSubject>;
    status: "open" | "done";
    size: number;
    /** 1, and one more for each extension. */
    rounds: number;
    look: number;
    rater_ids: Json<string[] | null>;
    raters_per_item: number;
    result: Json<ReviewResult | null>;
    author: Json<Author>;
    /** It is told when the queue is done. */
    conversation_id: string | null;
    created_at: number;
  };
  /** Every item that a queue could draw, in the order of the draw. Apart, since only finishing the queue reads it. */
  review_populations: { queue_id: string; items: Json<JudgedItem[]> };
  /** Those past the queue's size wait for an extension, so that nobody chooses them with a result in view. */
  review_entries: {
    queue_id: string;
    /** From 1. */
    number: number;
    /** No foreign key: an entry whose item is deleted must go on counting as missing. */
    item_id: string;
    item_revision: number;
    outputs: Json<OutputKey[]>;
    /** 1 if the candidate is shown first. */
    swapped: number;
    state: "open" | "rated" | "skipped";
  };
  /** Kept apart from `ratings`, which a person may change later with the judge's verdict in view. */
  review_answers: {
    queue_id: string;
    number: number;
    rater_id: string;
    /** `claimed` while the rater has it on screen. */
    state: "claimed" | "rated" | "skipped";
    /** One for each run config, on the scale that was asked for. */
    ratings: Json<number[]>;
    /** The queue's round in which it was given. Once that has ended, it can't be changed. */
    round: number;
    updated_at: number;
  };
}
