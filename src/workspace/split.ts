import type { Split } from "../core/schemas.ts";
import type { ItemInput } from "../core/workspace/items.ts";
import type { Proportions } from "../core/workspace/tasks.ts";
import { fingerprintOf } from "./hash.ts";

const BUCKETS = 10_000;

export const inputHash = (input: ItemInput): string => fingerprintOf(input).slice(0, 16);

export const bucketOf = (hash: string): number => Number.parseInt(hash.slice(0, 8), 16) % BUCKETS;

/**
 * Depends on nothing but the hash, so an input's split is the same in any order and on any machine. Test lies at
 * one end, so that shrinking it brings no new item into it.
 */
export function splitOf(hash: string, { train, val, test }: Proportions): Split {
  const point = (bucketOf(hash) / BUCKETS) * (train + val + test);
  return point < train ? "train" : point < train + val ? "val" : "test";
}

/** For an input that an agent wrote, and so has seen. */
export function openSplitOf(hash: string, proportions: Proportions): Split {
  const split = splitOf(hash, proportions);
  return split === "test" ? "train" : split;
}
