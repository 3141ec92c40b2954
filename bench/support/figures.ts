import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";

/** One row of the table. */
export interface Figure {
  name: string;
  value: string;
  baseline?: string;
  ratio?: string;
  target: string;
  met: boolean;
}

type Unit = "ms" | "s" | "MiB" | "MB" | "KB";

const rounded = (value: number): string =>
  value.toLocaleString("en", { maximumSignificantDigits: value < 1000 ? 3 : 4 });

export const under = (name: string, value: number, limit: number, unit: Unit): Figure => ({
  name,
  value: `${rounded(value)} ${unit}`,
  target: `under ${rounded(limit)} ${unit}`,
  met: value < limit,
});

export const atLeast = (name: string, value: number, limit: number): Figure => ({
  name,
  value: rounded(value),
  target: `at least ${rounded(limit)}`,
  met: value >= limit,
});

interface Baseline {
  name: string;
  value: number;
  unit: Unit;
}

/** A figure whose target is a multiple of another that was measured in the same run. */
export function atMost(name: string, value: number, times: number, baseline: Baseline): Figure {
  const ratio = value / baseline.value;
  return {
    name,
    value: `${rounded(value)} ${baseline.unit}`,
    baseline: `${rounded(baseline.value)} ${baseline.unit}, ${baseline.name}`,
    ratio: ratio.toFixed(ratio < 0.2 ? 3 : 2),
    target: `at most ${times}×`,
    met: ratio <= times,
  };
}

export function timesAsFast(name: string, time: number, times: number, baseline: Baseline): Figure {
  const speed = baseline.value / time;
  const target = `at least ${times}× as fast`;
  return { ...atMost(name, time, 1 / times, baseline), ratio: speed.toFixed(2), target };
}

export const HEADER = "| Measure | Whetstone | Baseline | Ratio | Target | |\n|---|--:|---|--:|---|---|";

export const rowOf = ({ name, value, baseline = "", ratio = "", target, met }: Figure): string =>
  `| ${[name, value, baseline, ratio, target, met ? "met" : "**missed**"].join(" | ")} |`;

export function machine(): string {
  const hardware = `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `Node ${process.versions.node} on ${type()}, ${hardware}, load average ${loadavg()[0]?.toFixed(1)} at the start.`;
}
