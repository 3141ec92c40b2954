import { isJsonObject, type JsonObject, parseJson } from "../../core/json.ts";
import { isTooDeep } from "../../core/limits.ts";
import type { SpanKind, SpanMessage } from "../../core/traces/traces.ts";
import type { Passage } from "../../core/workspace/outputs.ts";
import type { SpanRecord } from "../../storage/tables/traces.ts";

/** What a span means, whichever convention says it. */
export interface SpanContent {
  kind: SpanKind;
  provider?: string;
  model?: string;
  tool?: string;
  input?: unknown;
  output?: unknown;
  input_messages?: SpanMessage[];
  output_messages?: SpanMessage[];
  passages?: Passage[];
  /** Cached ones included. */
  input_tokens?: number;
  cached_tokens?: number;
  output_tokens?: number;
  cost_usd?: number;
}

/** Reads what one convention says of a span, and leaves the rest undefined. */
export type Convention = (span: SpanRecord) => Partial<SpanContent>;

/** JSON would round such a number. */
const LONG_NUMBER = /[:,[]\s*-?\d{16}/;

/** Attributes can't be objects in most SDKs, so structures come as JSON in a text. */
export function structured(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{]/.test(value)) return value ?? undefined;
  const parsed = parseJson(value);
  return parsed === undefined || isTooDeep(parsed, 32) || LONG_NUMBER.test(value) ? value : parsed;
}

export const objectIn = (value: unknown): JsonObject => {
  const parsed = structured(value);
  return isJsonObject(parsed) ? parsed : {};
};

export function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === "string" && value !== "");
}

const LARGEST_AMOUNT = 1e12;

export function firstAmount(...values: unknown[]): number | undefined {
  return values
    .map((value) => (typeof value === "string" && value.trim() !== "" ? Number(value) : value))
    .find((value): value is number => typeof value === "number" && value >= 0 && value < LARGEST_AMOUNT);
}

/** The list that `prefix.0.role`, `prefix.1.role` and so on spell out, or else the one under `prefix` itself. */
export function listAt(attributes: JsonObject, prefix: string): unknown[] | undefined {
  const entries = new Map<number, JsonObject>();
  for (const key in attributes) {
    const [, index, rest] = (key.startsWith(prefix) && /^\.(\d+)\.(.+)/.exec(key.slice(prefix.length))) || [];
    if (!rest) continue;
    const entry = entries.get(Number(index)) ?? Object.create(null);
    entry[rest] = attributes[key];
    entries.set(Number(index), entry);
  }
  if (entries.size > 0) return [...entries].sort(([a], [b]) => a - b).map(([, entry]) => entry);
  const whole = structured(attributes[prefix]);
  return Array.isArray(whole) ? whole : undefined;
}

export const objectsAt = (attributes: JsonObject, prefix: string): JsonObject[] | undefined =>
  listAt(attributes, prefix)?.filter(isJsonObject);

/** Looks a name up in any case. */
export const kindIn = (kinds: Record<string, SpanKind>, name: unknown): SpanKind | undefined =>
  typeof name === "string" && Object.hasOwn(kinds, name.toLowerCase()) ? kinds[name.toLowerCase()] : undefined;
