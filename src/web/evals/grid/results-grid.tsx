import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import type { Grid, GridCell, GridRow } from "../../../core/evals/items.ts";
import { bestValue, type Score } from "../../../core/evals/scores.ts";
import { Badge } from "../../ui/badge.tsx";
import { excerptLine } from "../excerpt.ts";
import { ScoreBadge } from "./score-badge.tsx";

const ROW_HEIGHT = 94;
const HEADER_HEIGHT = 36;
const ITEM_WIDTH = 280;
const CELL_WIDTH = 236;
/** The next page is asked for while this many rows are still to come. */
const ROWS_AHEAD = 15;

const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-5, 0],
  PageDown: [5, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

interface ResultsGridProps {
  /** Names what is listed. When it changes, the grid goes back to its top. */
  place: string;
  score: Score;
  baselineId: string | undefined;
  columns: Grid["run_configs"];
  rows: GridRow[];
  complete: boolean;
  stale: boolean;
  onNearEnd?(): void;
  onOpen(itemId: string, runConfigId: string): void;
}

/** Draws only the rows in view. It is one stop for Tab, and the arrow keys move between its cells. */
export function ResultsGrid(props: ResultsGridProps): ReactNode {
  const { place, score, baselineId, columns, rows, complete, stale, onNearEnd, onOpen } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const drawn = virtualizer.getVirtualItems();
  const [first = 0, last = 0] = [drawn[0]?.index, drawn.at(-1)?.index];
  const [cursor, setCursor] = useState({ row: 0, column: 0 });
  const tabStop = {
    row: cursor.row >= first && cursor.row <= last ? cursor.row : (virtualizer.range?.startIndex ?? 0),
    column: Math.min(cursor.column, columns.length - 1),
  };

  useEffect(() => {
    if (place) scroller.current?.scrollTo({ top: 0 });
  }, [place]);
  const nearEnd = last >= rows.length - ROWS_AHEAD;
  useEffect(() => {
    if (nearEnd) onNearEnd?.();
  }, [nearEnd, onNearEnd]);

  function onKeyDown(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    const within = (index: number, count: number) => Math.max(0, Math.min(count - 1, index));
    const cell = `${within(tabStop.row + move[0], last + 1)} ${within(tabStop.column + move[1], columns.length)}`;
    const target = scroller.current?.querySelector<HTMLElement>(`[data-cell="${cell}"]`);
    target?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  return (
    <div
      ref={scroller}
      data-scrolls-sideways
      aria-busy={stale}
      style={{ scrollPaddingTop: HEADER_HEIGHT, scrollPaddingLeft: ITEM_WIDTH }}
      className="min-h-0 flex-1 overflow-auto border-t border-line [overflow-anchor:none] aria-busy:opacity-60"
    >
      <table
        // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA's grid pattern is built on a table.
        role="grid"
        aria-label="Results by item"
        aria-rowcount={complete ? rows.length + 1 : -1}
        style={{ minWidth: ITEM_WIDTH + CELL_WIDTH * columns.length }}
        className="w-full table-fixed border-separate border-spacing-0 text-left"
        onKeyDown={onKeyDown}
      >
        <thead className="sticky top-0 z-2 bg-base-200">
          <tr aria-rowindex={1} style={{ height: HEADER_HEIGHT }} className="*:border-b *:border-line *:font-medium">
            <th
              scope="col"
              style={{ width: columns.length > 3 ? ITEM_WIDTH : `${100 / (columns.length + 1)}%` }}
              className="sticky left-0 border-r bg-base-200 pl-6"
            >
              Item
            </th>
            {columns.map(({ id, name }) => (
              <th key={id} scope="col" title={name} className="px-3 not-last:border-r">
                <div className="flex items-center gap-2">
                  <span className="truncate">{name}</span>
                  {id === baselineId && <Badge>Baseline</Badge>}
                </div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <Gap rows={first} />
          {rows.slice(first, last + 1).map(({ item_id, input, expected, cells }, offset) => {
            const row = first + offset;
            return (
              <tr
                key={item_id}
                aria-rowindex={row + 2}
                style={{ height: ROW_HEIGHT }}
                className="*:border-b *:border-line"
              >
                <th scope="row" className="sticky left-0 z-1 border-r bg-base-100 pt-2 pr-3 pl-6 align-top font-normal">
                  <p className="line-clamp-3 wrap-anywhere">{excerptLine(input)}</p>
                  {expected !== null && (
                    <p className="truncate text-xs text-muted">Expected: {excerptLine(expected)}</p>
                  )}
                </th>
                {columns.map(({ id }, column) => (
                  <td key={id} className={`p-0 not-last:border-r ${cells[column]?.failed ? "bg-error/4" : ""}`}>
                    <button
                      type="button"
                      data-cell={`${row} ${column}`}
                      tabIndex={row === tabStop.row && column === tabStop.column ? 0 : -1}
                      style={{ height: ROW_HEIGHT - 1 }}
                      className="flex w-full flex-col gap-0.5 px-3 py-2 text-left -outline-offset-2 hover:bg-base-content/4"
                      onFocus={() => setCursor({ row, column })}
                      onClick={() => onOpen(item_id, id)}
                    >
                      <CellContent cell={cells[column] ?? null} score={score} />
                    </button>
                  </td>
                ))}
              </tr>
            );
          })}
          <Gap rows={rows.length - 1 - last} />
        </tbody>
      </table>
    </div>
  );
}

/** Takes the place of the rows that are not drawn. */
const Gap = ({ rows }: { rows: number }): ReactNode =>
  rows > 0 && <tr aria-hidden style={{ height: rows * ROW_HEIGHT }} />;

function CellContent({ cell, score }: { cell: GridCell | null; score: Score }): ReactNode {
  if (!cell) return <span className="text-muted">Not run</span>;
  // Judges write Markdown, whose marks would crowd these two lines.
  const why = cell.error ?? cell.reason?.replaceAll("**", "");
  const flawless = cell.score === bestValue(score);
  return (
    <>
      <span className={`w-full wrap-anywhere ${why ? "line-clamp-2" : "line-clamp-3"}`}>
        <span className="float-left mr-2 flex">
          <ScoreBadge value={cell.score} scale={score} />
        </span>
        {cell.cut_off > 0 && <span className="text-warning">Cut off{cell.repeats > 1 && ` (${cell.cut_off})`}: </span>}
        {cell.repeats > 1 && cell.score !== null && !flawless && (
          <span className="text-muted">Worst of {cell.repeats}: </span>
        )}
        {excerptLine(cell.output)}
      </span>
      <span className={`line-clamp-2 text-xs wrap-anywhere ${cell.error ? "text-warning" : "text-muted"}`}>{why}</span>
    </>
  );
}
