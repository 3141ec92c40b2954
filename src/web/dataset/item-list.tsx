import { ChevronLeft, ChevronRight, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatCount } from "../../core/format.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApi } from "../api/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { BulkActions } from "./bulk-actions.tsx";
import type { ItemFilter } from "./filter.ts";
import { ItemTable } from "./item-table.tsx";

const PAGE_SIZE = 50;

interface Place {
  /** The filter that the cursors and the selection belong to. */
  filterKey: string;
  /** One for each page after the first. */
  cursors: string[];
  /** `all` is every item that matches the filter, on any page. */
  selected: ReadonlySet<string> | "all";
}

const startOf = (filterKey: string): Place => ({ filterKey, cursors: [], selected: new Set() });

interface ItemListProps {
  task: TaskDetail;
  filter: ItemFilter;
  /** The item that was last deleted from its drawer, which leaves the selection. */
  deletedId: string;
  onOpen(itemId: string): void;
}

/** A page of the items that match the filter, with the pager and the actions on a selection. */
export function ItemList({ task, filter, deletedId, onOpen }: ItemListProps): ReactNode {
  const filterKey = JSON.stringify(filter);
  const [place, setPlace] = useState(startOf(filterKey));
  if (place.filterKey !== filterKey) setPlace(startOf(filterKey));
  const { cursors, selected } = place;
  const select = (next: Place["selected"]) => setPlace({ ...place, selected: next });
  const turnTo = (next: string[]) => setPlace({ ...place, cursors: next });
  if (selected !== "all" && selected.has(deletedId)) select(new Set([...selected].filter((id) => id !== deletedId)));

  const query = useApi(
    "list_items",
    { task_id: task.id, ...filter, cursor: cursors.at(-1), limit: PAGE_SIZE },
    { keepPrevious: true },
  );
  if (!query.data) return query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : <Loading />;
  const { items, total, next_cursor } = query.data;
  if (items.length === 0 && cursors.length > 0) {
    // Its items were deleted, or no longer match.
    if (!query.isFetching) turnTo(cursors.slice(0, -1));
    return <Loading />;
  }
  if (items.length === 0) {
    return (
      <EmptyState icon={SearchX} title="No item matches">
        Try other words, or fewer filters.
      </EmptyState>
    );
  }

  const count = selected === "all" ? total : selected.size;
  const first = cursors.length * PAGE_SIZE;
  const stale = query.isPlaceholderData;
  return (
    <>
      <div
        key={cursors.length}
        inert={stale}
        aria-busy={stale}
        className="relative min-h-0 flex-1 overflow-y-auto border-t border-line"
      >
        <ItemTable
          task={task}
          items={items}
          selected={selected === "all" ? new Set(items.map(({ id }) => id)) : selected}
          onSelect={select}
          onOpen={onOpen}
        />
      </div>
      <div className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-t border-line px-6 py-1.5">
        {count !== 0 && (
          <>
            <span role="status" className="font-medium tabular-nums">
              {count === null ? "All matches" : formatCount(count)} selected
            </span>
            {count !== total && (
              <Button variant="ghost" className="px-2 text-primary" onClick={() => select("all")}>
                Select all {total === null ? "matches" : formatCount(total)}
              </Button>
            )}
            <BulkActions
              selection={selected === "all" ? { task_id: task.id, filter } : { task_id: task.id, ids: [...selected] }}
              count={count}
              onDone={() => setPlace(selected === "all" ? startOf(filterKey) : { ...place, selected: new Set() })}
            />
          </>
        )}
        <div className="ml-auto flex items-center gap-1">
          <span className="mr-1 text-muted tabular-nums">
            {formatCount(first + 1)}–{formatCount(first + items.length)}
            {total !== null && ` of ${formatCount(total)}`}
          </span>
          <IconButton
            data-repeatable
            icon={ChevronLeft}
            label="Previous page"
            disabled={cursors.length === 0}
            onClick={() => turnTo(cursors.slice(0, -1))}
          />
          <IconButton
            data-repeatable
            icon={ChevronRight}
            label="Next page"
            disabled={next_cursor === null}
            onClick={() => next_cursor && !stale && turnTo([...cursors, next_cursor])}
          />
        </div>
      </div>
    </>
  );
}
