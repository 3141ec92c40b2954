import type { Split } from "../../core/schemas.ts";
import { shortHash } from "../split.ts";
import type { Links } from "./read.ts";

export interface Placement {
  split: Split;
  bucket: number;
}

/** `cluster` is set where all of the new items were looked at beforehand, to find those that are linked through others. */
export type NewLinks = Links & { cluster?: number };

/** Where the first item of each cluster, group and set of near copies was put, so that the later ones can join it. */
export function createPlacements() {
  const byCluster = new Map<number, Placement>();
  const byGroup = new Map<string, Placement>();
  const byCopy = new Map<number, Placement>();

  return {
    hasCopy: ({ copy_hash }: Links): boolean => byCopy.has(shortHash(copy_hash)),
    hasGroup: ({ group }: Links): boolean => group !== null && byGroup.has(group),

    /** Of its earlier relatives. It belongs with the first. */
    of: ({ cluster = -1, group, copy_hash }: NewLinks): Placement[] =>
      [byGroup.get(group ?? ""), byCopy.get(shortHash(copy_hash)), byCluster.get(cluster)].filter((found) => !!found),

    add({ cluster, group, copy_hash }: NewLinks, { split, bucket }: Placement): void {
      const [copy, placement] = [shortHash(copy_hash), { split, bucket }];
      if (cluster !== undefined && !byCluster.has(cluster)) byCluster.set(cluster, placement);
      if (group !== null && !byGroup.has(group)) byGroup.set(group, placement);
      if (!byCopy.has(copy)) byCopy.set(copy, placement);
    },
  };
}
export type Placements = ReturnType<typeof createPlacements>;
