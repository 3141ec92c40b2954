import { invalid } from "../../core/errors.ts";
import type { GridFilters } from "../../core/evals/grid-filters.ts";
import { canFail } from "../../core/evals/scores.ts";
import type { Evals, ResultRow } from "../../evals/index.ts";
import type { ResultsQuery } from "../../evals/results/view.ts";
import type { Download, ReadContext } from "../../operations/define.ts";
import { junit } from "./junit.ts";
import { downloadRows, type RowFormat, type Rows } from "./rows.ts";

const ITEM = ["run_config", "run_config_id", "item_id", "repeat", "split", "tags", "input", "expected", "output"];
const VERDICT = ["passed", "reason", "error", "cost_usd", "input_tokens", "output_tokens", "latency_ms"];
const FROM_APPS = ["context", "tool_calls", "app_metadata"];
const CHUNK_CHARACTERS = 64 * 1024;

export async function exportResults(
  evals: Evals,
  { format, ...query }: ResultsQuery & GridFilters & { format: RowFormat | "junit" },
  context: ReadContext,
): Promise<Download> {
  const { view, hasConversations, rows } = await evals.resultRows(query, context);
  const { name, scores } = view.evaluation;
  if (view.columns.length === 0) throw invalid(`The eval "${name}" has no results to export. Run it first.`);
  if (format === "junit") {
    const body = junit(view, rows);
    return { filename: `${name} results.xml`, contentType: "application/xml; charset=utf-8", body };
  }

  const flat = (row: ResultRow): Record<string, unknown> => ({
    ...row.item,
    ...row,
    run_config: row.run_config.name,
    run_config_id: row.run_config.id,
    item_id: row.item.id,
    tags: format !== "jsonl" ? row.item.tags.join(", ") || null : row.item.tags,
    ...Object.fromEntries(scores.map(({ key }) => [`score_${key}`, row.scores?.[key]])),
    metadata: format !== "jsonl" && Object.keys(row.item.metadata).length === 0 ? null : row.item.metadata,
    context: row.reported?.context,
    tool_calls: row.reported?.tool_calls,
    app_metadata: row.reported?.metadata,
    passed: row.scores?.[view.score.key] === undefined || !canFail(view.score) ? null : !row.failed,
  });
  async function* pages(): Rows {
    let [page, size]: [Array<Record<string, unknown>>, number] = [[], 0];
    for await (const row of rows()) {
      page.push(flat(row));
      size +=
        JSON.stringify([row.item.input, row.item.metadata, row.reported, row.conversation]).length +
        (row.output?.length ?? 0) +
        200;
      if (size < CHUNK_CHARACTERS) continue;
      yield page;
      [page, size] = [[], 0];
    }
    yield page;
  }
  const hasApps = view.columns.some(({ config }) => config.kind === "app");
  return downloadRows(
    `${name} results`,
    format,
    [
      ...ITEM,
      ...scores.map(({ key }) => `score_${key}`),
      ...VERDICT,
      "metadata",
      ...(hasApps ? FROM_APPS : []),
      ...(hasConversations ? ["conversation"] : []),
    ],
    pages(),
  );
}
