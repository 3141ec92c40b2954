import type { Client } from "../../core/client.ts";
import { allTasks, findNamed, getNamed } from "../names.ts";

/** A task's run config or judge, by name or id. One of the task `preferred` wins over others of its name. */
export async function findInWorkbench<T extends { id: string; name: string }>(
  client: Client,
  thing: string,
  wanted: string,
  preferred: string | undefined,
  listOfTask: (taskId: string) => Promise<T[]>,
): Promise<T> {
  const own = preferred && findNamed(thing, await listOfTask(preferred), wanted);
  if (own) return own;
  // A suite's task has a copy of what the suite named, which must not make that name ambiguous.
  const suites = new Set((await client.call("list_suites", { limit: 500 })).items.map(({ task_id }) => task_id));
  const all: Array<T & { within: string; isOfSuite: boolean }> = [];
  for (const { id, name } of await allTasks(client)) {
    all.push(...(await listOfTask(id)).map((entry) => ({ ...entry, within: name, isOfSuite: suites.has(id) })));
  }
  const madeByHand = all.filter(({ isOfSuite }) => !isOfSuite);
  return findNamed(thing, madeByHand, wanted) ?? getNamed(thing, all, wanted);
}
