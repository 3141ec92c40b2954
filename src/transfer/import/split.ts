import type { Split } from "../../core/schemas.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import { inputHash } from "../../workspace/split.ts";
import { textOf } from "../read/cells.ts";
import { fold } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import type { Row } from "../read/table.ts";
import { completeMapping, endsInAnswer, splitNamed } from "./mapping.ts";
import { inputOf } from "./to-item.ts";

const FEW_VALUES = 10;

/**
 * What a file's rows are split by. It follows from the file alone, and no mapping changes it: otherwise each new
 * mapping would deal the rows anew, and a few previews would show an agent all of them.
 */
export interface SplitBasis {
  /** The mapping that the file gets when none is chosen. */
  proposed: Mapping;
  columns: string[];
  keyOf(row: Row): string;
  /** What the file's own split column says. */
  givenBy(row: Row): Split | undefined;
}

export function splitBasisOf(table: Table): SplitBasis {
  const proposed = completeMapping(table);
  const variety = (columns: string[]): number =>
    new Set(table.head.map((row) => textsOf(row, columns).join("\0"))).size;
  const { expected, output, tags, split, rating } = proposed;
  const unassigned = table.columns.filter((column) => ![expected, output, tags, split, rating].includes(column));
  // One instruction for all rows, beside a column that has an unfamiliar name, would put them all in one split.
  const inputs = variety(proposed.input);
  const tooAlike = inputs < FEW_VALUES && table.head.length >= 3 * FEW_VALUES && variety(unassigned) > 2 * inputs;
  const columns = (tooAlike ? unassigned : proposed.input).toSorted((a, b) => (fold(a) < fold(b) ? -1 : 1));
  const lone = { input: columns, input_as: "auto" } as const;

  return {
    proposed,
    columns,
    keyOf(row) {
      if (columns.length > 1) return inputHash(JSON.stringify(textsOf(row, columns)));
      const made = inputOf(row, lone, endsInAnswer(proposed));
      return inputHash(typeof made === "string" ? JSON.stringify(textsOf(row, table.columns)) : made.input);
    },
    givenBy: (row) => (split === null ? undefined : splitNamed(row.cells.get(split))),
  };
}

const textsOf = (row: Row, columns: string[]): string[] => columns.map((column) => textOf(row.cells.get(column)));
