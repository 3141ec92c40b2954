import { LosslessNumber, parse, stringify } from "lossless-json";
import type { RE2JS } from "re2js";
import { invalid } from "../core/errors.ts";
import { isJsonObject, type JsonObject, parseJson } from "../core/json.ts";
import { isTooDeep } from "../core/limits.ts";
import type { Mask } from "../core/traces/settings.ts";
import type { SpanRecord } from "../storage/tables/traces.ts";
import { loadPatternCompiler } from "../workspace/safe-pattern.ts";

/** Each search may read to the end of the text, so their number is bounded. What is left after them is all masked. */
const MOST_MATCHES = 1000;

/** A pattern for digits must not take a call's counts or its model's date, which hold nothing of a customer's. */
const USAGE = /^(gen_ai\.usage|llm\.token_count|llm\.cost|ai\.usage)\./;
const MODEL = /^(gen_ai\.(request|response)\.model|llm\.model_name|ai\.model\.id|ai\.response\.model)$/;

export interface Masker {
  text(text: string): string;
  span(record: SpanRecord): SpanRecord;
}

const NO_MASKS: Masker = { text: (text) => text, span: (record) => record };

/** Throws a `UserError` for a pattern that can't be used. */
export async function createMasker(masks: Mask[]): Promise<Masker> {
  if (masks.length === 0) return NO_MASKS;
  const compile = await loadPatternCompiler();
  const compiled = masks.map(({ name, pattern }) => {
    const matcher = compile(pattern, { ignoreCase: true });
    if (matcher.test("")) throw invalid(`The mask "${name}" matches an empty text. Use + in place of * or ?.`);
    return { matcher, replacement: `[${name}]` };
  });

  const maskPlain = (text: string): string =>
    compiled.reduce((masked, { matcher, replacement }) => replaceMatches(masked, matcher, replacement), text);

  /** JSON in a text is masked value by value, or an escape such as `\n` or `\u00e9` would hide a match. */
  function maskText(text: string): string {
    const plain = /^\s*[[{"]/.test(text) ? parseJson(text) : undefined;
    if (plain === undefined || isTooDeep(plain)) return maskPlain(text);
    // The built-in parser rounds long numbers, such as a card's.
    const value = /\d{16}/.test(text) ? parse(text, null, { onDuplicateKey: ({ newValue }) => newValue }) : plain;
    const [before, after] = [stringify(value), stringify(maskValue(value))];
    return before === after ? text : (after ?? "");
  }

  function maskValue(value: unknown): unknown {
    if (typeof value === "string") return maskText(value);
    if (typeof value === "number" || value instanceof LosslessNumber) {
      const masked = maskPlain(String(value));
      return masked === String(value) ? value : masked;
    }
    if (Array.isArray(value)) return value.map(maskValue);
    if (!isJsonObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [maskPlain(key), maskValue(inner)]));
  }

  const maskAttributes = (attributes: JsonObject): JsonObject =>
    Object.fromEntries(
      Object.entries(attributes).map(([key, value]) =>
        (typeof value === "number" && USAGE.test(key)) || MODEL.test(key)
          ? [key, value]
          : [maskPlain(key), maskValue(value)],
      ),
    );

  return {
    text: maskText,
    span: ({ name, start, end, error, attributes, resource, events }) => ({
      name: maskText(name),
      start,
      end,
      error: error && maskText(error),
      attributes: maskAttributes(attributes),
      resource: maskAttributes(resource),
      events: events.map((event) => ({ name: maskText(event.name), attributes: maskAttributes(event.attributes) })),
    }),
  };
}

function replaceMatches(text: string, pattern: RE2JS, replacement: string): string {
  // Far quicker than finding where a match lies, and most texts have none.
  if (!pattern.test(text)) return text;
  const matcher = pattern.matcher(text);
  let [masked, from] = ["", 0];
  for (let found = 1; matcher.find(); found++) {
    masked += text.slice(from, matcher.start()) + replacement;
    from = found < MOST_MATCHES ? matcher.end() : text.length;
    if (from === text.length) break;
  }
  return masked + text.slice(from);
}
