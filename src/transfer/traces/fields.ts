import { hash } from "node:crypto";
import { Id } from "../../core/ids.ts";
import type { JsonObject } from "../../core/json.ts";

/** An API writes `traceId`, a bulk export `trace_id`, and a spreadsheet `Trace ID`. */
export const foldName = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

/** A row's values by their folded names, without those that are empty. CSV spells null in several ways. */
export const fieldsOf = (row: JsonObject): JsonObject =>
  Object.fromEntries(
    Object.entries(row).flatMap(([name, value]) =>
      value === null || value === "" || value === "null" || value === "\\N" ? [] : [[foldName(name), value]],
    ),
  );

/** These products take any text as an id. One that wouldn't do in an address is replaced by its hash. */
export function idOf(value: unknown): string | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const id = String(value).trim();
  return Id.safeParse(id).success ? id : hash("sha256", id).slice(0, 32);
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
/** As seconds, this is thousands of years away. As milliseconds, it is in 1973. */
const SECONDS_BELOW = 1e11;
const LATEST = Date.UTC(9999, 0);

/** Milliseconds since 1970. Both products write UTC, often without saying so. */
export function timeOf(value: unknown): number | undefined {
  const text = value instanceof Date ? value.toISOString() : String(value).trim();
  const [, day, time, zone = "Z"] = ISO_TIME.exec(text) ?? [];
  const offset = /^[+-]/.test(zone) ? zone.padEnd(5, "0").replace(/^(...):?/, "$1:") : "Z";
  const number = /^\d+(\.\d+)?$/.test(text) ? Number(text) : Number.NaN;
  const ms = day ? Date.parse(`${day}T${time}${offset}`) : number < SECONDS_BELOW ? number * 1000 : number;
  return ms >= 0 && ms < LATEST ? ms : undefined;
}

export const NO_ID = "The row has no id, or no trace id.";
export const NO_TIME = "The row's start time is missing, or is not written like 2026-01-31T09:30:00Z.";

export const withoutAbsent = (attributes: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== undefined && value !== null));
