import { scriptFieldOf } from "../../core/agents/item-script.ts";
import { type GridFilters, isFiltered } from "../../core/evals/grid-filters.ts";
import { isFailure, type Scores } from "../../core/evals/scores.ts";
import type { JsonObject } from "../../core/json.ts";
import type { ChatTurn } from "../../core/workspace/chat-turns.ts";
import type { Output } from "../../core/workspace/outputs.ts";
import type { ReadContext } from "../../operations/define.ts";
import { fromJson, type Json } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredItem, StoredRunConfig } from "../../workspace/index.ts";
import { readPages } from "../../workspace/read-pages.ts";
import type { Services } from "../services.ts";
import { cellsOf, outputOf, reasonIn, scoreIn, wholeText } from "./cells.ts";
import { matchingPositions } from "./grid.ts";
import { itemPages } from "./scan.ts";
import { type ResultsQuery, resolveView, type View } from "./view.ts";

const FIELDS = [
  ...["scores", "reason", "error", "preview", "output_key", "output_generation"],
  ...["cost_usd", "input_tokens", "output_tokens", "latency_ms"],
] as const;

/** One repeat of one item under one run config, whole. */
export interface ResultRow {
  item: StoredItem;
  run_config: StoredRunConfig;
  repeat: number;
  output: string | null;
  /** What an app reported beside its output. */
  reported: Pick<Output, "context" | "tool_calls" | "metadata"> | null;
  /** All that followed the input, where the item was played as a conversation. */
  conversation: ChatTurn[] | null;
  scores: Scores | null;
  /** Whether the view's score is a failing one. */
  failed: boolean;
  /** Of every score. */
  reason: string | null;
  error: string | null;
  cost_usd: number | null;
  input_tokens: number;
  output_tokens: number;
  latency_ms: number | null;
}

/**
 * For a person's export. A bad query is refused before any row is read. `rows` may be called again, and gives the rows a
 * run config at a time.
 */
export async function resultRows(
  services: Services,
  query: ResultsQuery & GridFilters,
  context: ReadContext,
): Promise<{ view: View; hasConversations: boolean; rows(): AsyncIterable<ResultRow> }> {
  const view = await resolveView(services, context.db, context.caller, query);
  const positions = isFiltered(query) ? await matchingPositions(services, view, query, context) : undefined;
  const hasConversations =
    view.columns.some(({ config }) => config.simulated_user) || (await hasScriptedTurns(services, context.db, view));
  return { view, hasConversations, rows: () => rowsOf(services, context.db, view, { positions, hasConversations }) };
}

async function hasScriptedTurns({ workspace }: Services, db: Db, { evaluation }: View): Promise<boolean> {
  const items = workspace.items.query(db, { task_id: evaluation.task_id }).select(["items.position", "items.metadata"]);
  const pages = readPages<{ position: number; metadata: Json<JsonObject> }>((last, limit) =>
    items
      .where("items.position", ">", last?.position ?? 0)
      .orderBy("items.position")
      .limit(limit)
      .execute(),
  );
  const isScripted = (metadata: Json<JsonObject>): boolean =>
    Object.keys(fromJson(metadata)).some((column) => scriptFieldOf(column) === "user_turns");
  for await (const page of pages) if (page.some(({ metadata }) => isScripted(metadata))) return true;
  return false;
}

async function* rowsOf(
  services: Services,
  db: Db,
  view: View,
  { positions, hasConversations }: { positions: Set<number> | undefined; hasConversations: boolean },
): AsyncGenerator<ResultRow> {
  for (const column of view.columns) {
    const isApp = column.config.kind === "app";
    for await (const page of itemPages(services, db, view)) {
      const items = page.filter(({ position }) => positions?.has(position) ?? true);
      if (items.length === 0) continue;
      const stored = await cellsOf(db, view, column, items, FIELDS);
      for (const [index, item] of items.entries()) {
        for (const cell of stored[index] ?? []) {
          const { repeat, cost_usd, input_tokens, output_tokens, latency_ms } = cell;
          const whole = isApp || hasConversations ? await outputOf(db, cell, item, column) : null;
          yield {
            item,
            run_config: column.config,
            output: await wholeText(db, cell, item, column),
            reported: isApp ? whole : null,
            conversation: whole?.conversation?.turns ?? null,
            scores: cell.scores && fromJson(cell.scores),
            failed: isFailure(scoreIn(cell, view.score), view.score),
            reason: reasonIn(cell),
            error: cell.error && fromJson(cell.error).message,
            ...{ repeat, cost_usd, input_tokens, output_tokens, latency_ms },
          };
        }
      }
    }
  }
}
