import type { Coverage } from "../../core/evals/coverage.ts";
import { plural } from "../../core/format.ts";
import type { Split } from "../../core/schemas.ts";
import type { Option } from "../ui/fields.tsx";

type RunConfigs = Coverage["run_configs"];

/** Both are unset for every item of the split. */
export interface Sampling {
  sample: number | undefined;
  seed: number | undefined;
}

const WHOLE: Sampling = { sample: undefined, seed: undefined };

const largestFirst = (all: Sampling[]): Sampling[] =>
  all.toSorted((a, b) => (b.sample ?? Number.MAX_VALUE) - (a.sample ?? Number.MAX_VALUE));

const samplesOf = ({ samples }: RunConfigs[number], split: Split | undefined): Sampling[] =>
  samples.flatMap(({ sample, seed, split: from }) => (from === (split ?? null) ? { sample, seed } : []));

export const scoredIn = (all: RunConfigs, split: Split | undefined): RunConfigs =>
  all.filter(({ splits }) => !split || splits.includes(split));

/** The most items that two run configs have both run, since a verdict needs pairs. A larger sample holds a smaller. */
export function likelySample(all: RunConfigs, split: Split | undefined): Sampling {
  const reaches = scoredIn(all, split).map((config) => largestFirst(samplesOf(config, split))[0] ?? WHOLE);
  const [first, second] = largestFirst(reaches);
  return second ?? first ?? WHOLE;
}

export const sampleKey = ({ sample, seed }: Sampling): string => (sample ? `${sample} ${seed ?? 0}` : "");

export const sampleParams = ({ sample, seed }: Sampling): Record<keyof Sampling, string> => ({
  sample: `${sample ?? ""}`,
  seed: `${seed || ""}`,
});

export function sampleFrom(key: string): Sampling {
  const [sample, seed] = key.split(" ").map(Number);
  return sample ? { sample, seed } : WHOLE;
}

/** Every item, the samples that were run in the split, and the one that is chosen. */
export function sampleOptions(all: RunConfigs, split: Split | undefined, chosen: Sampling): Option[] {
  const known = largestFirst([WHOLE, chosen, ...all.flatMap((config) => samplesOf(config, split))]);
  return [...new Set(known.map(sampleKey))].map((value) => {
    const { sample, seed } = sampleFrom(value);
    return { value, label: sample ? `${plural(sample, "item")}${seed ? `, seed ${seed}` : ""}` : "Every item" };
  });
}
