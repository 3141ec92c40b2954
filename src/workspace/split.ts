import { hash as sha } from "node:crypto";
import type { Split } from "../core/schemas.ts";
import type { ItemInput } from "../core/workspace/items.ts";
import { nearCopyKey } from "../core/workspace/near-copies.ts";
import type { Proportions } from "../core/workspace/tasks.ts";
import { fingerprintOf } from "./hash.ts";

const BUCKETS = 10_000;

export const inputHash = (input: ItemInput): string => fingerprintOf(input).slice(0, 16);

export const copyHash = (input: ItemInput): string => sha("sha256", nearCopyKey(input)).slice(0, 16);

/** Depends on nothing but the hash, so an input's split is the same on any machine. */
export const bucketOf = (hash: string): number => Number.parseInt(hash.slice(0, 8), 16) % BUCKETS;

/** Test lies at one end of the buckets, so that shrinking it brings no new item into it. */
export function splitAt(bucket: number, { train, val, test }: Proportions): Split {
  const point = (bucket / BUCKETS) * (train + val + test);
  return point < train ? "train" : point < train + val ? "val" : "test";
}

/** For an input that an agent wrote, and so has seen. The first bucket is the last that a new split gives to test. */
export const openBucketOf = (hash: string, proportions: Proportions): number =>
  splitAt(bucketOf(hash), proportions) === "test" ? 0 : bucketOf(hash);

/** The first 52 bits of a hash. A million numbers take far less room than as many texts. */
export const shortHash = (hash: string): number => Number.parseInt(hash.slice(0, 13), 16);
