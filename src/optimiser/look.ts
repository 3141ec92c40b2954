import { directionOf } from "../core/evals/scores.ts";
import type { TestComparison } from "../core/optimiser/optimisation.ts";
import { weigh } from "../core/statistics/evidence.ts";
import { ALPHA, student } from "../core/statistics/intervals.ts";
import { unitName } from "../evals/run/evaluate-slice.ts";
import type { Services } from "../evals/services.ts";
import type { Slice } from "../jobs/index.ts";
import type { Db } from "../storage/store.ts";
import { createClusters } from "../workspace/items/clusters.ts";
import { spanOf } from "./environment.ts";
import type { OptimisationParams } from "./params.ts";
import { type OptimisationRecord, updateRecord } from "./record.ts";
import type { Runner } from "./runner.ts";
import type { Variant } from "./search/search.ts";
import { closeRunnable } from "./subjects/index.ts";
import type { Stored, Subject, TestPair } from "./subjects/subject.ts";

interface LookParts {
  params: OptimisationParams;
  record: OptimisationRecord;
  subject: Subject;
  slice: Slice;
  runner: Runner;
}

/** Whether a person has moved cases that the search could use into test, where they would flatter the winner. */
export async function hasLeaked(
  db: Db,
  subject: Subject,
  { train, val }: OptimisationRecord["cases"],
): Promise<boolean> {
  const open = new Set([...train, ...val]);
  for await (const page of subject.cases(db, "test")) if (page.some(({ id }) => open.has(id))) return true;
  return false;
}

/** Runs the baseline and the winner on all of test, and stores the verdict. What an earlier try paid for is reused. */
export async function takeLook(
  { platform }: Services,
  { params, record, subject, slice, runner }: LookParts,
  winner: { variant: Variant; stored: Stored; look: number },
): Promise<void> {
  const { db } = platform.store;
  const { progress, state } = record;
  // Items may have been moved while the job was paused, or before its errors are tried again.
  if (await hasLeaked(db, subject, record.cases)) {
    await slice.commit({ success: state.calls, total: 0 }, (tx) =>
      updateRecord(tx, slice.jobId, { ...progress, stage: "done" }),
    );
    return;
  }
  const clusters = createClusters();
  for await (const page of subject.cases(db, "test")) for (const { item } of page) clusters.add(item);
  const pairs = new Map<string, TestPair>();
  let success = state.calls;

  const sides = [
    { side: "baseline", variant: subject.baseline, stored: subject.stored },
    { side: "winner", ...winner },
  ] as const;
  for (const { side, variant, stored } of sides) {
    const runnable = await subject.prepare(db, variant);
    await runner({
      ...runnable,
      cases: subject.cases(db, "test"),
      counted: subject.counted,
      onResults(results) {
        const entries = results.map((result) => {
          const { id, item } = result.testCase;
          const pair = pairs.get(id) ?? { cluster: clusters.of(item), baseline: null, winner: null };
          pairs.set(id, { ...pair, [side]: subject.scoresOf(result) });
          const entry = result.error && { item_id: item.id, run_config_id: stored.run_config_id, ...result.error };
          return { unit: unitName(item.position, `${side}-${id}`), entry };
        });
        const succeeded = entries.flatMap(({ unit, entry }) => (entry ? [] : unit));
        const failed = entries.flatMap(({ unit, entry }) => (entry ? { unit, entry } : []));
        success += succeeded.length;
        return { success, succeeded, failed, write: (tx) => subject.storeResults(tx, stored, results) };
      },
    }).finally(() => closeRunnable(runnable));
  }

  const store = await subject.compare(db, winner.stored, { number: winner.look, pairs: [...pairs.values()] });
  const guards = guardsOn([...pairs.values()], params, subject);
  await slice.commit({ success, total: 0 }, async (tx) => {
    const comparison = { ...(await store(tx)), guards };
    await updateRecord(tx, slice.jobId, { ...progress, stage: "done", comparison });
  });
}

/** A guard can only take a confirmation away, so it needs no share of the look's error rate. */
function guardsOn(pairs: TestPair[], { guards }: OptimisationParams, { scores }: Subject): TestComparison["guards"] {
  return scores.slice(1).map((score, index) => {
    const gains = pairs.flatMap(({ cluster, baseline, winner }) => {
      const [before, after] = [baseline?.[index + 1], winner?.[index + 1]];
      return before === undefined || after === undefined
        ? []
        : { group: cluster, value: (after - before) * spanOf(score) };
    });
    if (gains.length === 0) return { score: score.name, difference: null, held: false };
    const evidence = weigh(gains);
    const [, atBest] = student(evidence, [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY], ALPHA);
    const margin = guards[index]?.margin ?? 0;
    return { score: score.name, difference: evidence.mean * directionOf(score) || 0, held: atBest >= -margin };
  });
}
