import type { Check } from "../../core/evals/checks.ts";
import { clip } from "../../core/format.ts";
import { canonicalJson, isJsonObject } from "../../core/json.ts";
import type { Output } from "../../core/workspace/outputs.ts";
import { compilePattern, type SafePattern } from "../../workspace/safe-pattern.ts";
import { compileSchema } from "../../workspace/safe-schema.ts";
import { embeddedJson, endsInCompound, fieldOf, lastNumber, numbersAgree, parseShallowJson } from "./values.ts";

export interface Finding {
  passed: boolean;
  /** What was seen, which is true whether or not the check is negated. */
  reason: string;
}

type Test = (text: string, expected: string, output: Output) => Finding | Promise<Finding>;
export type CompiledCheck = (output: Output, expected: string | null) => Promise<Finding>;

const quote = (text: string): string => JSON.stringify(clip(text, 120));
const finding = (passed: boolean, ifSo: string, ifNot: string): Finding => ({ passed, reason: passed ? ifSo : ifNot });
const failure = (reason: string): Finding => ({ passed: false, reason });

/** Throws a `UserError` for a pattern or a schema that can't be used. */
export async function compileCheck(check: Check): Promise<CompiledCheck> {
  const extract = await compileExtract(check.extract);
  const test = await compileTest(check);
  return async (output, expected) => {
    const text = await extract(output.text);
    if (text === null) return failure(NOTHING_EXTRACTED);
    const { passed, reason } = await test(text, ("value" in check ? check.value : null) ?? expected ?? "", output);
    return { passed: passed !== Boolean(check.negate), reason };
  };
}

export const NOTHING_EXTRACTED = "The pattern that extracts the answer matches nothing in the output.";

export const compileExtract = async (source: string | undefined): Promise<SafePattern["lastMatch"]> =>
  source === undefined ? async (text) => text : (await compilePattern(source)).lastMatch;

async function compileTest(check: Check): Promise<Test> {
  const ignoreCase = "ignore_case" in check && check.ignore_case;
  // An accent may be stored with its letter or after it, and both look the same.
  const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text).normalize();

  switch (check.type) {
    case "exact":
      return (text, expected) =>
        fold(plainForm(text)) === fold(plainForm(expected))
          ? { passed: true, reason: `Equals ${quote(expected)}.` }
          : failure(differenceOf(text, expected));
    case "starts_with":
      return (text, expected) =>
        finding(
          fold(text.trimStart()).startsWith(fold(expected.trimStart())),
          `Starts with ${quote(expected)}.`,
          `Does not start with ${quote(expected)}.`,
        );
    case "contains":
      return (text, expected) => containing(fold(text), check.values ?? [expected.trim()], check.match ?? "all", fold);
    case "regex": {
      const compile = (source: string): Promise<SafePattern> => compilePattern(source, { ignoreCase });
      const fixed = check.pattern === undefined ? null : await compile(check.pattern);
      return async (text, expected) => {
        const source = quote(check.pattern ?? expected);
        const matches = await (fixed ?? (await compile(expected))).test(text);
        return finding(matches, `Matches ${source}.`, `Does not match ${source}.`);
      };
    }
    case "numeric":
      return (text, expected) => sameNumber(lastNumber(text), lastNumber(expected) ?? "", check.tolerance ?? 0);
    case "valid_json":
      return (text) =>
        parseShallowJson(text) === undefined
          ? notJson(text, "Is not valid JSON.")
          : { passed: true, reason: "Is valid JSON." };
    case "contains_json":
      return (text) => finding(embeddedJson(text).length > 0, "Contains JSON.", "Contains no JSON.");
    case "json_schema": {
      const validate = await compileSchema(check.schema);
      return async (text) => {
        const value = parseShallowJson(text);
        if (value === undefined) return notJson(text, "Does not fit the schema: it is not valid JSON");
        const problem = await validate(value);
        return finding(problem === null, "Fits the schema.", `Does not fit the schema: ${problem}`);
      };
    }
    case "fields_equal":
      return (text, expected) => {
        const value = parseShallowJson(text);
        if (value === undefined) return notJson(text, "Is not a JSON object.");
        return sameFields(value, parseShallowJson(expected), check.fields);
      };
    case "tool_called":
      return (_text, _expected, { trace }) => {
        const called = [...new Set(trace.flatMap((round) => round.calls.map((call) => call.name)))];
        const passed = check.tool === undefined ? called.length > 0 : called.includes(check.tool);
        return { passed, reason: `Called ${called.join(", ") || "no tool"}.` };
      };
  }
}

/** JSON in a code fence looks right to whoever reads the failure, and needs another mend than broken JSON does. */
function notJson(text: string, otherwise: string): Finding {
  const fenced = /```\w*\s*[[{]/.exec(text);
  const isWhole = fenced && embeddedJson(text.slice(fenced.index))[0]?.start === fenced[0].length - 1;
  return failure(isWhole ? "Has its JSON inside a code fence." : otherwise);
}

/** Spacing and the order of keys are no part of a JSON object or array, and an import rewrites both. */
function plainForm(text: string): string {
  const trimmed = text.trim();
  const value = /^[[{]/.test(trimmed) && !hasLongNumber(trimmed) ? parseShallowJson(trimmed) : undefined;
  return value === undefined ? trimmed : canonicalJson(value);
}

/** Two records may differ only past the start that a reason can quote. */
function differenceOf(text: string, expected: string): string {
  const [actual, wanted] = [text, expected].map((it) => (/^\s*\{/.test(it) ? parseShallowJson(it) : undefined));
  const fields =
    isJsonObject(actual) && isJsonObject(wanted) && sameFields(actual, wanted, Object.keys({ ...wanted, ...actual }));
  return fields && !fields.passed ? fields.reason : `${quote(text.trim())} is not ${quote(expected)}.`;
}

/** Parsing would round it, and two that differ could then pass for equal. */
const hasLongNumber = (json: string): boolean => /[:,[]\s*-?[\d.]{16}/.test(json);

function containing(text: string, values: string[], match: "all" | "any", fold: (text: string) => string): Finding {
  const found = values.filter((value) => text.includes(fold(value)));
  const missing = values.filter((value) => !found.includes(value));
  return finding(
    match === "all" ? missing.length === 0 : found.length > 0,
    `Contains ${found.map(quote).join(", ")}.`,
    `Does not contain ${missing.map(quote).join(", ")}.`,
  );
}

function sameNumber(actual: string | null, wanted: string, tolerance: number): Finding {
  if (actual === null) return failure(`Has no number; ${clip(wanted, 60)} was expected.`);
  const seen = `The last number is ${clip(actual, 60)}`;
  return finding(numbersAgree(actual, wanted, tolerance), `${seen}.`, `${seen}, not ${clip(wanted, 60)}.`);
}

function sameFields(actual: unknown, wanted: unknown, fields: string[] | undefined): Finding {
  if (!isJsonObject(actual)) return failure("Is not a JSON object.");
  const show = (value: unknown): string => (value === undefined ? "missing" : canonicalJson(value));
  const differences = (fields ?? Object.keys(Object(wanted))).flatMap((field) => {
    const [got, want] = [show(fieldOf(actual, field)), show(fieldOf(wanted, field))];
    return got === want ? [] : `${clip(field, 60)} is ${clip(got, 60)}, not ${clip(want, 60)}`;
  });
  return finding(differences.length === 0, "The fields are equal.", `${differences.slice(0, 5).join("; ")}.`);
}

/** Why the check can't run against an item with this expected output. */
export function problemWithExpected(check: Check, itemExpected: string | null): string | null {
  const given = givenValue(check);
  if (given === null) return null;
  const expected = given ?? itemExpected;
  const what = given === undefined ? "the item's expected output" : "its value";
  if (expected === null) {
    return `The ${check.type} check needs an expected output, and the item has none. Give the item one, or use a judge that needs none.`;
  }
  if (check.type === "numeric" && lastNumber(expected) === null) {
    return `The numeric check needs a number in ${what}, which is ${quote(expected)}.`;
  }
  if (check.type === "numeric" && endsInCompound(expected)) {
    return `The numeric check would read only the last part of ${what}, ${quote(expected)}. Write it as a decimal number, or use the exact check.`;
  }
  if (check.type === "fields_equal") {
    const wanted = parseShallowJson(expected);
    if (!isJsonObject(wanted))
      return `The fields_equal check needs a JSON object as ${what}, which is ${quote(expected)}.`;
    const known = (check.fields ?? Object.keys(wanted)).some((field) => fieldOf(wanted, field) !== undefined);
    return known ? null : `The fields_equal check finds none of its fields in ${what}, ${quote(expected)}.`;
  }
  if (check.type !== "exact" && expected.trim() === "") {
    return `Every output would pass the ${check.type} check, because ${what} is empty.`;
  }
  return null;
}

/** What the check compares with: undefined where that is left to the item, and null where it needs nothing more. */
function givenValue(check: Check): string | undefined | null {
  switch (check.type) {
    case "exact":
    case "starts_with":
    case "numeric":
    case "fields_equal":
      return check.value;
    case "contains":
      return check.values ? null : undefined;
    case "regex":
      return check.pattern === undefined ? undefined : null;
    default:
      return null;
  }
}
