import { parseJson } from "../../core/json.ts";
import type { MappingChoice } from "../../core/transfer/imports.ts";
import { type Cell, isBlank, isObject, parseCell, textOf } from "../read/cells.ts";
import { firstNamed, snakeCase, USUAL_NAMES } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import { cellAt } from "../read/paths.ts";
import type { Row } from "../read/table.ts";
import { formatOf } from "../traces/formats.ts";
import { messagesIn } from "./chat.ts";

/** What another tool or a public data set means by its columns, where their names alone would mislead. */
export interface Layout {
  /** Proposed where the user's own choice leaves it open. */
  roles: Pick<MappingChoice, "input" | "expected" | "output" | "split">;
  /** Undoes what its export did to values. */
  restore?(row: Row): Row;
  /** Why a row makes no item. */
  skips?(row: Row): string | undefined;
}

type Head = Pick<Table, "columns" | "head" | "format">;

const named = ({ columns }: Head, ...names: string[]): string | null => firstNamed(columns, names);

const filledAt = ({ head }: Head, path: string): Cell[] =>
  head.flatMap((row) => [cellAt(row, path) ?? null]).filter((cell) => !isBlank(cell));

const keysAt = (table: Head, path: string): string[] => [
  ...new Set(filledAt(table, path).flatMap((cell) => (isObject(cell) ? Object.keys(cell) : []))),
];

const changing =
  (columns: string[], change: (text: string) => Cell) =>
  ({ line, cells }: Row): Row => {
    const changed = new Map(cells);
    for (const column of columns) {
      const cell = cells.get(column);
      if (typeof cell === "string" && cell !== "") changed.set(column, change(cell));
    }
    return { line, cells: changed };
  };

const isJsonText = (text: string): boolean => /^\s*["[{]/.test(text) && parseJson(text) !== undefined;

/** A CSV export holds objects as JSON, and may hold texts so too. */
function restoringJson(table: Head, columns: string[]): Layout["restore"] {
  if (table.format === "json" || table.format === "jsonl") return undefined;
  const quotesTexts = columns.every((column) =>
    filledAt(table, column).every((cell) => parseJson(textOf(cell)) !== undefined),
  );
  return changing(columns, (text) => {
    try {
      return isJsonText(text) && (quotesTexts || !text.trimStart().startsWith('"')) ? parseCell(text) : text;
    } catch {
      return text;
    }
  });
}

/** Langfuse's dataset items and Braintrust's records have an input, an expected output and metadata, each any JSON. */
function datasetRecords(table: Head): Layout | undefined {
  const [input, expected] = [named(table, "input"), named(table, "expected_output", "expected")];
  if (!input || !named(table, "dataset_id", "dataset_name", "source_trace_id", "_xact_id")) return undefined;
  const status = named(table, "status");
  const values = [input, expected, named(table, "output"), named(table, "metadata")].filter((it) => it !== null);
  return {
    roles: { input: [input], expected },
    restore: restoringJson(table, values),
    skips: (row) => (status && row.cells.get(status) === "ARCHIVED" ? "The item is archived." : undefined),
  };
}

const answerAmong = (keys: string[]): string | null =>
  keys.length === 1 ? (keys[0] ?? null) : firstNamed(keys, [...USUAL_NAMES.expected, ...USUAL_NAMES.output]);

/** The text of a chat message that stands at `path`, or else the value itself. */
function textPath(table: Head, path: string): string {
  const isMessage = filledAt(table, path).every((cell) => messagesIn([cell]));
  const inner = [".content", ".data.content"].find((rest) => filledAt(table, path + rest).length > 0);
  return isMessage && inner ? path + inner : path;
}

/** A LangSmith example's `inputs` and `outputs` are always objects, so a lone answer is wrapped in one. */
function langSmithExamples(table: Head): Layout | undefined {
  const [inputs, outputs] = [named(table, "inputs"), named(table, "outputs", "reference_outputs")];
  if (!inputs || !outputs || keysAt(table, inputs).length === 0) return undefined;
  const fields = keysAt(table, inputs).map((key) => `${inputs}.${key}`);
  const chat = fields.length === 1 && fields.find((path) => messagesIn(filledAt(table, path)[0]));
  const answer = answerAmong(keysAt(table, outputs));
  const split = "metadata.dataset_split[0]";
  const hasSplits = filledAt(table, split).some((cell) => /^(train|test|val)/i.test(textOf(cell)));
  return {
    roles: {
      input: [chat || inputs],
      expected: answer === null ? outputs : textPath(table, `${outputs}.${answer}`),
      ...(hasSplits && { split }),
    },
  };
}

/** Its CSV export has a column for each field, such as `input_question` and `output_answer`. */
function langSmithColumns({ columns }: Head): Layout | undefined {
  const starting = (prefix: RegExp): string[] => columns.filter((column) => prefix.test(column));
  const [input, outputs] = [starting(/^inputs?[_.]/), starting(/^outputs?[_.]/)];
  const others = starting(/^(metadata|(example_|dataset_)?id$|(created|modified)_at$|splits?$)/);
  if (input.length === 0 || input.length + outputs.length + others.length < columns.length) return undefined;
  const keys = outputs.map((column) => column.replace(/^outputs?./, ""));
  const expected = outputs[keys.indexOf(answerAmong(keys) ?? "")];
  return expected === undefined ? undefined : { roles: { input, expected } };
}

/** Its two kinds of context are for judges. Outside JSON files, it joins their passages with bars. */
function deepEvalGoldens(table: Head): Layout | undefined {
  const [scenario, outcome] = [named(table, "scenario"), named(table, "expected_outcome")];
  if (scenario && outcome) return { roles: { input: [scenario], expected: outcome } };
  const [input, retrieved] = [named(table, "input"), named(table, "retrieval_context")];
  if (!input || !retrieved) return undefined;
  const [expected, output] = ["expected_output", "actual_output"].map((name) => {
    const column = named(table, name);
    return column && filledAt(table, column).length > 0 ? column : null;
  });
  const lists = [retrieved, named(table, "context") ?? retrieved];
  return {
    roles: { input: [input], expected, output },
    restore: changing(lists, (text) => (text.startsWith("[") && text.endsWith("]") ? text : text.split("|"))),
  };
}

/** Ragas's names, old and new. Beside passages and a reference, `answer` is what the application said. */
function ragTestSet(table: Head): Layout | undefined {
  if (!named(table, "contexts", "retrieved_contexts", "reference_contexts", "context")) return undefined;
  const expected = named(table, "ground_truth", "ground_truths", "reference", "reference_answer", "expected_answer");
  const output = named(table, "response", "answer");
  if (expected) return { roles: { expected, ...(output && { output }) } };
  return output && named(table, "retrieved_contexts") ? { roles: { expected: null, output } } : undefined;
}

/** SQuAD's answers come with their places in the passage. */
function squad(table: Head): Layout | undefined {
  const answers = named(table, "answers");
  const hasTexts = answers && keysAt(table, answers).some((key) => snakeCase(key) === "text");
  return hasTexts ? { roles: { expected: `${answers}.text` } } : undefined;
}

/** An export of traces whose columns a person maps. What it calls the output is what their app answered. */
function traceExport(table: Head): Layout | undefined {
  if (!formatOf(table.columns)) return undefined;
  return { roles: { expected: named(table, ...USUAL_NAMES.expected), output: named(table, "output", "outputs") } };
}

const LAYOUTS = [traceExport, langSmithExamples, langSmithColumns, datasetRecords, deepEvalGoldens, ragTestSet, squad];

export function layoutOf(table: Head): Layout {
  for (const recognise of LAYOUTS) {
    const layout = recognise(table);
    if (layout) return layout;
  }
  return { roles: {} };
}

/** The table with its values as they were before its export. */
export function restored(table: Table): Table {
  const { restore } = layoutOf(table);
  if (!restore) return table;
  async function* batches(change: (row: Row) => Row): AsyncGenerator<Row[]> {
    for await (const rows of table.batches) yield rows.map(change);
  }
  return { ...table, head: table.head.map(restore), batches: batches(restore) };
}
