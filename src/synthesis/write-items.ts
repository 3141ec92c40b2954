import pLimit from "p-limit";
import { chunksOf } from "../core/chunks.ts";
import { clip } from "../core/format.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";
import type { WrittenItem } from "../core/synthesis/item-plans.ts";
import { inputText } from "../core/workspace/template.ts";
import type { Slice } from "../jobs/index.ts";
import type { Tx } from "../storage/store.ts";
import type { createCopyFinder } from "./near-copies.ts";
import { type Progress, SEEDS_PER_CALL } from "./order.ts";
import { itemsRequest, type Material } from "./requests.ts";
import type { Seed } from "./seeds.ts";
import type { Ask, WriterReply } from "./writer-model.ts";

const NEAR_COPY = "It was a near copy of another item.";
const QUOTED_CHARACTERS = 300;

interface Writing {
  ask: Ask;
  material: Material;
  slice: Slice<Progress>;
  progress: Progress;
  /** The order's seeds, as in `progress.tries`. */
  seeds: Seed[];
  copies: ReturnType<typeof createCopyFinder>;
  samples: WrittenItem[];
  /** Runs in the transaction that commits the items' cost and the job's progress. */
  store(tx: Tx, items: WrittenItem[]): Promise<void>;
}

const unitOf = ({ number }: Seed): string => `seed_${String(number + 1).padStart(6, "0")}`;

export const writtenIn = ({ tries }: Progress): number => tries.filter((count) => count === null).length;

function draftFor(reply: WriterReply, seed: Seed, asked: Seed[]): JsonObject | string {
  if ("problem" in reply) return reply.problem;
  const { items } = reply.answer;
  const drafts = (Array.isArray(items) ? items : [reply.answer]).filter(isJsonObject);
  const numbered = (wanted: Seed): JsonObject | undefined =>
    drafts.find(({ scenario }) => Number(scenario) === wanted.number + 1);
  // Small models count from 1 whatever numbers they are given.
  const isInOrder = drafts.length === asked.length && !asked.every(numbered);
  return (isInOrder ? drafts[asked.indexOf(seed)] : numbered(seed)) ?? "The reply had no entry for it.";
}

/** Gives each seed that lacks one an item. A draft that is dropped is written again, up to three times in all. */
export async function writeItems({
  ask,
  material,
  slice,
  progress,
  seeds,
  copies,
  samples,
  store,
}: Writing): Promise<void> {
  const { tries, dropped } = progress;
  const placeOf = ({ number }: Seed): number => number - (seeds[0]?.number ?? 0);
  const rejected = new Map<number, string>();
  // A draft is compared with all that came before it, so replies are taken one at a time.
  const inTurn = pLimit(1);
  let fault: { error: unknown } | undefined;

  async function accept(seed: Seed, draft: JsonObject | string): Promise<WrittenItem | string> {
    const item = typeof draft === "string" ? draft : await material.form.read(draft);
    if (typeof item === "string") {
      dropped.misfits++;
      rejected.set(seed.number, item);
      return item;
    }
    if (copies.has(item.input)) {
      dropped.near_copies++;
      rejected.set(seed.number, `${NEAR_COPY} Write nothing like: ${clip(inputText(item.input), QUOTED_CHARACTERS)}`);
      return NEAR_COPY;
    }
    copies.add(item.input);
    return { ...item, tags: seed.tags, seed: seed.number };
  }

  async function take(asked: Seed[], reply: WriterReply): Promise<void> {
    // After a commit has failed, the counts in memory are ahead of the database.
    if (fault) return;
    const [items, succeeded, failed]: [WrittenItem[], string[], Array<[Seed, string]>] = [[], [], []];
    for (const seed of asked) {
      const item = await accept(seed, draftFor(reply, seed, asked));
      const count = (tries[placeOf(seed)] ?? 0) + 1;
      tries[placeOf(seed)] = typeof item === "string" ? count : null;
      if (typeof item !== "string") {
        items.push(item);
        succeeded.push(unitOf(seed));
      } else if (count === SEEDS_PER_CALL.length) failed.push([seed, item]);
    }
    const entries = failed.map(([seed, why]) => ({
      unit: unitOf(seed),
      entry: { stage: "generate" as const, message: `No draft could be used for "${seed.tags.join("; ")}". ${why}` },
    }));
    const report = { success: writtenIn(progress), checkpoint: progress, succeeded, failed: entries };
    await slice.commit(report, async (tx) => {
      await store(tx, items);
      if (reply.charges.length > 0) await slice.account.settle(tx, reply.charges);
    });
  }

  const noteFault = (error: unknown): void => {
    if (error !== slice.stopping.reason && error !== slice.aborted.reason) fault ??= { error };
  };

  async function write(asked: Seed[]): Promise<void> {
    if (fault || slice.stopping.aborted) return;
    const reply = await ask(itemsRequest(material, asked, rejected), "items");
    await inTurn(() => take(asked, reply).catch(noteFault));
  }

  const triedSo = (count: number): Seed[] => seeds.filter((seed) => tries[placeOf(seed)] === count);
  const sampled = triedSo(0).filter(({ number }) => samples.some(({ seed }) => seed === number));
  if (sampled.length > 0) {
    await take(sampled, { charges: [], answer: { items: samples.map((it) => ({ ...it, scenario: it.seed + 1 })) } });
  }
  for (const [count, size] of SEEDS_PER_CALL.entries()) {
    await pLimit(slice.concurrency).map(chunksOf(triedSo(count), size), (asked) => write(asked).catch(noteFault));
    if (fault) throw fault.error;
  }
}
