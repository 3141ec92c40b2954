import { z } from "zod";
import { chunksOf } from "../core/chunks.ts";
import type { Estimate } from "../core/evals/estimate.ts";
import { Id } from "../core/ids.ts";
import { Brief, Dropped, SAMPLES, WrittenItem } from "../core/synthesis/item-plans.ts";
import { Outline } from "../core/synthesis/outline.ts";
import type { Item } from "../core/workspace/items.ts";
import { Proportions, type Task } from "../core/workspace/tasks.ts";
import { createTotal } from "../evals/executor/estimate.ts";
import type { Services } from "../evals/services.ts";
import { estimateTokens } from "../models/index.ts";
import type { Db } from "../storage/store.ts";
import { itemFormOf } from "./item-form.ts";
import { itemsRequest, type Material, outlineRequest } from "./requests.ts";
import type { Seed } from "./seeds.ts";
import { likelyCall } from "./writer-model.ts";

const EXAMPLE_ITEMS = 6;
const LIKELY_ITEM_TOKENS = 150;
const LIKELY_OUTLINE_TOKENS = 600;
const LIKELY_SEED: Seed = { number: 0, tags: ["A dimension: its value. ".repeat(4)], split: "train" };

/** Seeds in a call, on each try. A reply that was cut off or muddled may do better with fewer. */
export const SEEDS_PER_CALL = [5, 2, 1];

/** What a job is to write. It holds a copy of the plan, which may be edited before the job's errors are tried again. */
export const Order = z.object({
  plan_id: Id,
  task_id: Id,
  stage: z.enum(["samples", "items"]),
  brief: Brief,
  /** Null where the job plans it first. */
  outline: Outline.nullable(),
  /** The plan's version. Seeds of different versions are different groups. */
  version: z.number().int(),
  proportions: Proportions,
  first_seed: z.number().int(),
  count: z.number().int(),
  /** Written and paid for already. */
  samples: z.array(WrittenItem),
  by_agent: z.boolean(),
});
export type Order = z.infer<typeof Order>;

export const Progress = z.object({
  outline: Outline.nullable(),
  /** For each seed of the order, how many of its drafts were dropped; null once it has its item. */
  tries: z.array(z.number().int().nullable()),
  dropped: Dropped,
});
export type Progress = z.infer<typeof Progress>;

export type TaskForm = Pick<Task, "input_schema" | "output_schema"> & { id?: string };

/** Examples come from train alone, and never from what a model wrote, whose habits they would pass on. */
export async function materialFor(
  { workspace }: Services,
  db: Db,
  task: TaskForm,
  { brief, outline }: Pick<Order, "brief" | "outline">,
): Promise<Material> {
  let train: Item[] = [];
  for await (train of task.id ? workspace.items.pages(db, { task_id: task.id, splits: ["train"] }) : []) break;
  const real = train.filter(({ synthetic, confirmed }) => !synthetic || confirmed);
  const items = real.filter((_, at) => at % Math.ceil(real.length / EXAMPLE_ITEMS) === 0);
  return { brief, items, form: await itemFormOf(task, train, outline?.labels ?? []) };
}

/** What the order's outline, if it has none, and so many of its items would cost. */
export async function estimateOrder(
  services: Services,
  db: Db,
  task: TaskForm,
  order: Pick<Order, "brief" | "outline" | "samples">,
  items = SAMPLES,
): Promise<Estimate> {
  const model = await services.models.describe(order.brief);
  const material = await materialFor(services, db, task, order);
  const known = [...order.samples, ...material.items].map(({ input, expected }) => JSON.stringify({ input, expected }));
  const itemTokens = known.length > 0 ? 20 + estimateTokens(known.join()) / known.length : LIKELY_ITEM_TOKENS;
  const calls = [...chunksOf(Array<Seed>(items).fill(LIKELY_SEED), SEEDS_PER_CALL[0])].map((seeds) =>
    likelyCall(model, itemsRequest(material, seeds), Math.round(seeds.length * itemTokens)),
  );
  if (!order.outline) calls.push(likelyCall(model, outlineRequest(material), LIKELY_OUTLINE_TOKENS));
  const total = createTotal();
  total.add("writing", calls);
  return { items, ...total.estimate([model], [], 1) };
}
