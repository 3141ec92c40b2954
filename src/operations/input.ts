import type { z } from "zod";
import { InvalidFieldsError, invalid, tooLarge } from "../core/errors.ts";
import { formatCount } from "../core/format.ts";
import { isJsonObject } from "../core/json.ts";
import { hasTooManyValues, isTooDeep, MAX_JSON_DEPTH, MAX_JSON_VALUES } from "../core/limits.ts";
import { fieldProblems } from "../core/validation.ts";

/** Checks a caller's arguments, with a message that lets a person or a model correct them. */
export function parseInput<Input extends z.ZodObject>(schema: Input, input: unknown): z.output<Input> {
  if (!isJsonObject(input)) throw invalid("The arguments must be a JSON object.");
  if (isTooDeep(input))
    throw invalid(`The arguments are nested more than ${MAX_JSON_DEPTH} levels deep. Flatten them.`);
  if (hasTooManyValues(input))
    throw tooLarge(`The arguments hold over ${formatCount(MAX_JSON_VALUES)} values. Send them in several requests.`);
  const unknown = Object.keys(input).find((field) => !Object.hasOwn(schema.shape, field));
  if (unknown !== undefined) {
    const fields = Object.keys(schema.shape).join(", ") || "none";
    throw invalid(`There is no field ${JSON.stringify(unknown.slice(0, 100))}. The fields are: ${fields}.`);
  }
  const result = schema.safeParse(input);
  if (!result.success) throw new InvalidFieldsError(fieldProblems(result.error));
  return result.data;
}
