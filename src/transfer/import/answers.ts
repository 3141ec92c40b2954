import { LosslessNumber } from "lossless-json";
import { invalid } from "../../core/errors.ts";
import { parseList } from "../../core/judges/rag/lists.ts";
import type { ExpectedAs, Mapping } from "../../core/transfer/imports.ts";
import { MAX_ACCEPTED_ANSWERS } from "../../core/workspace/items.ts";
import { cellText } from "../../core/workspace/template.ts";
import { type Cell, isObject, textOf, toValue } from "../read/cells.ts";
import { firstNamed, snakeCase, USUAL_NAMES } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import { cellAt } from "../read/paths.ts";
import type { Row } from "../read/table.ts";

const ALTERNATIVES = /(^|[_.])(answers?|aliases|ideal|references|ground_truths)(\[\])?(\.text)?$/;
const COLLECTIONS =
  /(^|[_.])(entities|labels|tags|keywords|categories|topics|items|steps|tokens|spans|ids|tools|calls)$/;

/** Public sets mark a withheld answer with -1. */
const NO_ANSWER = /^(-1|nan|n\/a|)$/i;

const option = (value: ExpectedAs): string => `set expected_as to ${value} (--expected-as ${value})`;

/** A spreadsheet holds a list as JSON, or as Python prints it. */
function listIn(cell: Cell | undefined): string[] | undefined {
  if (Array.isArray(cell)) return cell.map(textOf);
  if (isObject(cell)) return Array.isArray(cell.text) ? cell.text.map(textOf) : undefined;
  if (typeof cell !== "string" || !/^\s*\[/.test(cell)) return undefined;
  const list = parseList(cell);
  return list[0] === cell.trim() ? undefined : list.map(cellText);
}

/** Numbers in a list are a vector or an order, and no ways of saying one thing. */
function isListOfTexts(cell: Cell | undefined): boolean {
  const list = typeof cell === "string" ? listIn(cell) && parseList(cell) : cell && toValue(cell);
  return Array.isArray(list) && list.length > 0 && list.every((entry) => typeof entry === "string");
}

const choicesColumn = ({ columns }: Table): string | null => firstNamed(columns, USUAL_NAMES.choices);

/** pandas writes 1 as 1.0 in a column that has gaps. */
const wholeNumberIn = (cell: Cell | undefined): number | undefined =>
  /^\d{1,4}(\.0+)?$/.test(textOf(cell).trim()) ? Number(textOf(cell)) : undefined;

/** The rows whose answer may point at one of their choices. Empty unless nearly all that have an answer do. */
function indexedRows(table: Table, column: string): Array<{ index: number; choices: string[]; isText: boolean }> {
  const choicesAt = choicesColumn(table);
  if (choicesAt === null) return [];
  const answered = table.head.filter((row) => !NO_ANSWER.test(textOf(cellAt(row, column)).trim()));
  const rows = answered.flatMap((row) => {
    const [cell, choices] = [cellAt(row, column), listIn(cellAt(row, choicesAt))];
    const index = wholeNumberIn(cell);
    if (index === undefined || !choices) return [];
    return { index, choices, isText: !(cell instanceof LosslessNumber) && choices.includes(String(index)) };
  });
  return rows.length > answered.length * 0.9 && !rows.every(({ isText }) => isText) ? rows : [];
}

/** Undefined where a cell is the answer as it stands, and for `ideal`, whose lists are alternatives by definition. */
export function proposeExpectedAs(table: Table, column: string): ExpectedAs | undefined {
  const indexed = indexedRows(table, column).filter(({ index, choices }) => index <= choices.length);
  if (indexed.length > 0) {
    const fromOne = indexed.every(({ index }) => index > 0) && indexed.some((row) => row.index === row.choices.length);
    return fromOne ? "choice_from_1" : "choice_from_0";
  }
  const name = snakeCase(column);
  const hasLists = name !== "ideal" && table.head.some((row) => isListOfTexts(cellAt(row, column)));
  return hasLists && ALTERNATIVES.test(name) ? "any_of" : undefined;
}

/** Says how the answers are read, where nobody chose that and another reading is possible. */
export function noteOnAnswers(table: Table, { expected, expected_as }: Mapping): string | undefined {
  if (expected === null) return undefined;
  if (expected_as === "choice_from_0" || expected_as === "choice_from_1") {
    const [first, other] =
      expected_as === "choice_from_0" ? [0, "choice_from_1" as const] : [1, "choice_from_0" as const];
    return `The column ${expected} points at one of the ${choicesColumn(table)}, counting from ${first}, and that one's text is expected. To count from ${1 - first}, ${option(other)}. To expect the number, use whole.`;
  }
  if (expected_as === "any_of" && /(^|[_.])answer$/.test(snakeCase(expected))) {
    return `The column ${expected} holds lists, and any entry of one is taken to be right. If the whole list is the answer, ${option("whole")}.`;
  }
  return undefined;
}

export interface Answers {
  expected: string | null;
  also_accepted: string[];
}

const only = (expected: string | null): Answers => ({ expected, also_accepted: [] });

/** Returns what reads a row's right answers from the column of expected outputs. */
export function createAnswerReader(
  table: Table,
  column: string,
  as: ExpectedAs | undefined,
): (row: Row, warn: (message: string) => void) => Answers {
  const name = snakeCase(column);
  const choicesAt = choicesColumn(table);
  if (as?.startsWith("choice") && choicesAt === null) {
    throw invalid(
      `${table.file} has no list of choices for ${column} to point at. Name that column one of: ${USUAL_NAMES.choices.join(", ")}.`,
    );
  }
  const isAnyOf = (cell: Cell): boolean =>
    as
      ? as === "any_of"
      : Array.isArray(cell) && (name === "ideal" || (ALTERNATIVES.test(name) && isListOfTexts(cell)));

  return (row, warn) => {
    const cell = cellAt(row, column) ?? "";
    if (cell === "") return only(null);
    if (choicesAt !== null && as?.startsWith("choice")) {
      const index = (wholeNumberIn(cell) ?? -1) - (as === "choice_from_1" ? 1 : 0);
      const choice = listIn(cellAt(row, choicesAt))?.[index];
      if (choice === undefined) warn("The answer points at none of the row's choices.");
      return only(choice ?? null);
    }
    const list = isAnyOf(cell) ? listIn(cell) : undefined;
    if (list) {
      const [expected = null, ...others] = new Set(list.filter((answer) => answer.trim() !== ""));
      if (others.length > MAX_ACCEPTED_ANSWERS)
        warn(`Only ${MAX_ACCEPTED_ANSWERS} of the row's other answers are kept.`);
      return { expected, also_accepted: others.slice(0, MAX_ACCEPTED_ANSWERS) };
    }
    if (as === undefined && !COLLECTIONS.test(name) && isListOfTexts(cell)) {
      warn(
        `The expected output is a list, and the whole list is expected. If any one entry is right, ${option("any_of")}.`,
      );
    }
    return only(textOf(cell));
  };
}
