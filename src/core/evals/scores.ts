import { z } from "zod";
import { Name } from "../schemas.ts";

export const ScoreType = z.enum(["pass_fail", "five_star", "pass_fail_critical"]);
export type ScoreType = z.infer<typeof ScoreType>;

export const SCORE_RANGES: Record<ScoreType, readonly [number, number]> = {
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

/** The field of an LLM judge's reply that holds its reasons. No score can have this key. */
export const REASONING = "reasoning";

export const NewScore = z.strictObject({
  name: Name.describe("What is scored, such as `Correct`."),
  type: ScoreType.default("pass_fail").describe("pass_fail is 0 to 1, five_star 1 to 5, pass_fail_critical -1 to 1."),
  instruction: z.string().max(20_000).optional().describe("What an LLM judge should look for in this score."),
});

export const Score = z
  .object({
    key: z.string().describe("The name in lower case with `_` for spaces, under which values are stored."),
    name: z.string().describe("What is scored."),
    type: ScoreType.describe("pass_fail is 0 to 1, five_star 1 to 5, pass_fail_critical -1 to 1."),
    instruction: z.string().optional().describe("What an LLM judge looks for in this score."),
  })
  .meta({ id: "Score" });
export type Score = z.infer<typeof Score>;

export const isFailure = (value: number | null, { type }: Pick<Score, "type">): boolean =>
  value !== null && (type === "five_star" ? value < 3.5 : value <= 0.5);

/** Values by score key. */
export const Scores = z.record(z.string(), z.number());
export type Scores = z.infer<typeof Scores>;

export interface Verdict {
  /** One for each of the eval's scores, in that score's own range. */
  scores: Scores;
  reason: string | null;
}
