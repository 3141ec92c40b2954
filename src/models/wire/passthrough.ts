import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { headerProblem, normalizeField, reservedFieldReason } from "../../core/models/passthrough.ts";

// The schema refuses reserved fields and headers. They are left out here too, so that the budget doesn't depend on
// every caller having parsed its parameters.

/** Adds `extra` to a request's body. Objects are merged, and any other value replaces ours. */
export function mergeBody(body: JsonObject, extra: JsonObject, parent: string | null = null): JsonObject {
  const merged = new Map(Object.entries(body));
  for (const [name, value] of Object.entries(extra)) {
    if (reservedFieldReason(name, parent)) continue;
    // Gemini takes `generation_config` for `generationConfig`, which holds the limit.
    const key = Object.keys(body).find((ours) => normalizeField(ours) === normalizeField(name)) ?? name;
    const ours = merged.get(key);
    if (isJsonObject(value)) merged.set(key, mergeBody(isJsonObject(ours) ? ours : {}, value, key));
    else if (!holdsReservedField(ours, key)) merged.set(key, value);
  }
  return Object.fromEntries(merged);
}

const holdsReservedField = (value: unknown, parent: string): boolean =>
  isJsonObject(value) && Object.keys(value).some((name) => reservedFieldReason(name, parent));

export const allowedHeaders = (extra: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(extra).filter(([name, value]) => headerProblem(name, value) === null));
