import { Split } from "../../core/schemas.ts";
import { createHashMap } from "../hash-map.ts";
import { shortHash } from "../split.ts";
import type { Links } from "./read.ts";

export interface Placement {
  split: Split;
  bucket: number;
}

/** `cluster` is set where all of the new items were looked at beforehand, to find those that are linked through others. */
export type NewLinks = Links & { cluster?: number };

const SPLITS = Split.options;

/** A placement as one number. */
const pack = ({ split, bucket }: Placement): number => bucket * SPLITS.length + SPLITS.indexOf(split);
const unpack = (packed: number): Placement => ({
  split: Split.parse(SPLITS[packed % SPLITS.length]),
  bucket: Math.floor(packed / SPLITS.length),
});

/** Where the first item of each cluster, group and set of near copies was put, so that the later ones can join it. */
export function createPlacements() {
  const byCluster = new Map<number, number>();
  const byGroup = new Map<string, number>();
  const byCopy = createHashMap();

  return {
    hasCopy: ({ copy_hash }: Links): boolean => byCopy.get(shortHash(copy_hash)) !== undefined,
    hasGroup: ({ group }: Links): boolean => group !== null && byGroup.has(group),

    /** Of its earlier relatives. It belongs with the first. */
    of: ({ cluster = -1, group, copy_hash }: NewLinks): Placement[] =>
      [byGroup.get(group ?? ""), byCopy.get(shortHash(copy_hash)), byCluster.get(cluster)]
        .filter((found) => found !== undefined)
        .map(unpack),

    add({ cluster, group, copy_hash }: NewLinks, placement: Placement): void {
      const [copy, packed] = [shortHash(copy_hash), pack(placement)];
      if (cluster !== undefined && !byCluster.has(cluster)) byCluster.set(cluster, packed);
      if (group !== null && !byGroup.has(group)) byGroup.set(group, packed);
      if (byCopy.get(copy) === undefined) byCopy.set(copy, packed);
    },
  };
}
export type Placements = ReturnType<typeof createPlacements>;
