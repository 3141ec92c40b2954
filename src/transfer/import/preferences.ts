import { invalid } from "../../core/errors.ts";
import type { Mapping, MappingChoice } from "../../core/transfer/imports.ts";
import type { NewPreference } from "../../core/workspace/preferences.ts";
import { isBlank, textOf } from "../read/cells.ts";
import { fold } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import { cellAt } from "../read/paths.ts";
import type { Row } from "../read/table.ts";

type Winner = NewPreference["winner"];
export type Comparing = Pick<Mapping, "compared" | "winner">;

const WINNER_COLUMNS = ["winner", "human_winner", "preferred", "preference", "human_preference", "better", "choice"];
const OUTPUT = "(?:model_)?(?:output|response|answer|completion|reply|summary|generation|candidate|text)";
const [FIRST, SECOND] = ["a|1|left", "b|2|right"];
const TIE = /^(?:tied?|draw|equal|same|both|neither|none|=)(?![a-z])/;

const outputNamed = (side: string): RegExp => new RegExp(`^(?:${OUTPUT}_?(?:${side})|(?:${side})_${OUTPUT})$`);
const cellNamed = (side: string): RegExp => new RegExp(`^(?:(?:${OUTPUT}|model|option)_?)?(?:${side})(?:\\.0)?$`);
const CELLS = { a: cellNamed(`${FIRST}|first`), b: cellNamed(`${SECOND}|second`) };

/** Reads a row's winner: a side, such as `A` or `2`, a column's name, the winning text itself, or a tie. */
export function winnerReader(
  { head }: Table,
  [a = "", b = ""]: string[],
  column: string,
): (row: Row) => Winner | undefined {
  // Where sides are numbered from 0, or 0 is a tie, a 1 could be either side.
  const countsFromZero = head.some((row) => /^0(\.0)?$/.test(textOf(cellAt(row, column)).trim()));
  return (row) => {
    const said = fold(textOf(cellAt(row, column)));
    if (said === "" || (countsFromZero && /^[\d.]+$/.test(said))) return undefined;
    if (said === fold(a) || said === fold(b)) return said === fold(a) ? "a" : "b";
    if (CELLS.a.test(said) || CELLS.b.test(said)) return CELLS.a.test(said) ? "a" : "b";
    const [isA, isB] = [a, b].map((side) => said === fold(textOf(cellAt(row, side))));
    if (isA !== isB) return isA ? "a" : "b";
    return TIE.test(said) ? "tie" : undefined;
  };
}

function holdsWinners(table: Table, compared: string[], column: string): boolean {
  const filled = table.head.filter((row) => !isBlank(cellAt(row, column)));
  return filled.filter(winnerReader(table, compared, column)).length > filled.length / 2;
}

/** Two columns named as a pair, such as `response_a` and `response_b`, or else the two that the winners name. */
function proposePair({ head }: Table, free: string[], winner: string): string[] | undefined {
  const named = [
    [outputNamed(FIRST), outputNamed(SECOND)],
    [/^(?:a|left|baseline)$/, /^(?:b|right|candidate)$/],
  ].map((sides) => sides.flatMap((side) => free.find((column) => side.test(fold(column))) ?? []));
  const winners = new Set(head.map((row) => fold(textOf(cellAt(row, winner)))));
  return [...named, free.filter((column) => winners.has(fold(column)))].find((pair) => pair.length === 2);
}

/** The columns of outputs that a file compares, and of who won. `chosen` has its names as the file spells them. */
export function completeComparing(
  table: Table,
  chosen: Pick<MappingChoice, "compared" | "winner">,
  free: string[],
): Comparing {
  if (chosen.compared === null) return {};
  // `label` is as often the right answer, so it counts only where the outputs were named.
  const names = chosen.compared ? [...WINNER_COLUMNS, "label"] : WINNER_COLUMNS;
  const usual = names.flatMap((name) => free.filter((column) => fold(column) === name));
  for (const winner of chosen.winner === undefined ? usual : chosen.winner === null ? [] : [chosen.winner]) {
    const compared = chosen.compared ?? proposePair(table, free, winner);
    const isMeant = chosen.winner !== undefined || fold(winner) === "winner";
    if (compared?.length === 2 && (isMeant || holdsWinners(table, compared, winner))) return { compared, winner };
  }
  if (chosen.winner) {
    throw invalid(
      `The column ${chosen.winner} says which of two outputs won. Name those two, of: ${table.columns.join(", ")}.`,
    );
  }
  return chosen.compared ? { compared: chosen.compared } : {};
}

/** Returns the function that gives a row's preference, if it has one. */
export function preferenceReader(
  table: Table,
  { compared, winner: column }: Comparing,
): (row: Row, warn: (message: string) => void) => NewPreference[] {
  if (!compared || !column) return () => [];
  const read = winnerReader(table, compared, column);
  return (row, warn) => {
    if (isBlank(cellAt(row, column))) return [];
    const [output_a, output_b] = compared.map((side) => textOf(cellAt(row, side)));
    const winner = read(row);
    if (winner && output_a && output_b) return [{ output_a, output_b, winner }];
    warn(
      winner
        ? "One of the two outputs is empty, so the row's winner was left out."
        : `The winner can't be read, and was left out. Write A for ${compared[0]}, B for ${compared[1]}, or tie.`,
    );
    return [];
  };
}
