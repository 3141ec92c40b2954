import type { Client, OutputOf } from "../core/client.ts";
import { invalid } from "../core/errors.ts";
import { allOf } from "../core/paging.ts";

interface Named {
  id: string;
  name: string;
  /** Its task, since names repeat from one to the next. */
  within?: string;
}

export const listOf = (entries: Named[]): string =>
  entries.map(({ id, name, within }) => `${name}${within ? ` in "${within}"` : ""} (${id})`).join(", ") || "none";

/** The entry with this id or name. A name that several have is refused. */
export function findNamed<T extends Named>(thing: string, entries: T[], wanted: string): T | undefined {
  const [match, ...more] = entries.filter(
    ({ id, name }) => id === wanted || name.toLowerCase() === wanted.toLowerCase(),
  );
  if (match && more.length > 0) {
    throw invalid(`Several ${thing}s are named "${wanted}". Give the id of one: ${listOf([match, ...more])}.`);
  }
  return match;
}

export function getNamed<T extends Named>(thing: string, entries: T[], wanted: string): T {
  const match = findNamed(thing, entries, wanted);
  if (!match) throw invalid(`There is no ${thing} "${wanted}". The ${thing}s are: ${listOf(entries)}.`);
  return match;
}

export const allTasks = (client: Client): Promise<OutputOf<"list_tasks">["items"]> =>
  allOf((cursor) => client.call("list_tasks", { cursor }));
