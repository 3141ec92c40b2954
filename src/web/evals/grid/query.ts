import { GridFilters } from "../../../core/evals/grid-filters.ts";
import type { Reading } from "../reading.ts";
import { columnsIn } from "./columns.tsx";

/** What the page's address asks the grid to show. The grid and its export both send this, so they can't differ. */
export function gridQuery(
  params: URLSearchParams,
  reading: Reading,
): Reading["address"] & GridFilters & { run_config_ids: string[] } {
  const filters: GridFilters = Object.fromEntries(
    Object.entries(GridFilters.shape).map(([name, schema]) => [
      name,
      schema.safeParse(params.get(name) || undefined).data,
    ]),
  );
  return { ...reading.address, ...filters, run_config_ids: columnsIn(params, reading) };
}
