import { createContext } from "react";
import type { Entry } from "../../../core/conversation/state.ts";
import { isJsonObject } from "../../../core/json.ts";
import { perObject } from "../../../core/per-object.ts";
import { outputOf } from "./rows.ts";

/** Names by id, so that a step can say which thing it touched. */
export type Names = ReadonlyMap<unknown, string>;

export const KnownNames = createContext<Names>(new Map());

/** As deep as the overview nests: projects, their tasks, their evals, their judges. */
const DEPTH = 8;
const ID_IN_TEXT = /(`?)\b([a-z]+_[a-z\d]{12})\b\1/g;

/** A model knows an id only from an earlier message or result, and those give the name beside it. */
export const namesIn = (entries: Entry[]): Names => new Map(entries.flatMap(namedBy));

/** An entry that changes is replaced, so each is searched once. */
const namedBy = perObject((entry: Entry): Array<[string, string]> => {
  const named: Array<[string, string]> = [];
  function collect(value: unknown, depth: number): void {
    if (typeof value !== "object" || value === null || depth > DEPTH) return;
    if (isJsonObject(value) && typeof value.name === "string") {
      const id = value.id ?? value.subagent_id ?? value.upload_id;
      if (typeof id === "string") named.push([id, value.name]);
    }
    for (const inner of Object.values(value)) collect(inner, depth + 1);
  }
  if (entry.kind === "message") collect(entry.message, 0);
  if (entry.kind === "reply") for (const call of entry.calls) collect(outputOf(call), 0);
  return named;
});

/** What one agent wrote to another, for a person who looks on. */
export const withNames = (text: string, names: Names): string =>
  text.replace(ID_IN_TEXT, (whole, _tick, id) => (names.has(id) ? `“${names.get(id)}”` : whole));

const BOOKKEEPING = /^(next_cursor|cursor|author|started_by|charged_to|version|sha256|seq|\w+_at)$/;
const ID_FIELD = /(^|_)ids?$/;

const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0;

/** A call's arguments or result for a person: ids become names or are left out, as is what is empty. */
export function readable(value: unknown, names: Names): unknown {
  if (Array.isArray(value)) return value.map((inner) => readable(inner, names));
  if (!isJsonObject(value)) return value;
  const fields = Object.entries(value).flatMap(([field, inner]): Array<[string, unknown]> => {
    if (BOOKKEEPING.test(field) || isEmpty(inner)) return [];
    if (!ID_FIELD.test(field)) return [[field, readable(inner, names)]];
    const named = [inner].flat().flatMap((id) => names.get(id) ?? []);
    const label = field.replace(ID_FIELD, "") || "name";
    return named.length > 0 && !(label in value) ? [[label, named.join(", ")]] : [];
  });
  return Object.fromEntries(fields);
}
