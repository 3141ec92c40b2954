import { invalid } from "../core/errors.ts";
import { parseJson } from "../core/json.ts";
import { isTooDeep } from "../core/limits.ts";
import { linesOf } from "../core/lines.ts";
import { SuiteRow } from "../core/suites/rows.ts";
import type { Finding } from "../core/transfer/imports.ts";
import { describeProblems, fieldProblems } from "../core/validation.ts";
import { cellText } from "../core/workspace/template.ts";
import type { ReadContext } from "../operations/define.ts";
import { columnOf } from "../transfer/import/mapping.ts";
import { withPlan } from "../transfer/import/plan.ts";
import { idOf, repeatedId } from "../transfer/import/row-ids.ts";
import type { Transfer } from "../transfer/index.ts";
import type { NewItem } from "../workspace/index.ts";
import type { SuiteData } from "./definition.ts";
import { createRowKeys } from "./row-keys.ts";

const ROWS_PER_PAGE = 500;

export interface KeyedRow {
  key: string;
  item: NewItem;
}

interface SourceRow {
  id: string | undefined;
  /** "row 3", or "line 4 of questions.csv". */
  place: string;
  item: NewItem;
}

export interface Findings {
  skipped: Finding[];
  warnings: Finding[];
}

type Visit<Row> = (rows: Row[]) => Promise<void>;

/** Reads the rows twice, so that a mistake in any of them is refused before `visit` is shown the first. */
export async function readRows(
  services: Transfer,
  data: SuiteData,
  context: ReadContext,
  visit: Visit<KeyedRow>,
): Promise<Findings> {
  const read = (each: Visit<SourceRow>): Promise<Findings> =>
    "rows_upload_id" in data
      ? readOwnRows(services, data.rows_upload_id, each)
      : readFile(services, data, context, each);
  const keys = createRowKeys();
  const places = new Map<string, string>();
  let total = 0;
  const { skipped } = await read(async (rows) => {
    total += rows.length;
    for (const { id, place, item } of rows) {
      if (id === undefined) keys.count(item);
      else if (!places.has(id)) places.set(id, place);
      else throw repeatedId(id, places.get(id) ?? "", place);
    }
  });
  if (total === 0) throw invalid(["No row makes an item.", ...skipped.map(({ message }) => message)].join(" "));
  return read((rows) => visit(rows.map(({ id, item }) => ({ key: id ?? keys.keyOf(item), item }))));
}

function readFile(
  services: Transfer,
  { id_column, ...file }: Extract<SuiteData, { upload_id: string }>,
  context: ReadContext,
  visit: Visit<SourceRow>,
): Promise<Findings> {
  return withPlan(services, file, context, async ({ table, batches, findings }) => {
    const column = id_column && columnOf(table, id_column);
    for await (const planned of batches) {
      await visit(
        planned.map(({ row, item }) => ({
          id: (column && idOf(row, column)) || undefined,
          place: `line ${row.line} of ${table.file}`,
          item,
        })),
      );
    }
    return findings();
  });
}

async function readOwnRows({ workspace }: Transfer, uploadId: string, visit: Visit<SourceRow>): Promise<Findings> {
  let page: SourceRow[] = [];
  let number = 0;
  for await (const line of linesOf(workspace.uploads.read(uploadId))) {
    if (line.trim() !== "") page.push(parseRow(line, `row ${++number}`));
    if (page.length < ROWS_PER_PAGE) continue;
    await visit(page);
    page = [];
  }
  await visit(page);
  return { skipped: [], warnings: [] };
}

function parseRow(line: string, place: string): SourceRow {
  const value = parseJson(line);
  if (isTooDeep(value)) throw invalid(`The values of ${place} are nested too deeply. Flatten them.`);
  const { data, error } = SuiteRow.safeParse(value);
  if (error) throw invalid(describeProblems(fieldProblems(error), (path) => (path ? `In ${place}, ${path}` : place)));
  const { id, expected, ...item } = data;
  return { id: id?.toString(), place, item: { ...item, expected: expected === undefined ? null : cellText(expected) } };
}
