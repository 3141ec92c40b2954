import type { Split } from "../../core/schemas.ts";
import type { SplitOverlap } from "../../core/workspace/tasks.ts";
import type { Db } from "../../storage/store.ts";
import { readPages } from "../read-pages.ts";
import { shortHash } from "../split.ts";
import { type Links, query } from "./read.ts";
import type { ItemRow } from "./rows.ts";

const MOST_EXAMPLES = 5;

/**
 * A cluster is the items that are near copies or in one group, directly or through others. It belongs in one split,
 * and is one piece of evidence. This is a union-find whose roots are the earliest members.
 */
export function createClusters() {
  const nodes = new Map<string | number, number>();
  const parents: number[] = [];

  function rootOf(link: string | number): number {
    let node = nodes.get(link) ?? parents.push(parents.length) - 1;
    nodes.set(link, node);
    for (let parent = parents[node] ?? node; parent !== node; parent = parents[node] ?? node) {
      parents[node] = parents[parent] ?? parent;
      node = parent;
    }
    return node;
  }

  return {
    add({ copy_hash, group }: Links): void {
      if (group === null) return;
      const roots = [rootOf(shortHash(copy_hash)), rootOf(group)];
      parents[Math.max(...roots)] = Math.min(...roots);
    },
    /** A small whole number, which is final once every item has been added. */
    of: ({ copy_hash }: Pick<Links, "copy_hash">): number => rootOf(shortHash(copy_hash)),
  };
}
export type Clusters = ReturnType<typeof createClusters>;

type Member = Links & Pick<ItemRow, "id" | "position" | "split" | "bucket" | "origin">;

/** A task's items in order, each with its cluster. It reads them twice, and never their content. */
export async function* clusteredItems(db: Db, task_id: string): AsyncGenerator<Array<Member & { cluster: number }>> {
  const items = query(db, { task_id }).select(["id", "position", "split", "bucket", "copy_hash", "group", "origin"]);
  const pages = () =>
    readPages<Member>((last, limit) =>
      items
        .where("position", ">", last?.position ?? 0)
        .orderBy("position")
        .limit(limit)
        .execute(),
    );
  const clusters = createClusters();
  for await (const page of pages()) for (const item of page) clusters.add(item);
  for await (const page of pages()) yield page.map((item) => ({ ...item, cluster: clusters.of(item) }));
}

/** The items that are in another split than the first of their cluster. */
export async function splitOverlap(db: Db, taskId: string): Promise<SplitOverlap> {
  const splits = new Map<number, Split>();
  const overlap: SplitOverlap = { items: 0, example_ids: [] };
  for await (const page of clusteredItems(db, taskId)) {
    for (const { id, cluster, split } of page) {
      if (!splits.has(cluster)) splits.set(cluster, split);
      else if (splits.get(cluster) !== split && overlap.items++ < MOST_EXAMPLES) overlap.example_ids.push(id);
    }
  }
  return overlap;
}
