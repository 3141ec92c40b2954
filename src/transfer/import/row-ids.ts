import { invalid } from "../../core/errors.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import { copyHash, shortHash } from "../../workspace/split.ts";
import { textOf } from "../read/cells.ts";
import { firstNamed, USUAL_NAMES } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import { cellAt } from "../read/paths.ts";
import type { Row } from "../read/table.ts";
import { endsInAnswer } from "./mapping.ts";
import { inputOf } from "./to-item.ts";

/** The column that names the rows: the chosen one, or else one with a usual name that has no other use. */
export function idColumnOf({ columns }: Table, { id, ...roles }: Mapping): string | null {
  if (id !== undefined) return id;
  const used: unknown[] = Object.values(roles).flat();
  return firstNamed(
    columns.filter((column) => !used.includes(column)),
    USUAL_NAMES.rowId,
  );
}

export const idOf = (row: Row, column: string): string => textOf(cellAt(row, column)).trim();

export const repeatedId = (id: string, first: string, second: string): Error =>
  invalid(`The id ${JSON.stringify(id)} is on both ${first} and ${second}. Change one.`);

/** A short hash of the input under each id that only one row has. In a chosen column, a repeat is refused. */
export async function readRowIds(table: Table, mapping: Mapping, column: string): Promise<Map<string, number>> {
  const [inputs, lines] = [new Map<string, number>(), new Map<string, number>()];
  for await (const rows of table.batches) {
    for (const row of rows) {
      const [id, made] = [idOf(row, column), inputOf(row, mapping, endsInAnswer(mapping))];
      if (id === "" || id === column || typeof made === "string") continue;
      const [hash, earlier] = [shortHash(copyHash(made.input)), lines.get(id)];
      if (earlier === undefined) {
        lines.set(id, row.line);
        inputs.set(id, hash);
      } else if (!mapping.rater || inputs.get(id) !== hash) {
        if (mapping.id) throw repeatedId(id, `line ${earlier}`, `line ${row.line} of ${table.file}`);
        inputs.delete(id);
      }
    }
  }
  return inputs;
}
