import { z } from "zod";
import type { JsonObject } from "../../core/json.ts";
import { ItemCheck } from "../../core/judges/checks/index.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import { roleOfLastTurn } from "../../core/transfer/last-turn.ts";
import { lastKeyOf, splitPath } from "../../core/transfer/paths.ts";
import { AlsoAccepted, type ItemInput, MAX_TAGS_PER_ITEM, Tags } from "../../core/workspace/items.ts";
import { NewPreference } from "../../core/workspace/preferences.ts";
import type { NewRating } from "../../workspace/index.ts";
import { LABEL_COLUMNS, PREFERENCES_COLUMN } from "../export/item-columns.ts";
import { type Cell, type CellObject, isBlank, isEmpty, isObject, textOf, toValue, unwrapped } from "../read/cells.ts";
import { fold, USUAL_NAMES } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import { cellAt } from "../read/paths.ts";
import { badLine, type Row } from "../read/table.ts";
import { type Answers, createAnswerReader } from "./answers.ts";
import { type Chat, hasOnlyText, messagesIn, roleOf, toChat } from "./chat.ts";
import { layoutOf } from "./layouts.ts";
import { endsInAnswer, isOwnExport } from "./mapping.ts";
import { preferenceReader } from "./preferences.ts";
import { isPromptfooColumn, readPromptfoo } from "./promptfoo.ts";
import type { RaterNamed } from "./rater-names.ts";
import { ExportedRatings, withRating } from "./rating-cells.ts";

const Checks = z.array(ItemCheck);
const ExportedPreferences = z.array(NewPreference);

export interface Draft extends Answers {
  input: ItemInput;
  synthetic?: boolean;
  confirmed?: boolean;
  output: string | null;
  tags: string[];
  ratings: NewRating[];
  preferences: NewPreference[];
  checks: ItemCheck[];
  metadata: JsonObject;
}

export type Converted = { item: Draft; warnings: string[] } | { skipped: string };

type Warn = (message: string) => void;

/** The columns of an input, and what each is called in it. */
export type InputShape = Pick<Mapping, "input" | "input_as">;

/** A row's input, or why it has none. */
export function inputOf(row: Row, shape: InputShape, takesAnswer: boolean): { input: ItemInput; chat?: Chat } | string {
  const [only = "", ...more] = shape.input;
  if (shape.input_as === "columns" || more.length > 0) {
    const empty = shape.input_as === "auto" && shape.input.every((column) => isBlank(cellAt(row, column)));
    if (empty) return "The input is empty.";
    return {
      input: Object.fromEntries(
        shape.input.map((column) => [fieldName(row, shape, column), toValue(cellAt(row, column) ?? "")]),
      ),
    };
  }
  const cell = cellAt(row, only);
  const messages = messagesIn(USUAL_NAMES.chat.includes(fold(lastKeyOf(only))) ? unwrapped(cell) : cell);
  if (messages) {
    if (!messages.every(roleOf)) return "The chat has a role other than system, user, assistant and tool.";
    if (!messages.every(hasOnlyText)) return "The chat has an image, a sound or a file in it.";
    const chat = toChat([...systemTurnOf(row, only, messages), ...messages], takesAnswer);
    return chat.turns.length > 0 ? { input: chat.turns, chat } : "The chat has nothing before its answer.";
  }
  if (isObject(cell)) return { input: valuesOf(Object.entries(cell)) };
  return isBlank(cell) ? "The input is empty." : { input: textOf(cell) };
}

/** A path goes by its last key, so that a prompt can say `{{question}}`, unless another has that too. */
function fieldName({ cells }: Row, { input }: InputShape, column: string): string {
  if (cells.has(column) || !splitPath(column, (root) => (cells.has(root) ? root : undefined))) return column;
  const key = lastKeyOf(column);
  return input.some((other) => other !== column && lastKeyOf(other) === key) ? column : key;
}

/** ShareGPT files may keep the system prompt beside the turns. */
function systemTurnOf({ cells }: Row, column: string, [first]: CellObject[]): CellObject[] {
  const content = fold(column) === "conversations" && cells.get("system");
  return typeof content === "string" && content !== "" && first?.role !== "system" ? [{ role: "system", content }] : [];
}

const valuesOf = (cells: Array<[string, Cell]>): JsonObject =>
  Object.fromEntries(cells.map(([name, cell]) => [name, toValue(cell)]));

export function createConverter(table: Table, mapping: Mapping, raterNamed: RaterNamed): (row: Row) => Converted {
  const exported = isOwnExport(table);
  const promptfoo = table.columns.some(isPromptfooColumn);
  const {
    input_as: _,
    expected_as,
    id: _id,
    input: inputColumns,
    group,
    rater_columns = [],
    compared: _compared,
    winner: _winner,
    ...roles
  } = mapping;
  const mapped = new Set([
    ...inputColumns,
    ...rater_columns,
    ...Object.values(roles),
    ...(exported ? ["ratings", "checks", PREFERENCES_COLUMN, group, ...LABEL_COLUMNS] : []),
  ]);
  const preferenceIn = preferenceReader(table, mapping);
  const known = new Set(table.columns);

  function textIn(row: Row, column: string | null): string | null {
    const cell = column === null ? null : (cellAt(row, column) ?? null);
    return cell === null || (cell === "" && !exported) ? null : textOf(cell);
  }

  /** An exported item comes back even if its input is blank. */
  function blankInputOf(row: Row): ReturnType<typeof inputOf> | undefined {
    const cell = exported && mapping.input_as === "auto" && inputColumns.join() === "input" && cellAt(row, "input");
    return typeof cell === "string" && isBlank(cell) ? { input: cell } : undefined;
  }

  const readAnswers = mapping.expected === null ? undefined : createAnswerReader(table, mapping.expected, expected_as);
  const { skips } = layoutOf(table);

  function answersOf(row: Row, metadata: JsonObject, warn: Warn): Answers {
    if (exported && expected_as === undefined) {
      return { expected: textIn(row, mapping.expected), also_accepted: listIn(row, "also_accepted", AlsoAccepted) };
    }
    const answers = readAnswers?.(row, warn) ?? { expected: null, also_accepted: [] };
    if (readAnswers && answers.expected === null) warn("The expected output is empty.");
    const ideal = fold(mapping.expected ?? "") === "ideal" && cellAt(row, mapping.expected ?? "");
    // Rubrics that were written for earlier versions name {{ideal}}.
    if (Array.isArray(ideal) && ideal.length > 1) metadata.ideal = toValue(ideal);
    return answers;
  }

  function metadataOf(row: Row, warn: Warn): JsonObject {
    // An empty cell is kept, since a rubric that names its column can't judge an item that lacks it.
    const keepsEmpty = (column: string): boolean => !exported && known.has(column) && column !== "metadata";
    const others = [...row.cells].filter(
      ([column, cell]) => !mapped.has(column) && !isPromptfooColumn(column) && (!isEmpty(cell) || keepsEmpty(column)),
    );
    if (others.some(([column]) => !known.has(column))) {
      warn("The row has a column that the first rows lack. It is kept as metadata.");
    }
    return valuesOf(
      others.flatMap(([column, cell]) =>
        column === "metadata" && isObject(cell) ? Object.entries(cell) : [[column, cell]],
      ),
    );
  }

  function listIn<T>(row: Row, column: string, schema: z.ZodType<T[]>): T[] {
    const list = schema.safeParse(toValue(cellAt(row, column) ?? []));
    if (list.success) return list.data;
    throw badLine(
      table.file,
      row.line,
      `has ${column} that are not as Whetstone exports them. Mend or empty the cell.`,
    );
  }

  const isGrid = ["csv", "tsv", "xlsx"].includes(table.format);
  const everyCell = ({ cells }: Row, holds: (text: string, column: string) => boolean): boolean =>
    isGrid && cells.size > 1 && table.columns.every((column) => holds(textOf(cells.get(column)).trim(), column));

  return (row) => {
    // Joining files leaves the first behind, and a Markdown table the second.
    if (everyCell(row, (text, column) => text === column)) return { skipped: "The row repeats the header." };
    if (everyCell(row, (text) => /^:?-{3,}:?$/.test(text))) return { skipped: "The row is only a separator line." };
    const skipped = skips?.(row);
    if (skipped) return { skipped };
    const made = blankInputOf(row) ?? inputOf(row, mapping, endsInAnswer(mapping));
    if (typeof made === "string") return { skipped: made };
    const warnings = [...(made.chat?.warnings ?? [])];
    const warn: Warn = (message) => void warnings.push(message);

    const metadata = metadataOf(row, warn);
    const isLog = made.chat !== undefined && roleOfLastTurn(mapping) === "output";
    const answer = isLog ? undefined : made.chat?.answer;
    const item: Draft = {
      input: made.input,
      ...(answer ? { expected: answer.text, also_accepted: [] } : answersOf(row, metadata, warn)),
      output: isLog ? (made.chat?.answer?.text ?? null) : textIn(row, mapping.output),
      tags: mapping.tags === null ? [] : tagsIn(cellAt(row, mapping.tags), warn),
      ratings: exported ? listIn(row, "ratings", ExportedRatings) : [],
      preferences: exported ? listIn(row, PREFERENCES_COLUMN, ExportedPreferences) : preferenceIn(row, warn),
      checks: exported ? listIn(row, "checks", Checks) : (answer?.checks ?? []),
      metadata,
    };
    const rate = (column: string, rater: string): void => {
      item.ratings = withRating(item, { column, cell: cellAt(row, column), rater: raterNamed(rater) }, warn);
    };
    if (mapping.rating !== null) rate(mapping.rating, textIn(row, mapping.rater ?? null) ?? "");
    for (const column of rater_columns) rate(column, column);
    for (const mark of exported ? (["synthetic", "confirmed"] as const) : []) {
      if (/^true$/i.test(textOf(cellAt(row, mark)))) item[mark] = true;
    }
    if (promptfoo) {
      const extra = readPromptfoo(row, warn);
      item.checks.push(...extra.checks);
      item.metadata = { ...metadata, ...extra.metadata };
    }
    if (/^\s*(grand )?totals?:?\s*$/i.test(textOf(row.cells.values().next().value))) {
      warn("The row looks like a spreadsheet's total. It is kept: remove it if it is not an item.");
    }
    return { item, warnings };
  };
}

function tagsIn(cell: Cell | undefined, warn: Warn): string[] {
  const list = unwrapped(cell);
  const names = (Array.isArray(list) ? list.map(textOf) : textOf(cell).split(/[,;]/)).map((name) => name.trim());
  const tags = Tags.safeParse([...new Set(names.filter((name) => name !== ""))]);
  if (!tags.success)
    warn(`The tags were left out: an item has up to ${MAX_TAGS_PER_ITEM}, of up to 200 characters each.`);
  return tags.data ?? [];
}
