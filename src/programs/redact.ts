import { isJsonObject } from "../core/json.ts";

const HIDDEN = "[secret]";
/** A shorter value, such as `true` or `eu`, would be found all over a message. */
const SHORTEST_IN_ERRORS = 4;
/** A changed answer may score differently, so only what is long enough to be a key is taken out of one. */
const SHORTEST_IN_ANSWERS = 12;

export interface Redactor {
  error(message: string): string;
  answer(value: unknown): unknown;
}

/** Programs echo their keys, in errors and in debugging fields, and agents read both. */
export function createRedactor(secrets: Record<string, string>): Redactor {
  const forms = Object.values(secrets)
    .flatMap((value) => [value, value.replace(/^(bearer|basic|token) +/i, "")])
    .flatMap((value) => [value, encodeURIComponent(value.toWellFormed()), JSON.stringify(value).slice(1, -1)]);
  const longestFirst = [...new Set(forms)].sort((a, b) => b.length - a.length);
  const inErrors = longestFirst.filter(({ length }) => length >= SHORTEST_IN_ERRORS);
  const inAnswers = longestFirst.filter(({ length }) => length >= SHORTEST_IN_ANSWERS);
  const hide = (text: string, values: string[]): string =>
    values.reduce((safe, value) => safe.replaceAll(value, HIDDEN), text);

  function answer(value: unknown): unknown {
    if (typeof value === "string") return hide(value, inAnswers);
    if (Array.isArray(value)) return value.map(answer);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [hide(key, inAnswers), answer(inner)]));
  }

  return { error: (message) => hide(message, inErrors), answer: inAnswers.length > 0 ? answer : (value) => value };
}
