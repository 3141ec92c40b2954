import { Download } from "lucide-react";
import { useState } from "react";
import { download, downloadPosted } from "../api/client.ts";
import type { MenuItem } from "../ui/menu.tsx";
import { toastError } from "../ui/toast.tsx";
import { type ItemFilter, isNarrowed } from "./filter.ts";

/** The ticked rows: `ids`, or with `all` every item that matches the filter, on any page, except `ids`. */
export interface Ticked {
  all: boolean;
  ids: ReadonlySet<string>;
}

export const NOTHING: Ticked = { all: false, ids: new Set() };
export const EVERYTHING: Ticked = { all: true, ids: new Set() };

/** As the bulk operations take it. */
export type ItemSelection = { task_id: string } & ({ ids: string[] } | { filter: ItemFilter });

/** The ticked rows, which are forgotten when the filter changes. */
export function useTicked(filter: ItemFilter): [Ticked, (ticked: Ticked) => void] {
  const filterKey = JSON.stringify(filter);
  const [state, setState] = useState({ filterKey, ticked: NOTHING });
  if (state.filterKey !== filterKey) setState({ filterKey, ticked: NOTHING });
  return [state.ticked, (ticked) => setState({ filterKey, ticked })];
}

export const isTicked = ({ all, ids }: Ticked, id: string): boolean => all !== ids.has(id);

/** Ticks those of `rows` that are in `on`, and unticks the rest of them. */
export function withTicks({ all, ids }: Ticked, rows: string[], on: ReadonlySet<string>): Ticked {
  const others = [...ids].filter((id) => !rows.includes(id));
  return { all, ids: new Set([...others, ...rows.filter((id) => on.has(id) !== all)]) };
}

export const without = ({ all, ids }: Ticked, deletedId: string): Ticked => ({
  all,
  ids: new Set([...ids].filter((id) => id !== deletedId)),
});

export const selectionOf = (task_id: string, filter: ItemFilter, { all, ids }: Ticked): ItemSelection =>
  all ? { task_id, filter: { ...filter, except_ids: [...ids] } } : { task_id, ids: [...ids] };

const FORMATS = [
  ["csv", "CSV"],
  ["xlsx", "Excel"],
  ["jsonl", "JSON Lines"],
] as const;

/** Menu items that export the ticked rows, or else all that match the filter. */
export function exportMenuItems(task_id: string, filter: ItemFilter, { all, ids }: Ticked): MenuItem[] {
  const which = all || ids.size > 0 ? "the selected items " : isNarrowed(filter) ? "the matching items " : "";
  const selected = all || ids.size === 0 ? { ...filter, except_ids: [...ids] } : { ids: [...ids] };
  return FORMATS.map(([format, name]) => ({
    label: `Export ${which}as ${name}`,
    icon: Download,
    onSelect: () =>
      // A workbook may be refused as too large, which a plain link could not show.
      ids.size === 0 && format !== "xlsx"
        ? download("export_items", { task_id, ...filter, format })
        : downloadPosted("export_selected_items", { task_id, ...selected, format }).catch(toastError),
  }));
}
