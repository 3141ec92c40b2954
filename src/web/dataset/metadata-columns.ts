import { skipToken, useApi, useExtra } from "../api/queries.ts";

const ITEMS_READ = 50;

/** No list of a task's metadata is kept, so its first items stand for the rest. */
export function useMetadataColumns(task_id: string, wanted: boolean): string[] {
  const items = useExtra(useApi("list_items", wanted ? { task_id, limit: ITEMS_READ } : skipToken))?.items ?? [];
  return [...new Set(items.flatMap((item) => Object.keys(item.metadata)))];
}
