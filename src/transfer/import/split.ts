import type { Split } from "../../core/schemas.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import type { ItemInput } from "../../core/workspace/items.ts";
import { createHashMap } from "../../workspace/hash-map.ts";
import { bucketOf, copyHash, inputHash, shortHash } from "../../workspace/split.ts";
import { textOf } from "../read/cells.ts";
import { fold } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import { cellAt } from "../read/paths.ts";
import type { Row } from "../read/table.ts";
import { completeMapping, endsInAnswer, raterColumnsOf, splitNamed } from "./mapping.ts";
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
  /** What a row is split by. */
  inputOf(row: Row): ItemInput;
  /** A near copy of an earlier row gets that one's bucket, so ask about rows in the file's order. */
  identify(row: Row): { input: ItemInput; hash: string; bucket: number };
  /** What the file's own split column says. */
  givenBy(row: Row): Split | undefined;
}

export function splitBasisOf(table: Table): SplitBasis {
  const proposed = completeMapping(table);
  const variety = (columns: string[]): number =>
    new Set(table.head.map((row) => textsOf(row, columns).join("\0"))).size;
  const { expected, output, tags, split, rating, winner, compared } = proposed;
  const assigned = [expected, output, tags, split, rating, winner, ...raterColumnsOf(proposed), ...(compared ?? [])];
  const unassigned = table.columns.filter((column) => !assigned.includes(column));
  // One instruction for all rows, beside a column that has an unfamiliar name, would put them all in one split.
  const inputs = variety(proposed.input);
  const tooAlike = inputs < FEW_VALUES && table.head.length >= 3 * FEW_VALUES && variety(unassigned) > 2 * inputs;
  const columns = (tooAlike ? unassigned : proposed.input).toSorted((a, b) => (fold(a) < fold(b) ? -1 : 1));
  const lone = { input: columns, input_as: "auto" } as const;

  const buckets = createHashMap();

  function splitInputOf(row: Row): ItemInput {
    if (columns.length > 1) return JSON.stringify(textsOf(row, columns));
    const made = inputOf(row, lone, endsInAnswer(proposed));
    return typeof made === "string" ? JSON.stringify(textsOf(row, table.columns)) : made.input;
  }

  return {
    proposed,
    columns,
    inputOf: splitInputOf,
    identify(row) {
      const input = splitInputOf(row);
      const hash = copyHash(columns.length > 1 ? { cells: textsOf(row, columns) } : input);
      const bucket = buckets.get(shortHash(hash)) ?? bucketOf(inputHash(input));
      buckets.set(shortHash(hash), bucket);
      return { input, hash, bucket };
    },
    givenBy: (row) => (split === null ? undefined : splitNamed(cellAt(row, split))),
  };
}

const textsOf = (row: Row, columns: string[]): string[] => columns.map((column) => textOf(cellAt(row, column)));
