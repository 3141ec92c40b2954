import { invalid } from "../../core/errors.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import type { Table } from "../read/open.ts";
import { cellAt, collectPaths } from "../read/paths.ts";
import { noteOnAnswers } from "./answers.ts";
import { chatsSentAsJson, mappedColumns, mayHoldAnswer } from "./mapping.ts";

const MOST_PATHS_NAMED = 30;

/** A mistyped path would otherwise read as an empty column. */
export function checkPaths({ file, columns, head }: Table, mapping: Mapping): void {
  const isMissing = (path: string): boolean => head.every((row) => cellAt(row, path) === undefined);
  const missing = mappedColumns(mapping).find((path) => !columns.includes(path) && isMissing(path));
  if (missing === undefined) return;
  const paths = new Set<string>();
  for (const row of head) collectPaths(row, paths);
  const known = [...columns, ...[...paths].slice(0, MOST_PATHS_NAMED)].join(", ");
  throw invalid(`The first rows of ${file} have nothing at ${JSON.stringify(missing)}. They have: ${known}.`);
}

/** What the user should know of a mapping as a whole. `guessedAnswers` is set where nobody chose `expected_as`. */
export function notesOn(table: Table, mapping: Mapping, guessedAnswers: boolean): string[] {
  const { input, expected } = mapping;
  const ofAnswers = guessedAnswers && noteOnAnswers(table, mapping);
  const notes = ofAnswers ? [ofAnswers] : [];
  if (expected !== null && input.includes(expected)) {
    notes.push(`The column ${expected} is in the input and is the expected output, so a model is shown the answer.`);
  }
  const rival = mapping.compared?.find((column) => input.includes(column));
  if (rival !== undefined) {
    notes.push(
      `The column ${rival} is in the input and is one of the compared outputs, which may sway a judge. Add a column with the question, and make that the input.`,
    );
  }
  const chats = chatsSentAsJson(table, mapping);
  if (chats !== undefined) {
    notes.push(
      `Each chat in the column ${chats} is sent as JSON, with its answer if it has one. To send turns, make that column the whole input, and name only {{input}} in prompts.`,
    );
  }
  if (mayHoldAnswer(mapping)) {
    notes.push(
      "No column was taken as the expected output. If one of the input's holds the right answer, name it as that, or a model is shown it.",
    );
  }
  return notes;
}
