import { hash } from "node:crypto";
import { chunksOf } from "../../core/chunks.ts";
import type { Eval } from "../../core/evals/evals.ts";
import type { EvalRun } from "../../core/evals/scope.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Db } from "../../storage/store.ts";
import { type ItemFilter, type PageOptions, type StoredItem, toItem, type Workspace } from "../../workspace/index.ts";
import { readPages } from "../../workspace/read-pages.ts";

const SAMPLED_PER_PAGE = 100;
const CASES_PER_PAGE = 250;

/** An item without its content. A row holds the two marks as numbers. */
export type BareItem = Pick<StoredItem, "id" | "position" | "revision" | "copy_hash" | "group"> &
  Record<"synthetic" | "confirmed", boolean | number>;

/** The items that a run covers. */
export interface Selection {
  count(): Promise<number>;
  /** In order of position. */
  pages(options?: PageOptions): AsyncGenerator<StoredItem[]>;
  /** As `pages`, and several times as fast where no item's content is needed to select it. */
  barePages(after?: number): AsyncGenerator<BareItem[]>;
}

export function select(
  db: Db,
  { items }: Workspace,
  { task_id, filter: { tags } }: Pick<Eval, "task_id" | "filter">,
  { split, sample, seed, failures }: Pick<EvalRun, "split" | "sample" | "seed" | "failures">,
): Selection {
  const filter: ItemFilter = { task_id, splits: split ? [split] : undefined, tag: tags[0] };
  let drawn: Promise<number[]> | undefined;

  async function* matching(options?: PageOptions): AsyncGenerator<StoredItem[]> {
    for await (const page of items.pages(db, filter, options)) {
      const kept = tags.length > 1 ? page.filter((item) => tags.every((tag) => item.tags.includes(tag))) : page;
      if (kept.length > 0) yield kept;
    }
  }

  async function choose(): Promise<number[]> {
    const random = sample === null ? [] : await draw(matching(), sample, seed);
    return failures ? [...new Set([...failures.positions, ...random])].sort((a, b) => a - b) : random;
  }

  async function* sampled({ slice = { index: 0, of: 1 }, after = 0 }: PageOptions = {}): AsyncGenerator<StoredItem[]> {
    drawn ??= choose();
    const positions = (await drawn).filter((position) => position > after);
    for await (const wanted of yieldBetween(chunksOf(positions, SAMPLED_PER_PAGE))) {
      const query = items.query(db, filter).selectAll().where("items.position", "in", wanted);
      const rows = (await query.orderBy("items.position").execute()).filter(
        (row) => row.bucket % slice.of === slice.index,
      );
      if (rows.length > 0) yield rows.map(toItem);
    }
  }

  const isDrawn = sample !== null || Boolean(failures);
  const pages = isDrawn ? sampled : matching;

  return {
    pages,
    barePages(after = 0) {
      if (isDrawn || tags.length > 0) return pages({ after });
      const bare = items
        .query(db, filter)
        .select(["items.id", "items.position", "items.revision", "items.copy_hash", "items.group"])
        .select(["items.synthetic", "items.confirmed"])
        .orderBy("items.position");
      return readPages<BareItem>((last, limit) =>
        bare
          .where("items.position", ">", last?.position ?? after)
          .limit(limit)
          .execute(),
      );
    },
    async count() {
      if (failures) {
        let total = 0;
        for await (const page of sampled()) total += page.length;
        return total;
      }
      let total = tags.length > 1 ? 0 : await items.count(db, filter);
      if (tags.length > 1) for await (const page of matching()) total += page.length;
      return Math.min(total, sample ?? total);
    },
  };
}

/** Each repeat of each item, in pages of a bounded size however many repeats there are. */
export async function* testCases<Item>(
  pages: AsyncIterable<Item[]>,
  repeats: number,
): AsyncGenerator<Array<{ item: Item; repeat: number }>> {
  for await (const page of pages) {
    for await (const items of yieldBetween(chunksOf(page, Math.ceil(CASES_PER_PAGE / repeats)))) {
      yield items.flatMap((item) => Array.from({ length: repeats }, (_, repeat) => ({ item, repeat })));
    }
  }
}

/**
 * The positions of the items that rank first by a hash of the seed. Every run config gets the same sample, and a
 * larger sample holds a smaller one, so what a first try paid for is used again.
 */
async function draw(pages: AsyncIterable<StoredItem[]>, size: number, seed: number): Promise<number[]> {
  let best: Array<{ rank: number; position: number }> = [];
  const trim = (): void => {
    best = best.sort((a, b) => a.rank - b.rank).slice(0, size);
  };
  for await (const page of pages) {
    for (const { position } of page) {
      best.push({ position, rank: Number.parseInt(hash("sha1", `${seed}/${position}`).slice(0, 12), 16) });
    }
    if (best.length >= 2 * size) trim();
  }
  trim();
  return best.map(({ position }) => position).sort((a, b) => a - b);
}
