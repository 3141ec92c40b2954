import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { CellDetail, Grid, GridRow } from "../../../core/evals/items.ts";
import { formatCost, formatDuration, humanize, plural } from "../../../core/format.ts";
import { skipToken, useApi } from "../../api/queries.ts";
import { OutputView } from "../../examples/output-view.tsx";
import { RatingForm } from "../../examples/rating-form.tsx";
import { paths } from "../../frame/paths.ts";
import { IconButton } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { asOptions, Select } from "../../ui/fields.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { Exhibit, OutputValue, Value } from "../../ui/value.tsx";
import type { Reading } from "../reading.ts";
import { CellScores } from "./cell-scores.tsx";
import { Claims } from "./claims.tsx";

interface CellDrawerProps {
  reading: Reading;
  itemId: string;
  columnId: string | null;
  columns: Grid["run_configs"];
  /** The rows that have loaded, which a linked item need not be among. */
  rows: GridRow[];
  onMove(itemId: string, runConfigId: string): void;
  onClose(): void;
}

export function CellDrawer({ reading, itemId, columnId, columns, rows, onMove, onClose }: CellDrawerProps): ReactNode {
  const column = Math.max(
    0,
    columns.findIndex(({ id }) => id === columnId),
  );
  const runConfigId = columns[column]?.id ?? "";
  const index = rows.findIndex(({ item_id }) => item_id === itemId);
  const step = (label: string, icon: typeof ChevronUp, to: GridRow | undefined) => (
    <IconButton
      variant="plain"
      icon={icon}
      label={label}
      disabled={!to}
      onClick={() => to && onMove(to.item_id, runConfigId)}
    />
  );
  const footer = (
    <>
      <Select
        aria-label="Run config"
        className="mr-auto w-64 truncate"
        value={runConfigId}
        options={asOptions(columns)}
        onChange={(id) => onMove(itemId, id)}
      />
      <Link href={paths.item(reading.task.id, itemId)} className="btn">
        Open in the dataset
      </Link>
      {step("Previous item", ChevronUp, rows[index - 1])}
      {step("Next item", ChevronDown, rows[index + 1])}
    </>
  );
  return (
    <Dialog size="drawer" title={columns[column]?.name ?? "Result"} footer={footer} onClose={onClose}>
      {rows[index]?.cells[column] === null ? (
        <Notice>This run config has not been run on this item.</Notice>
      ) : (
        <Result key={`${itemId} ${runConfigId}`} reading={reading} itemId={itemId} runConfigId={runConfigId} />
      )}
    </Dialog>
  );
}

function Result({
  reading,
  itemId,
  runConfigId,
}: {
  reading: Reading;
  itemId: string;
  runConfigId: string;
}): ReactNode {
  const { eval_id, eval_config_id } = reading.address;
  const [repeat, setRepeat] = useState<number>();
  const request = { eval_id, eval_config_id, item_id: itemId, run_config_id: runConfigId, repeat };
  const query = useApi("get_item_result", runConfigId ? request : skipToken, { keepPrevious: true });
  return (
    <Loaded query={query}>
      {(cell) => (
        <div className="flex flex-col gap-4">
          <div className="flex items-center justify-between gap-3">
            <p className="text-muted">{summaryOf(cell)}</p>
            {cell.repeats > 1 && (
              <Select
                aria-label="Repeat"
                value={`${cell.repeat}`}
                options={Array.from({ length: cell.repeats }, (_, n) => ({
                  value: `${n}`,
                  label: `Repeat ${n + 1} of ${cell.repeats}`,
                }))}
                onChange={(chosen) => setRepeat(Number(chosen))}
              />
            )}
          </div>
          <Exhibit title="Input" capped>
            <Value value={cell.item.input} />
          </Exhibit>
          {cell.output && <OutputView output={cell.output} />}
          {cell.details?.pair && cell.details.pair.baseline_output !== cell.output?.text && (
            <Exhibit title="The baseline's output" capped>
              <OutputValue text={cell.details.pair.baseline_output} />
            </Exhibit>
          )}
          {cell.item.expected !== null && (
            <Exhibit title="Expected output">
              <OutputValue text={cell.item.expected} />
            </Exhibit>
          )}
          {cell.error && <Fault error={cell.error} isPartial={cell.scores !== null} />}
          {cell.scores && (
            <Exhibit title={`Judged by ${reading.judge.name}`} capped>
              <CellScores cell={cell} scores={reading.evaluation.scores} />
            </Exhibit>
          )}
          {cell.details?.claims && <Claims claims={cell.details.claims} />}
          {cell.output && (
            <RatingForm key={cell.repeat} itemId={itemId} output={cell.output.text} evalId={reading.evaluation.id} />
          )}
          {cell.turns.length > 0 && (
            <Exhibit title="Rendered prompt">
              <Value value={cell.turns} />
            </Exhibit>
          )}
        </div>
      )}
    </Loaded>
  );
}

function summaryOf({ item, input_tokens, output_tokens, cost_usd, latency_ms }: CellDetail): string {
  const tokens = input_tokens + output_tokens;
  const facts = [
    `${humanize(item.split)} split`,
    latency_ms !== null && formatDuration(latency_ms),
    tokens > 0 && plural(tokens, "token"),
    (tokens > 0 || Boolean(cost_usd)) && (cost_usd === null ? "price unknown" : formatCost(cost_usd)),
  ];
  return facts.filter(Boolean).join(" · ");
}

function Fault({
  error: { stage, message, replies = [] },
  isPartial,
}: {
  error: NonNullable<CellDetail["error"]>;
  isPartial: boolean;
}): ReactNode {
  return (
    <Notice tone="warning">
      <p className="font-medium">
        {stage === "judge" ? "The judge" : "The call"} failed, so this {isPartial ? "lacks a score" : "has no score"}
      </p>
      {message}
      {replies.map((reply, index) => (
        <p key={index} className="mt-1 font-mono text-xs text-muted">
          {reply}
        </p>
      ))}
    </Notice>
  );
}
