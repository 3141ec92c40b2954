import { ChevronLeft, ChevronRight, Download, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { formatCount } from "../../core/format.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { skipToken, useApi, useExtra } from "../api/queries.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { Menu } from "../ui/menu.tsx";
import { EmptyState, ErrorState, Loading } from "../ui/states.tsx";
import { BulkActions } from "./bulk-actions.tsx";
import type { ItemFilter } from "./filter.ts";
import { ItemTable } from "./item-table.tsx";
import { EVERYTHING, exportMenuItems, isTicked, NOTHING, selectionOf, type Ticked, withTicks } from "./selection.ts";

const PAGE_SIZE = 50;

interface ItemListProps {
  task: TaskDetail;
  filter: ItemFilter;
  ticked: Ticked;
  onTick(ticked: Ticked): void;
  onOpen(itemId: string): void;
}

/** A page of the items that match the filter, with the pager and the actions on a selection. */
export function ItemList({ task, filter, ticked, onTick, onOpen }: ItemListProps): ReactNode {
  const filterKey = JSON.stringify(filter);
  // There is a cursor for each page after the first.
  const [place, setPlace] = useState({ filterKey, cursors: [] as string[] });
  const turnTo = (cursors: string[]) => setPlace({ filterKey, cursors });
  if (place.filterKey !== filterKey) turnTo([]);
  const { cursors } = place;
  const matching = { task_id: task.id, ...filter };
  const cursor = cursors.at(-1);

  const query = useApi("list_items", { ...matching, cursor, limit: PAGE_SIZE }, { keepPrevious: true });
  // Items on earlier pages may have gone since those were shown, so the page's number doesn't say where it starts.
  const before = useExtra(useApi("count_items", cursor ? { ...matching, before: cursor } : skipToken));
  // Counting a search's matches reads every item, so it waits until all of them are selected.
  const counted = useExtra(useApi("count_items", ticked.all && query.data?.total === null ? matching : skipToken));
  // An unticked item may have stopped matching since, so subtracting the unticks would count too few.
  const hasUnticks = ticked.all && ticked.ids.size > 0;
  const left = useExtra(useApi("count_items", hasUnticks ? { ...matching, except_ids: [...ticked.ids] } : skipToken));
  if (!query.data) return query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : <Loading />;
  const { items, next_cursor } = query.data;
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

  const total = query.data.total ?? counted?.count ?? null;
  const count = !ticked.all ? ticked.ids.size : total === null ? null : (left?.count ?? total - ticked.ids.size);
  const first = Math.min(before?.count ?? cursors.length * PAGE_SIZE, (total ?? Infinity) - items.length);
  const rows = items.map(({ id }) => id);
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
          selected={new Set(rows.filter((id) => isTicked(ticked, id)))}
          onSelect={(on) => onTick(withTicks(ticked, rows, on))}
          onOpen={onOpen}
        />
      </div>
      <div className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-t border-line px-6 py-1.5">
        {count !== 0 && (
          <>
            <span role="status" className="font-medium tabular-nums">
              {count === null ? "Counting the matches…" : `${formatCount(count)} selected`}
            </span>
            {count !== total && (
              <Button variant="ghost" className="px-2 text-primary" onClick={() => onTick(EVERYTHING)}>
                Select all {total === null ? "matches" : formatCount(total)}
              </Button>
            )}
            <Button variant="ghost" className="px-2 text-primary" onClick={() => onTick(NOTHING)}>
              Clear
            </Button>
            {count !== null && (
              <BulkActions
                selection={selectionOf(task.id, filter, ticked)}
                count={count}
                onDone={() => {
                  if (ticked.all) turnTo([]);
                  onTick(NOTHING);
                }}
              />
            )}
            <Menu placement="top-start" items={exportMenuItems(task.id, filter, ticked)}>
              <Button icon={Download}>Export</Button>
            </Menu>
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
