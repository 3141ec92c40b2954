import type { TraceFilter } from "../../core/traces/traces.ts";
import { skipToken, useApi, useExtra } from "../api/queries.ts";

/** The traces that an action is for, as the operations take them. */
export type Chosen = { ids: string[] } | { filter: TraceFilter };

/** Undefined while they are being counted. */
export function useChosenCount(project_id: string, chosen: Chosen): number | undefined {
  const counted = useExtra(useApi("count_traces", "filter" in chosen ? { project_id, ...chosen.filter } : skipToken));
  return "ids" in chosen ? chosen.ids.length : counted?.count;
}
