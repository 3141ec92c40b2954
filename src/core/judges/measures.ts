import { z } from "zod";
import { invalid } from "../errors.ts";
import { limitsOf, type NewScore, type Score } from "../evals/scores.ts";
import { defineJudge, JudgeError, type Scorer, type Subject } from "./judge.ts";

export function latencyOf({ latency_ms }: Subject): number {
  if (typeof latency_ms === "number") return latency_ms;
  throw new JudgeError("This output was logged, so its latency is unknown. Run a model or an app instead.");
}

export function costOf({ cost_usd }: Subject): number {
  if (typeof cost_usd === "number") return cost_usd;
  throw new JudgeError(
    "This output's cost is unknown. Give its model a price in Settings and run it with fresh outputs, or have the app return cost_usd.",
  );
}

const lowerIsBetter = (name: string, unit: string): NewScore => ({
  name,
  type: "number",
  min: 0,
  better: "lower",
  unit,
});

export const latency = defineJudge({
  title: "Latency",
  schema: z.strictObject({ type: z.literal("latency").describe("How many milliseconds the output took to make.") }),
  scoresFlaws: true,
  usualScore: lowerIsBetter("Latency", "ms"),
  prepare: async (_spec, scores) => measure("latency", scores, latencyOf),
});

export const cost = defineJudge({
  title: "Cost",
  schema: z.strictObject({ type: z.literal("cost").describe("How many US dollars the output cost to make.") }),
  scoresFlaws: true,
  usualScore: lowerIsBetter("Cost", "USD"),
  prepare: async (_spec, scores) => measure("cost", scores, costOf),
});

function measure(type: string, scores: Score[], read: (subject: Subject) => number): Scorer {
  // An upper end would make errors of the slowest or dearest outputs, and leave them out of the mean.
  const unfit = scores.find((score) => score.better !== "lower" || score.max !== undefined || limitsOf(score)[0] > 0);
  if (unfit) {
    throw invalid(
      `The ${type} judge gives a number from 0 up where lower is better, and "${unfit.name}" is not one. To set a limit, use pass_at or the max_${type} check.`,
    );
  }
  return {
    problemWith: () => null,
    score: async (subject) => ({
      scores: Object.fromEntries(scores.map(({ key }) => [key, read(subject)])),
      reason: null,
    }),
  };
}
