import { chunksOf } from "../../core/chunks.ts";
import type { Mapping } from "../../core/transfer/imports.ts";
import { DEFAULT_PROPORTIONS, type Proportions } from "../../core/workspace/tasks.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import { published } from "../../workspace/items/read.ts";
import { copyHash, splitAt } from "../../workspace/split.ts";
import type { Cell } from "../read/cells.ts";
import { findColumn } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import { rootOf } from "../read/paths.ts";
import type { Row } from "../read/table.ts";
import type { SplitBasis } from "./split.ts";
import { type InputShape, inputOf } from "./to-item.ts";

/** Picks out the rows that no agent may see. */
export type FindTestRows = (rows: Row[]) => Promise<Set<Row>>;

/**
 * A row is sealed where its file puts it in test, and also where any task has it or a near copy in test by now: a person may have
 * imported it in another way, or moved it since.
 */
export async function testRowFinder(
  db: Db,
  table: Table,
  basis: SplitBasis,
  proportions: Proportions,
): Promise<FindTestRows> {
  const shapes = await shapesFor(db, table, basis.proposed);

  function isTestInFile(row: Row): boolean {
    const { bucket } = basis.identify(row);
    const given = basis.givenBy(row);
    if (given) return given === "test";
    return [DEFAULT_PROPORTIONS, proportions].some((shares) => splitAt(bucket, shares) === "test");
  }

  function hashesOf(row: Row): string[] {
    return shapes.flatMap(({ shape, names }) => {
      const renamed = shape.input.flatMap(
        (name, at): Array<[string, Cell]> =>
          table.columns.includes(names[at] ?? name) ? [[name, row.cells.get(names[at] ?? name) ?? null]] : [],
      );
      // The row's other cells stay, for the paths that lead into them.
      const cells = new Map([...row.cells, ...renamed]);
      const made = inputOf({ line: row.line, cells }, shape, true);
      if (typeof made === "string") return [];
      const whole = made.chat?.answer && inputOf({ line: row.line, cells }, shape, false);
      return [made.input, ...(typeof whole === "object" ? [whole.input] : [])].map(copyHash);
    });
  }

  async function inTest(hashes: string[]): Promise<Set<string>> {
    const found = new Set<string>();
    for (const chunk of chunksOf(hashes)) {
      const items = await published(db)
        .select(["copy_hash", "split"])
        .distinct()
        .where("copy_hash", "in", chunk)
        .execute();
      for (const { copy_hash, split } of items) if (split === "test") found.add(copy_hash);
    }
    return found;
  }

  return async (rows) => {
    const hashes = rows.map(hashesOf);
    const tested = await inTest([...new Set(hashes.flat())]);
    return new Set(rows.filter((row, at) => isTestInFile(row) || hashes[at]?.some((hash) => tested.has(hash))));
  };
}

/** Each way in which columns like this table's have been made into inputs, with the table's names for them. */
async function shapesFor(
  db: Db,
  table: Table,
  proposed: Mapping,
): Promise<Array<{ shape: InputShape; names: string[] }>> {
  const stored = await db.selectFrom("imports").select("shape").distinct().execute();
  const own = toJson<InputShape>({ input: proposed.input, input_as: proposed.input_as });
  return [...new Set([own, ...stored.flatMap(({ shape }) => shape ?? [])])].map(fromJson).flatMap((shape) => {
    const names = shape.input.flatMap(
      (name) => findColumn(table.columns, name) ?? (table.columns.includes(rootOf(table.columns, name)) ? name : []),
    );
    return names.length === shape.input.length ? [{ shape, names }] : [];
  });
}
