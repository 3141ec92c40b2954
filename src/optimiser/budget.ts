import { sum } from "../core/statistics/evidence.ts";
import { callsBehind } from "../core/workspace/outputs.ts";
import type { Services } from "../evals/services.ts";
import type { Slice } from "../jobs/index.ts";
import type { Amount } from "../models/index.ts";
import type { OptimisationParams } from "./params.ts";
import type { Progress } from "./record.ts";
import type { Result } from "./runner.ts";

const UNITS = ["usd", "tokens", "calls"] as const;
/** Test items differ from those seen so far, and the winner may yet grow. */
const HEADROOM: Amount = { usd: 1.25, tokens: 1.25, calls: 1.02 };
/** The running mean of an item's cost follows about this many items. */
const RECENT_ITEMS = 40;

/** Brings the running mean of what an item costs up to date. A stored result tells what it cost when it was made. */
export function noteCosts(progress: Progress, results: Result[]): void {
  for (const { output, verdicts, error } of results) {
    const rows = [output?.row, ...verdicts.map(({ row }) => row)].filter((row) => row !== undefined);
    if (error) continue;
    const cost: Amount = {
      usd: sum(rows.map(({ cost_usd }) => cost_usd ?? 0)),
      tokens: sum(rows.map((row) => row.input_tokens + row.output_tokens)),
      calls: rows.length + (output ? callsBehind(output.value) - 1 : 0),
    };
    const mean = progress.perItem ?? cost;
    for (const unit of UNITS) mean[unit] += (cost[unit] - mean[unit]) / RECENT_ITEMS;
    progress.perItem = mean;
  }
}

/**
 * How many more calls of the search fit under every ceiling once the look at test is set aside, and the grant that
 * allows the fewest. The look is priced from val and train items, since it must not depend on what test holds.
 */
export async function affordable(
  { models, platform }: Services,
  { jobId, grantId }: Slice,
  { test_size, largest_call }: OptimisationParams,
  { perItem, calls }: Progress,
): Promise<{ calls: number; grantId?: string }> {
  let tightest: { calls: number; grantId?: string } = { calls: Number.POSITIVE_INFINITY };
  if (grantId === null || perItem === null) return tightest;
  const { db } = platform.store;
  const spent = (await models.spending.byJob(db, [jobId])).get(jobId);
  const paid: Amount = { usd: spent?.priced_usd ?? 0, tokens: spent?.tokens ?? 0, calls: spent?.calls ?? 0 };
  // One rewrite may overshoot, and the last call of the look must still find room for its worst case.
  const slack: Amount = { usd: 2 * largest_call.usd, tokens: 2 * largest_call.tokens, calls: 0 };
  for (const { id, left } of await models.grants.unspent(db, grantId)) {
    for (const unit of UNITS) {
      const perCall = Math.max(perItem[unit], paid[unit] / Math.max(1, calls.search));
      const room = left[unit] - 2 * test_size * perItem[unit] * HEADROOM[unit] - slack[unit];
      const fitting = Math.max(0, Math.floor(room / perCall));
      if (perCall > 0 && fitting < tightest.calls) tightest = { calls: fitting, grantId: id };
    }
  }
  return tightest;
}
