import { z } from "zod";
import { Name } from "../schemas.ts";
import type { Range } from "../statistics/intervals.ts";
import type { VerdictDetails } from "./verdict-details.ts";

/** The scales on which a person can rate. */
export const RatingScale = z.enum(["pass_fail", "five_star", "pass_fail_critical"]);
export type RatingScale = z.infer<typeof RatingScale>;

export const ScoreType = z.enum([...RatingScale.options, "number"]);
export type ScoreType = z.infer<typeof ScoreType>;

export const RATING_RANGES: Record<RatingScale, Range> = {
  pass_fail: [0, 1],
  five_star: [1, 5],
  pass_fail_critical: [-1, 1],
};

/** `Overall rating` becomes `overall_rating`. A human rating meets a judge's score by this key. */
export const scoreKey = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replaceAll(" ", "_")
    .replace(/[^a-z0-9_]/g, "");

/** The key of an eval's score. A name in another script leaves none of its own, and goes by its place. */
export const keyAt = (name: string, index: number): string =>
  /[a-z\d]/.test(scoreKey(name)) ? scoreKey(name) : `score_${index + 1}`;

export const findScore = (scores: Score[], wanted: string): Score | undefined =>
  scores.find(({ name }) => name === wanted) ?? scores.find(({ key }) => key === scoreKey(wanted));

/** The field of an LLM judge's reply that holds its reasons. No score can have this key. */
export const REASONING = "reasoning";

export const MOST_SCORES = 20;

/** Sums of squares of many such values stay finite. */
export const LARGEST_VALUE = 1e15;

const TYPES = "pass_fail is 0 to 1, five_star 1 to 5, pass_fail_critical -1 to 1, and number has a range of its own.";

const Value = z.number().min(-LARGEST_VALUE).max(LARGEST_VALUE);

export const numberFields = {
  min: Value.optional().describe("A number's lowest value; by default it has none."),
  max: Value.optional().describe("A number's highest value; by default it has none."),
  better: z.enum(["higher", "lower"]).optional().describe("Which way a number is better; by default higher."),
  pass_at: Value.optional().describe(
    "A number fails if it is worse than this. By default the worse half of its range fails, or nothing without both ends.",
  ),
  unit: z.string().trim().min(1).max(20).optional().describe("A number's unit, such as `ms` or `USD`."),
  format: z
    .enum(["percent", "win_rate"])
    .optional()
    .describe(
      "Shows a number from 0 to 1 as a percentage. A `win_rate` is a pairwise judge's: 1 is a win and 0.5 a tie.",
    ),
};

export const NewScore = z.strictObject({
  name: Name.describe("What is scored, such as `Correct`."),
  type: ScoreType.default("pass_fail").describe(TYPES),
  instruction: z.string().max(20_000).optional().describe("What an LLM judge should look for in this score."),
  ...numberFields,
});
export type NewScore = z.infer<typeof NewScore>;

export const Score = z
  .object({
    key: z.string().describe("The name in lower case with `_` for spaces, under which values are stored."),
    name: z.string().describe("What is scored."),
    type: ScoreType.describe(TYPES),
    instruction: z.string().optional().describe("What an LLM judge looks for in this score."),
    ...numberFields,
  })
  .meta({ id: "Score" });
export type Score = z.infer<typeof Score>;

/** What a score's values mean. */
export type Scale = Pick<Score, "type" | keyof typeof numberFields>;

/** The values that a score can have. An open end is infinite. */
export const limitsOf = ({ type, min = -Infinity, max = Infinity }: Scale): Range =>
  type === "number" ? [min, max] : RATING_RANGES[type];

export const isBounded = (scale: Scale): boolean => limitsOf(scale).every(Number.isFinite);

/**
 * The range that statistics assume, which is always finite. No sample shows how far an open end reaches, so it is put
 * as far again beyond the values seen: a latency of up to 3 s is taken to reach 6 s.
 */
export function rangeOf(scale: Scale, seen: Iterable<number | null> = []): Range {
  const [min, max] = limitsOf(scale);
  if (isBounded(scale)) return [min, max];
  const ends = [min, max].filter(Number.isFinite);
  let [lowest, highest] = [Math.min(...ends), Math.max(...ends)];
  for (const value of seen) {
    if (value !== null) [lowest, highest] = [Math.min(lowest, value), Math.max(highest, value)];
  }
  if (lowest > highest) return [0, 0];
  const reach = highest - lowest || Math.abs(highest);
  return [Math.max(min, lowest - reach), Math.min(max, highest + reach)];
}

/** A difference of two values, times this, is positive where it is a gain. */
export const directionOf = ({ better }: Scale): 1 | -1 => (better === "lower" ? -1 : 1);

export const bestValue = (scale: Scale, range = limitsOf(scale)): number => range[directionOf(scale) > 0 ? 1 : 0];
export const worstValue = (scale: Scale, range = limitsOf(scale)): number => range[directionOf(scale) > 0 ? 0 : 1];

/** A value for which higher is always better: from 0 to 1 where the score has both ends, and otherwise in its units. */
export const merit = (scale: Scale, value: number): number =>
  isBounded(scale) ? (value - worstValue(scale)) / (bestValue(scale) - worstValue(scale)) : value * directionOf(scale);

/** Sorts the best first, and what has no value last. */
export function bestFirst(scale: Scale, a: number | null, b: number | null): number {
  return a === null || b === null ? Number(a === null) - Number(b === null) : (b - a) * directionOf(scale);
}

/** Sorts the worst first, and what has no value last. */
export const worstFirst = (scale: Scale, a: number | null, b: number | null): number =>
  a === null || b === null ? bestFirst(scale, a, b) : bestFirst(scale, b, a);

/** A number with an open end has no middle, so without `pass_at` no value of it is a failure. */
export const canFail = (scale: Scale): boolean => isBounded(scale) || scale.pass_at !== undefined;

export function isFailure(value: number | null, scale: Scale): boolean {
  if (value === null || !canFail(scale)) return false;
  if (scale.type !== "number") return scale.type === "five_star" ? value < 3.5 : value <= 0.5;
  if (scale.pass_at === undefined) return merit(scale, value) <= 0.5;
  return (value - scale.pass_at) * directionOf(scale) < 0;
}

/** What is wrong with a new score's scale, if anything. */
export function problemWithScale(score: NewScore): string | null {
  const { name, type, pass_at } = score;
  const [min, max] = limitsOf(score);
  const stray = Object.keys(numberFields).find((field) => Reflect.get(score, field) !== undefined);
  if (type !== "number" && stray) return `The score "${name}" has ${stray}, so its type must be "number".`;
  if (min >= max) return `The score "${name}" runs from ${min} to ${max}. Its lowest value must be below its highest.`;
  if (pass_at !== undefined && (pass_at < min || pass_at > max)) {
    return `The score "${name}" passes at ${pass_at}, which is outside its range. Choose a value inside it.`;
  }
  if (score.format && (min !== 0 || max !== 1))
    return `The score "${name}" is a percentage, so give it min 0 and max 1.`;
  return null;
}

/** A share from 0 to 1, where higher is better. */
export const shareScore = (name: string, more: Partial<NewScore> = {}): NewScore => ({
  name,
  type: "number",
  min: 0,
  max: 1,
  format: "percent",
  ...more,
});

/** Values by score key. */
export const Scores = z.record(z.string(), z.number());
export type Scores = z.infer<typeof Scores>;

export type Reasons = Record<string, string>;

/** A line for each reason, after the keys of the scores that share it. */
export function joinReasons(reasons: Reasons): string | null {
  const keysOf = (reason: string): string[] => Object.keys(reasons).filter((key) => reasons[key] === reason);
  return (
    [...new Set(Object.values(reasons))].map((reason) => `${keysOf(reason).join(", ")}: ${reason}`).join("\n") || null
  );
}

export interface Verdict {
  /** One for each of the judge's scores, in that score's own range. */
  scores: Scores;
  reason: string | null;
  /** By score key, where the scores have reasons of their own. `reason` then holds them all. */
  reasons?: Reasons;
  details?: VerdictDetails;
  /** Where so many judges give the same scores, and the lowest counts. It is never stored. */
  sharedBy?: number;
}
