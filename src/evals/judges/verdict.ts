import type { Score, ScoreType } from "../../core/evals/scores.ts";
import { canonicalJson, isJsonObject, type JsonObject } from "../../core/json.ts";
import type { JsonSchema, TokenLogprobs } from "../../models/index.ts";
import type { Verdict } from "./judge.ts";
import { embeddedJson } from "./values.ts";

/** What a judge may answer, and what each answer is worth. No two begin alike, so a first token tells them apart. */
const RATINGS: Record<ScoreType, Map<string, number>> = {
  pass_fail: new Map(Object.entries({ pass: 1, fail: 0 })),
  pass_fail_critical: new Map(Object.entries({ pass: 1, fail: 0, critical: -1 })),
  five_star: new Map([1, 2, 3, 4, 5].map((stars) => [String(stars), stars])),
};

const CHOICES: Record<ScoreType, string> = {
  pass_fail: '"pass" or "fail"',
  pass_fail_critical: '"pass", "fail", or "critical" for a failure that does serious harm',
  five_star: "a whole number from 1 (worst) to 5 (best)",
};

export const REASONING = "reasoning";

export const describeScores = (scores: Score[]): string =>
  scores
    .map(({ key, name, type, instruction = "" }) => `- \`${key}\` (${name}): ${CHOICES[type]}. ${instruction}`.trim())
    .join("\n");

export const describeShape = (scores: Score[]): string =>
  `{${[`"${REASONING}": "..."`, ...scores.map(({ key }) => `"${key}": ...`)].join(", ")}}`;

export function verdictSchema(scores: Score[]): JsonSchema {
  const rating = (type: ScoreType): JsonSchema =>
    type === "five_star"
      ? { type: "integer", minimum: 1, maximum: 5 }
      : { type: "string", enum: [...RATINGS[type].keys()] };
  return {
    type: "object",
    properties: {
      [REASONING]: { type: "string" },
      ...Object.fromEntries(scores.map(({ key, type }) => [key, rating(type)])),
    },
    required: [REASONING, ...scores.map(({ key }) => key)],
    additionalProperties: false,
  };
}

export type Reading = { verdict: Verdict } | { problem: string };

/** Only a JSON object counts, and never one that the reply merely quotes from the judged text. */
export function readVerdict(reply: string, scores: Score[], judgedText: string): Reading {
  const objectsIn = (text: string): JsonObject[] =>
    embeddedJson(text)
      .map(({ value }) => value)
      .filter(isJsonObject);
  const whole = reply.trim().replace(/^```(?:json)?|```$/g, "");
  const objects = objectsIn(whole);
  const standsAlone = objects.length === 1 && /^\s*\{/.test(whole) && whole.trimEnd().endsWith("}");
  const quoted = new Set(standsAlone ? [] : objectsIn(judgedText).map(canonicalJson));
  const answer = objects.findLast((object) => !quoted.has(canonicalJson(object)));
  if (!answer) return { problem: "it holds no JSON object with a verdict." };

  const values: Array<[string, number]> = [];
  for (const { key, type } of scores) {
    const given = answer[key];
    const word = typeof given === "string" || typeof given === "number" ? String(given).trim().toLowerCase() : "";
    const value = RATINGS[type].get(word);
    if (value === undefined) return { problem: `"${key}" must be ${CHOICES[type]}.` };
    values.push([key, value]);
  }
  const reason = answer[REASONING];
  return { verdict: { scores: Object.fromEntries(values), reason: typeof reason === "string" ? reason : null } };
}

/** G-Eval: each score becomes the mean of the ratings that the model might have written, by their probability. */
export function weighVerdict({ scores: written, reason }: Verdict, scores: Score[], tokens: TokenLogprobs[]): Reading {
  const text = tokens.map(({ token }) => token).join("");
  const values: Array<[string, number]> = [];
  for (const { key, type } of scores) {
    // Quotes inside the reasoning are escaped, so this finds only real fields. A key has no special characters.
    const field = [...text.matchAll(new RegExp(`(?<!\\\\)"${key}"\\s*:\\s*"?`, "g"))].at(-1);
    const odds = field ? oddsAt(tokens, field.index + field[0].length, type) : new Map<number, number>();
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
function oddsAt(tokens: TokenLogprobs[], offset: number, type: ScoreType): Map<number, number> {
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
