import type { z } from "zod";
import { isJsonObject, type JsonObject, parseJson } from "../../core/json.ts";
import { hasTooManyValues, isTooDeep } from "../../core/limits.ts";

/** One repair can uncover another, as when `"[\"20\"]"` becomes a list whose entry is still text. */
const MOST_PASSES = 4;

const isEmpty = (value: unknown): boolean =>
  value === null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);

/**
 * Corrects the slips of form that small models make, where only one thing can be meant. A value that the schema accepts
 * is left alone, and one that is still wrong afterwards is refused as usual.
 *
 * The exception is `""` for an optional text, which counts as left out unless the call is an `edit`, where it clears.
 */
export function repairArguments(schema: z.ZodObject, given: JsonObject, { edit = false } = {}): JsonObject {
  if (isTooDeep(given) || hasTooManyValues(given)) return given;
  const isUnfilled = ([name, value]: [string, unknown]): boolean => {
    const field = Object.hasOwn(schema.shape, name) ? schema.shape[name] : undefined;
    if (!field) return isEmpty(value);
    return value === "" && !edit && field.safeParse(undefined).success && !field.safeParse(null).success;
  };
  const input = structuredClone(Object.fromEntries(Object.entries(given).filter((entry) => !isUnfilled(entry))));
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const issues = schema.safeParse(input).error?.issues ?? [];
    if (issues.filter((issue) => repair(input, issue)).length === 0) break;
  }
  return input;
}

/** Returns whether it changed anything. */
function repair(input: JsonObject, issue: z.core.$ZodIssue): boolean {
  const key = issue.path.at(-1);
  const parent = issue.path.slice(0, -1).reduce<unknown>(fieldOf, input);
  const value = key === undefined ? undefined : fieldOf(parent, key);
  if (key === undefined || value === undefined || typeof parent !== "object" || parent === null) return false;
  if (isEmpty(value) && isJsonObject(parent)) return Reflect.deleteProperty(parent, key);
  const meant = meaningOf(value, issue);
  return meant !== undefined && Reflect.set(parent, key, meant);
}

const fieldOf = (value: unknown, key: PropertyKey): unknown =>
  typeof value === "object" && value !== null && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;

function meaningOf(value: unknown, issue: z.core.$ZodIssue): unknown {
  if (issue.code === "invalid_value" && typeof value === "string") {
    return issue.values.find((choice) => String(choice).toLowerCase() === value.trim().toLowerCase());
  }
  if (issue.code !== "invalid_type") return undefined;
  const spelled =
    typeof value === "string" ? parseJson(/^(true|false)$/i.test(value) ? value.toLowerCase() : value) : null;
  switch (issue.expected) {
    case "number":
    case "boolean":
      return typeof spelled === issue.expected ? spelled : undefined;
    case "string":
      return typeof value === "number" ? String(value) : undefined;
    case "array":
      return Array.isArray(spelled) ? spelled : [value];
    case "object":
    case "record":
      return isJsonObject(spelled) ? spelled : undefined;
    default:
      return undefined;
  }
}
