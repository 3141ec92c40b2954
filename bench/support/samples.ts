/** By nearest rank, so it is always a value that was seen. */
export function percentile(samples: number[], share: number): number {
  const value = samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
  if (value === undefined) throw new Error("Nothing was measured.");
  return value;
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

export const medianOf = <Key extends string>(runs: Array<Record<Key, number>>, key: Key): number =>
  median(runs.map((run) => run[key]));

export async function repeat<T>(times: number, run: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < times) results.push(await run());
  return results;
}

/** Runs the two by turns, so that a change in the machine's speed falls on both. */
export async function byTurns<A, B>(times: number, a: () => Promise<A>, b: () => Promise<B>): Promise<[A[], B[]]> {
  const pairs = await repeat(times, async () => ({ a: await a(), b: await b() }));
  return [pairs.map((pair) => pair.a), pairs.map((pair) => pair.b)];
}

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** A figure means nothing unless the work was really done. */
export function expectCount(what: string, found: number, wanted: number): void {
  if (found !== wanted) throw new Error(`Expected ${wanted} ${what}, and found ${found}.`);
}

/** Milliseconds on a clock that all processes of the machine share. */
export const systemMs = (): number => Number(process.hrtime.bigint()) / 1e6;
