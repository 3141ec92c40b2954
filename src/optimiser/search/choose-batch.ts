import { average } from "../../core/statistics/evidence.ts";
import { BASELINE, callsLeft, candidateOf, runItems, type Search, type Trial } from "./search.ts";
import type { Failure } from "./state.ts";

/** Train items are run this many at a time while failures are looked for. */
const SCAN_STEP = 4;
const LARGEST_BATCH = 8;
/** An item that this many rewrites could not fix may well have a wrong label. */
const MOST_TRIES = 3;

export type FailedTrial = Trial & { scores: number[] };

/** The score under which an item is a failure. */
export const passMark = ({ settings, state }: Search): number =>
  settings.passAt ?? average((state.val[BASELINE] ?? []).flatMap((scores) => scores?.[0] ?? []));

export const failuresAmong = (search: Search, trials: Trial[]): FailedTrial[] =>
  trials.filter((trial): trial is FailedTrial => (trial.scores?.[0] ?? Number.POSITIVE_INFINITY) < passMark(search));

/**
 * Up to `size` train items that the parent fails, found without spending the last `reserve` calls. Passing items teach
 * a rewrite nothing, so none is returned. Empty if a whole round of train finds no failure that is still worth a try.
 */
export async function chooseBatch(
  search: Search,
  parent: number,
  size: number,
  reserve: number,
): Promise<FailedTrial[]> {
  const { state, environment } = search;
  const lastScanned = state.scanned + environment.train.length;
  const batch: FailedTrial[] = [];
  while (batch.length < size && callsLeft(search) > reserve) {
    const next = state.failures.filter(({ item_id }) => !batch.some((trial) => trial.item_id === item_id));
    const [failure] = next;
    if (!failure) {
      // Where failures are rare, a full batch is not worth a long hunt.
      if (state.scanned >= lastScanned || ((await scan(search, parent)) === 0 && batch.length > 0)) break;
      continue;
    }
    // What the parent itself has failed is in storage, and reading it again is no call.
    const trials = await (failure.candidate === parent
      ? environment.run(candidateOf(search, parent), [failure.item_id])
      : runItems(search, parent, [failure.item_id]));
    const [failed] = failuresAmong(search, trials);
    if (failed && (await failsElsewhere(search, failure, parent))) batch.push(failed);
    else state.failures = state.failures.filter((other) => other !== failure);
  }
  return batch;
}

/** An item that fails under one text alone was probably unlucky, and any rewrite would seem to fix it. */
async function failsElsewhere(search: Search, failure: Failure, parent: number): Promise<boolean> {
  const earlier = candidateOf(search, parent).parent;
  const isKnown = failure.candidate !== parent || failure.tries > 0 || earlier === null;
  failure.candidate = parent;
  return isKnown || failuresAmong(search, await runItems(search, earlier, [failure.item_id])).length > 0;
}

/** Runs the next few train items, and returns how many new failures they hold. */
async function scan(search: Search, parent: number): Promise<number> {
  const { state, environment } = search;
  const from = state.scanned % environment.train.length;
  const next = environment.train.slice(from, from + SCAN_STEP);
  state.scanned += next.length;
  const known = new Set([...state.givenUp, ...state.failures.map(({ item_id }) => item_id)]);
  const unknown = next.filter((id) => !known.has(id));
  const failed = failuresAmong(search, await runItems(search, parent, unknown));
  state.failures.push(...failed.map(({ item_id }) => ({ item_id, candidate: parent, tries: 0 })));
  return failed.length;
}

/**
 * Notes how a batch fared. With one failure it is plain whether a rewrite worked, and with many a model that is able to
 * gets further on each call. So the batch doubles while rewrites fix all of it, and halves when one is not kept.
 */
export function afterBatch({ state }: Search, shown: string[], fixed: string[]): void {
  const tried = state.failures.filter(({ item_id }) => shown.includes(item_id) && !fixed.includes(item_id));
  for (const failure of tried) failure.tries++;
  state.givenUp.push(...tried.flatMap(({ item_id, tries }) => (tries >= MOST_TRIES ? item_id : [])));
  state.failures = [
    ...state.failures.filter(({ item_id }) => !shown.includes(item_id)),
    ...tried.filter(({ tries }) => tries < MOST_TRIES),
  ];
  if (fixed.length === shown.length) state.batchSize = Math.min(LARGEST_BATCH, 2 * shown.length);
  else if (fixed.length === 0) state.batchSize = Math.ceil(shown.length / 2);
}
