import { setMaxListeners } from "node:events";
import { conflict } from "../core/errors.ts";
import { plural } from "../core/format.ts";
import type { WrittenItem } from "../core/synthesis/item-plans.ts";
import { checkSpending } from "../evals/run/access.ts";
import type { Services } from "../evals/services.ts";
import type { Slice, Worker } from "../jobs/index.ts";
import { AGENT_VIEWER, SYSTEM } from "../operations/caller.ts";
import type { Tx } from "../storage/store.ts";
import { fingerprintOf } from "../workspace/hash.ts";
import type { StoredItem } from "../workspace/index.ts";
import { openBatch } from "../workspace/items/batch.ts";
import { relativesOf } from "../workspace/items/read.ts";
import { createCopyFinder } from "./near-copies.ts";
import { estimateOrder, materialFor, Order, Progress, SEEDS_PER_CALL } from "./order.ts";
import { planOutline } from "./plan-outline.ts";
import { getPlan, lockPlan, NOTHING_DROPPED, type StoredPlan, savePlan } from "./plans.ts";
import { type Seed, seedsOf } from "./seeds.ts";
import { writeItems, writtenIn } from "./write-items.ts";
import { createAsk } from "./writer-model.ts";

/** Bounds the memory that finding near copies takes. */
const MOST_ITEMS_COMPARED = 10_000;

/** Plans an outline and writes samples, or writes items into the task. */
export function createWritingWorker(services: Services): Worker<Order, Progress> {
  const { platform, models, workspace } = services;
  const { db } = platform.store;

  /**
   * What an agent gets to read must not depend on people's test items. Synthetic ones are compared with all the same,
   * or a second order could bring copies of them into train.
   */
  async function copyFinderFor({ task_id, stage, by_agent, brief }: Order) {
    const copies = createCopyFinder();
    for (const line of brief.examples.split("\n")) copies.add(line);
    const counts = ({ split, synthetic }: StoredItem): boolean =>
      split !== "test" || synthetic || (stage === "items" && !by_agent);
    let compared = 0;
    for await (const page of workspace.items.pages(db, { task_id })) {
      for (const item of page) if (counts(item) && compared++ < MOST_ITEMS_COMPARED) copies.add(item.input);
      if (compared >= MOST_ITEMS_COMPARED) break;
    }
    return copies;
  }

  /** The job deals the items, so they may go to test. An agent's order still earns it no new looks there. */
  async function addItems(tx: Tx, order: Order, seeds: Seed[], written: WrittenItem[]): Promise<void> {
    if (written.length === 0) return;
    const { task_id, plan_id, version, first_seed } = order;
    const grouped = written.map(({ seed, ...item }) => ({
      ...item,
      synthetic: true,
      group: `seed ${fingerprintOf([plan_id, version, item.tags]).slice(0, 10)}`,
      split: seeds[seed - first_seed]?.split,
    }));
    // A person may have moved a seed's earlier items.
    const relatives = await relativesOf(tx, task_id, grouped);
    const items = grouped.map((item) => ({
      ...item,
      split: relatives.find(({ group }) => group === item.group)?.split ?? item.split,
    }));
    const batch = await openBatch(tx, platform.clock, { task_id, caller: order.by_agent ? AGENT_VIEWER : SYSTEM });
    await (await batch.prepare(tx, items))(tx);
    await batch.publish(tx);
  }

  /** An edit or a later job may have taken the plan over. Items are still worth having then, and samples are not. */
  async function updatePlan(tx: Tx, order: Order, slice: Slice, change: (plan: StoredPlan) => Partial<StoredPlan>) {
    const plan = await lockPlan(tx, order.plan_id);
    if (plan.job_id === slice.jobId) await savePlan(tx, { ...plan, ...change(plan) });
  }

  return {
    type: "write_items",
    params: Order,
    checkpoint: Progress,
    canPause: true,

    async describe(db, { task_id, plan_id, stage, count, brief }) {
      const { name } = await workspace.tasks.get(db, task_id);
      const title = `Write ${plural(count, stage === "samples" ? "sample" : "item")} for ${name}`;
      return { title, task_id, plan_id, model: brief.model };
    },

    async admit(tx, { stage, plan_id, version, brief }, caller, grantId) {
      if (stage === "samples" && (await lockPlan(tx, plan_id)).version !== version) {
        throw conflict("The plan has been edited since this job began. Write new samples for it instead.");
      }
      await checkSpending(models, tx, [brief], caller, grantId);
    },

    async estimate(db, order, caller, jobId) {
      const { progress } = await services.jobs.get(db, jobId, caller);
      const task = await workspace.tasks.get(db, order.task_id);
      return estimateOrder(services, db, task, order, order.count - progress.success);
    },

    async run(order, slice) {
      const { brief, first_seed, count } = order;
      setMaxListeners(0, slice.stopping, slice.aborted);
      const task = await workspace.tasks.get(db, order.task_id);
      const ask = await createAsk(services, brief.model, slice);
      const fresh = {
        outline: order.outline,
        tries: Array<number | null>(count).fill(0),
        dropped: { ...NOTHING_DROPPED },
      };
      const progress = slice.checkpoint ?? fresh;
      const isRetry =
        slice.onlyErrors || (writtenIn(progress) === 0 && progress.tries.every((it) => it === SEEDS_PER_CALL.length));
      if (isRetry) progress.tries = progress.tries.map((tries) => (tries === SEEDS_PER_CALL.length ? 0 : tries));

      const outline =
        progress.outline ??
        (await planOutline(ask, await materialFor(services, db, task, order), (charges, outline) => {
          progress.outline = outline;
          return slice.commit({ success: 0, checkpoint: progress }, async (tx) => {
            await updatePlan(tx, order, slice, () => ({ outline }));
            if (charges.length > 0) await slice.account.settle(tx, charges);
          });
        }));
      const seeds = seedsOf(outline, first_seed + count, order.proportions).slice(first_seed);
      const copies = await copyFinderFor(order);
      if (order.stage === "samples")
        for (const { input } of (await getPlan(db, order.plan_id)).samples) copies.add(input);

      await writeItems({
        ...{ ask, slice, progress, seeds, copies },
        material: await materialFor(services, db, task, { brief, outline }),
        samples: order.samples,
        async store(tx, items) {
          await updatePlan(tx, order, slice, ({ samples }) => ({
            dropped: progress.dropped,
            samples: order.stage === "samples" ? [...samples, ...items].sort((a, b) => a.seed - b.seed) : samples,
          }));
          if (order.stage === "items") await addItems(tx, order, seeds, items);
        },
      });
    },
  };
}
