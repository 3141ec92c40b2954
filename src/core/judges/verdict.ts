import {
  bestValue,
  limitsOf,
  type RatingScale,
  REASONING,
  type Score,
  type Verdict,
  worstValue,
} from "../evals/scores.ts";
import type { JsonObject } from "../json.ts";
import type { TokenLogprobs } from "./judge.ts";
import { finalObject, NO_OBJECT, objectSchema } from "./replies.ts";

/** What a judge may answer, and what each answer is worth. No two begin alike, so a first token tells them apart. */
const RATINGS: Record<RatingScale, Map<string, number>> = {
  pass_fail: new Map(Object.entries({ pass: 1, fail: 0 })),
  pass_fail_critical: new Map(Object.entries({ pass: 1, fail: 0, critical: -1 })),
  five_star: new Map([1, 2, 3, 4, 5].map((stars) => [String(stars), stars])),
};

const CHOICES: Record<RatingScale, string> = {
  pass_fail: '"pass" or "fail"',
  pass_fail_critical: '"pass", "fail", or "critical" for a failure that does serious harm',
  five_star: "a whole number from 1 (worst) to 5 (best)",
};

const choicesOf = (score: Score): string =>
  score.type === "number"
    ? `a number from ${worstValue(score)} (worst) to ${bestValue(score)} (best)`
    : CHOICES[score.type];

/** What the judge's answer is worth, if the score can have it. */
function readRating(word: string, score: Score): number | undefined {
  if (score.type !== "number") return RATINGS[score.type].get(word);
  const [[min, max], value] = [limitsOf(score), Number(word)];
  return word !== "" && value >= min && value <= max ? value : undefined;
}

export const describeScores = (scores: Score[]): string =>
  scores
    .map((score) => `- \`${score.key}\` (${score.name}): ${choicesOf(score)}. ${score.instruction ?? ""}`.trim())
    .join("\n");

export const describeShape = (scores: Score[]): string =>
  `{${[`"${REASONING}": "..."`, ...scores.map(({ key }) => `"${key}": ...`)].join(", ")}}`;

export function verdictSchema(scores: Score[]): JsonObject {
  function rating(score: Score): JsonObject {
    const [minimum, maximum] = limitsOf(score);
    if (score.type === "number") return { type: "number", minimum, maximum };
    if (score.type === "five_star") return { type: "integer", minimum, maximum };
    return { type: "string", enum: [...RATINGS[score.type].keys()] };
  }
  return objectSchema({
    [REASONING]: { type: "string" },
    ...Object.fromEntries(scores.map((score) => [score.key, rating(score)])),
  });
}

export type ParsedVerdict = { verdict: Verdict } | { problem: string };

/** The ratings that a piece of prose gives, as in "so it fails" or "2 stars". */
function ratingsIn(prose: string, type: RatingScale): string[] {
  const pattern =
    type === "five_star"
      ? /(?<![\d.]|\/ ?|out of )[1-5](?= ?\/ ?5| out of 5| stars?)/gi
      : /\b(?:pass|fail|critical)(?=(?:e?s|ed)?\b)/gi;
  return (prose.match(pattern) ?? []).map((word) => word.toLowerCase()).filter((word) => RATINGS[type].has(word));
}

const wordOf = (given: unknown): string =>
  typeof given === "string" || typeof given === "number" ? String(given).trim().toLowerCase() : "";

export function parseVerdict(reply: string, scores: Score[], judgedText: string): ParsedVerdict {
  const final = finalObject(
    reply,
    scores.map(({ key }) => key),
    judgedText,
  );
  if (!final) return NO_OBJECT;
  const { answer, after } = final;

  const values: Array<[string, number]> = [];
  for (const score of scores) {
    const { key, type } = score;
    const value = readRating(wordOf(answer[key]), score);
    if (value === undefined) return { problem: `"${key}" must be ${choicesOf(score)}.` };
    const later = type === "number" ? [] : ratingsIn(after, type);
    if (later.some((rating) => !scores.some((other) => wordOf(answer[other.key]) === rating))) {
      return { problem: "it gives another rating after its JSON object. End with the JSON object." };
    }
    values.push([key, value]);
  }
  const reason = answer[REASONING];
  return { verdict: { scores: Object.fromEntries(values), reason: typeof reason === "string" ? reason : null } };
}

/** G-Eval: each score becomes the mean of the ratings that the model might have written, by their probability. */
export function weighVerdict(
  { scores: written, reason }: Verdict,
  scores: Score[],
  tokens: TokenLogprobs[],
): ParsedVerdict {
  const text = tokens.map(({ token }) => token).join("");
  const values: Array<[string, number]> = [];
  for (const { key, type } of scores) {
    // Quotes inside the reasoning are escaped, so this finds only real fields. A key has no special characters.
    const field = [...text.matchAll(new RegExp(`(?<!\\\\)"${key}"\\s*:\\s*"?`, "g"))].at(-1);
    const odds =
      field && type !== "number" ? oddsAt(tokens, field.index + field[0].length, type) : new Map<number, number>();
    if (!odds.has(written[key] ?? Number.NaN)) return { problem: `its log-probabilities do not cover "${key}".` };
    let [weighted, total] = [0, 0];
    for (const [value, probability] of odds) {
      weighted += value * probability;
      total += probability;
    }
    values.push([key, weighted / total]);
  }
  return { verdict: { scores: Object.fromEntries(values), reason } };
}

/** The probability of each rating, at the token that holds the character at `offset`. */
function oddsAt(tokens: TokenLogprobs[], offset: number, type: RatingScale): Map<number, number> {
  let end = 0;
  const chosen = tokens.find(({ token }) => {
    end += token.length;
    return end > offset;
  });
  const odds = new Map<number, number>();
  if (!chosen) return odds;
  const listed = chosen.top_logprobs.some(({ token }) => token === chosen.token);
  for (const { token, logprob } of listed ? chosen.top_logprobs : [chosen, ...chosen.top_logprobs]) {
    const start = token.toLowerCase().match(/^[\s":]*([a-z\d]+)/)?.[1];
    const value = start && [...RATINGS[type]].find(([word]) => word.startsWith(start))?.[1];
    const probability = Math.exp(logprob);
    if (typeof value === "number" && probability > 0) odds.set(value, (odds.get(value) ?? 0) + probability);
  }
  return odds;
}
