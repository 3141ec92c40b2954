import { weigh } from "./evidence.ts";
import { ALPHA, allowingForUnseen, type Interval } from "./intervals.ts";

/** One output. Labels are numbered from 0, and `answered` is -1 for an answer that is none of them. */
export interface Classified {
  /** Outputs that are not independent share it, and are drawn together. */
  group: number;
  expected: number;
  answered: number;
}

export interface LabelCounts {
  expected: number;
  answered: number;
  right: number;
}

const RESAMPLES = 2000;

export function countLabels(outputs: Iterable<Classified>, labels: number): LabelCounts[] {
  const counts = noCounts(labels);
  for (const output of outputs) add(counts, output);
  return counts;
}

const noCounts = (labels: number): LabelCounts[] =>
  Array.from({ length: labels }, () => ({ expected: 0, answered: 0, right: 0 }));

function add(counts: LabelCounts[], { expected, answered }: Classified): void {
  const [wanted, given] = [counts[expected], answered < 0 ? undefined : counts[answered]];
  if (wanted) wanted.expected++;
  if (given) given.answered++;
  if (wanted && wanted === given) wanted.right++;
}

export const f1Of = ({ expected, answered, right }: LabelCounts): number => (2 * right) / (expected + answered);

/** Over the labels that are expected or answered at all. */
export function macroF1(counts: LabelCounts[]): number {
  const present = counts.filter(({ expected, answered }) => expected + answered > 0);
  return present.reduce((sum, each) => sum + f1Of(each), 0) / present.length;
}

/**
 * The percentile bootstrap over groups, the same each time. It needs at least one output. `rest` is awaited between
 * resamples, so that a server can go on answering.
 */
export async function macroF1Interval(
  outputs: Classified[],
  labels: number,
  rest: () => Promise<unknown>,
): Promise<Interval> {
  const byGroup = new Map<number, Classified[]>();
  for (const output of outputs) {
    if (!byGroup.has(output.group)) byGroup.set(output.group, []);
    byGroup.get(output.group)?.push(output);
  }
  const groups = [...byGroup.values()];
  const random = seededRandom(1);
  const values = new Float64Array(RESAMPLES);
  const restEvery = Math.ceil(200_000 / outputs.length);
  for (let resample = 0; resample < RESAMPLES; resample++) {
    const counts = noCounts(labels);
    for (let drawn = 0; drawn < groups.length; drawn++) {
      for (const output of groups[Math.floor(random() * groups.length)] ?? []) add(counts, output);
    }
    values[resample] = macroF1(counts);
    if (resample % restEvery === 0) await rest();
  }
  values.sort();
  const tail = (RESAMPLES * ALPHA) / 2;
  const [low = 0, high = 1] = [values[tail], values[RESAMPLES - 1 - tail]];
  if (low < high) return [low, high];
  // Resampling outputs that are all right shows no doubt, however few they are.
  return allowingForUnseen(weigh(outputs.map(({ group }) => ({ group, value: low }))), [0, 1], ALPHA);
}

/** Park and Miller's generator, from 0 up to 1. */
function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}
