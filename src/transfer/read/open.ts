import { invalid } from "../../core/errors.ts";
import type { ReadOptions } from "../../core/transfer/imports.ts";
import { MAX_COLUMNS, MAX_ROWS } from "../../core/transfer/limits.ts";
import { JSON_CELLS } from "../safe-cells.ts";
import { isBlank, isObject, textOf, unwrapped } from "./cells.ts";
import { readDelimited } from "./delimited.ts";
import { checkNames } from "./grid.ts";
import { readJson, readJsonLines } from "./json.ts";
import { fold } from "./names.ts";
import { withQuestionRows } from "./squad.ts";
import { noRows, type Reading, type Row, type Source, tooManyRows } from "./table.ts";
import { decode, peek, peekText } from "./text.ts";
import { readXlsx } from "./xlsx.ts";

const HEAD_ROWS = 200;
const HEAD_CHARACTERS = 4 * 2 ** 20;

export interface Table extends Omit<Reading, "columns"> {
  file: string;
  columns: string[];
  /** The first rows. `batches` has them too. */
  head: Row[];
}

/** Reads a file of any format once, from its start. `use` may stop wherever it likes. */
export async function withTable<T>(
  source: Source,
  options: ReadOptions,
  signal: AbortSignal,
  use: (table: Table) => Promise<T>,
): Promise<T> {
  const finished = new AbortController();
  try {
    const reading = await open(source, options, AbortSignal.any([signal, finished.signal]));
    const rows = reading.columns ? reading.batches : withTidyKeys(source.name, withQuestionRows(reading.batches));
    const { start, all } = await peek(withinLimits(source.name, rows, signal), hasHead());
    const head = start.flat().slice(0, HEAD_ROWS);
    if (head.length === 0) throw noRows(source.name);
    const columns = reading.columns ?? [...new Set(start.flat().flatMap((row) => [...row.cells.keys()]))];
    checkNames(source.name, columns);
    const shown = columns.filter((column) => column !== JSON_CELLS);
    return await use({ ...reading, file: source.name, columns: shown, head, batches: all });
  } finally {
    finished.abort();
  }
}

function hasHead(): (batches: Row[][]) => boolean {
  let [rows, characters] = [0, 0];
  return (batches) => {
    for (const row of batches.at(-1) ?? []) {
      rows += 1;
      for (const cell of row.cells.values()) characters += textOf(cell).length;
    }
    return rows >= HEAD_ROWS || characters >= HEAD_CHARACTERS;
  };
}

const UNREADABLE = {
  d0cf11e0: "an old .xls workbook, or one with a password",
  "1f8b08": "compressed with gzip",
  "255044462d": "a PDF document",
};

/** Goes by what a file holds, since names are often wrong. */
async function open(source: Source, options: ReadOptions, closed: AbortSignal): Promise<Reading> {
  const [first = new Uint8Array()] = (await peek(source.read(), (chunks) => chunks.length > 0)).start;
  const magic = Buffer.from(first.subarray(0, 8)).toString("hex");
  if (magic.startsWith("504b0304")) return readXlsx(source, options, closed);
  if (magic.startsWith("50415231")) return (await import("./parquet.ts")).readParquet(source);
  const [, kind] = Object.entries(UNREADABLE).find(([prefix]) => magic.startsWith(prefix)) ?? [];
  if (kind) throw invalid(`${source.name} is ${kind}. Save it as CSV, xlsx, JSON or JSON Lines.`);

  const { start, ended, all } = await peekText(decode(source, options.encoding));
  const opening = start.join("").trimStart();
  if (opening === "" && ended) throw noRows(source.name);
  if (opening.startsWith("```"))
    throw invalid(`${source.name} starts with a Markdown code fence. Remove both \`\`\` lines.`);
  // Read as lines of text, a JUnit export would show an agent the inputs of test items.
  if (/^<(\?xml|testsuite)/i.test(opening))
    throw invalid(`${source.name} is XML. Save it as CSV, xlsx, JSON or JSON Lines.`);
  const format = jsonFormatOf(source.name, opening);
  if (!format && /\.ya?ml$/i.test(source.name)) {
    throw invalid(
      `${source.name} is YAML, which is not imported as rows. If it is a suite or a promptfoo config, use "whetstone run". Otherwise save its rows as CSV or JSON.`,
    );
  }
  if (!format) return readDelimited(source.name, all, options);
  const batches = format === "json" ? readJson(source, all, options.sheet) : readJsonLines(source.name, all);
  return { format, columns: null, batches, notes: [] };
}

function jsonFormatOf(name: string, opening: string): "json" | "jsonl" | undefined {
  const named = /\.(jsonl|ndjson)$/i.test(name) ? "jsonl" : /\.json$/i.test(name) ? "json" : undefined;
  if (/^\[\s*\{/.test(opening)) return "json";
  if (!/^\{\s*"/.test(opening)) return named;
  const [line, next] = opening.split(/\s*[\r\n]\s*/, 2);
  if (next && isObject(unwrapped(line))) return "jsonl";
  return line === "{" ? "json" : (named ?? "json");
}

/** Gives a key that changes its case or spaces from row to row the spelling that it first had. */
async function* withTidyKeys(file: string, batches: AsyncIterable<Row[]>): AsyncGenerator<Row[]> {
  const byFold = new Map<string, string>();
  const spellings = new Map<string, string>();
  function spellingOf(key: string): string {
    let spelling = spellings.get(key);
    if (spelling === undefined) {
      spelling = byFold.get(fold(key)) ?? key.trim();
      byFold.set(fold(key), spelling);
      spellings.set(key, spelling);
      if (spellings.size > MAX_COLUMNS) checkNames(file, [...spellings.keys()]);
    }
    return spelling;
  }
  function tidy({ line, cells }: Row): Row {
    const tidied = new Map([...cells].map(([key, cell]) => [spellingOf(key), cell]));
    return { line, cells: tidied.size === cells.size ? tidied : cells };
  }
  for await (const rows of batches) {
    yield rows.filter(({ cells }) => ![...cells.values()].every(isBlank)).map(tidy);
  }
}

async function* withinLimits(file: string, batches: AsyncIterable<Row[]>, signal: AbortSignal): AsyncGenerator<Row[]> {
  let count = 0;
  for await (const rows of batches) {
    signal.throwIfAborted();
    count += rows.length;
    if (count > MAX_ROWS) throw tooManyRows(file);
    if (rows.length > 0) yield rows;
  }
}
