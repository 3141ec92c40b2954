import type { Author } from "../../core/schemas.ts";
import type { Brief, Dropped, WrittenItem } from "../../core/synthesis/item-plans.ts";
import type { Outline } from "../../core/synthesis/outline.ts";
import type { Json } from "../json.ts";

export interface PlanContent extends Brief {
  outline: Outline | null;
  samples: WrittenItem[];
  dropped: Dropped;
  version: number;
  /** How many seeds have been ordered since the last edit. A further order goes on from there. */
  next_seed: number;
  /** The job may have been deleted. */
  job_id: string | null;
  author: Author;
}

export interface SynthesisTables {
  item_plans: { id: string; task_id: string; number: number; created_at: number; content: Json<PlanContent> };
}
