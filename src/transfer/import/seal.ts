import { chunksOf } from "../../core/chunks.ts";
import { forbidden, UserError } from "../../core/errors.ts";
import type { Mapping, MappingChoice, ReadOptions } from "../../core/transfer/imports.ts";
import { DEFAULT_PROPORTIONS, type Proportions } from "../../core/workspace/tasks.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Store } from "../../storage/store.ts";
import { published } from "../../workspace/items/read.ts";
import { inputHash, splitOf } from "../../workspace/split.ts";
import { findColumn, fold } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import type { Row, Source } from "../read/table.ts";
import { decode } from "../read/text.ts";
import { completeMapping } from "./mapping.ts";
import type { SplitBasis } from "./split.ts";
import { type InputShape, inputOf } from "./to-item.ts";

const onlyAPerson = (what: string): UserError =>
  forbidden(
    `Only a person can ${what}, since that could reveal the test split. Leave it out, or ask the user to import the file on the Dataset page.`,
  );

/** Another separator or encoding would make other rows, with other splits, so agents read a file in one way only. */
export async function readingForAgent(
  db: Db,
  sha256: string,
  source: Source,
  wanted: ReadOptions,
): Promise<ReadOptions> {
  if (wanted.separator !== undefined) throw onlyAPerson("set the separator");
  if (wanted.header_row !== undefined) throw onlyAPerson("set header_row");
  const fixed = await db.selectFrom("file_readings").select("options").where("sha256", "=", sha256).executeTakeFirst();
  if (fixed) return { ...fromJson(fixed.options), sheet: wanted.sheet };
  return wanted.encoding === undefined || (await isUtf8(source)) ? { sheet: wanted.sheet } : wanted;
}

async function isUtf8(source: Source): Promise<boolean> {
  try {
    for await (const piece of decode(source)) if (piece.includes("\0")) return false;
    return true;
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** Fixes the first encoding that made sense of a file. Of two agents that try at once, one is refused. */
export async function fixEncoding(store: Store, sha256: string, { sheet: _, ...reading }: ReadOptions): Promise<void> {
  if (reading.encoding === undefined) return;
  const options = toJson(reading);
  const fixed = await store.write((tx) =>
    tx
      .insertInto("file_readings")
      .values({ sha256, options })
      .onConflict((on) => on.column("sha256").doUpdateSet({ sha256 }))
      .returning("options")
      .executeTakeFirstOrThrow(),
  );
  if (fromJson(fixed.options).encoding !== reading.encoding) throw onlyAPerson("change a file's encoding");
}

/** The split and the ratings are the person's word, whatever else an agent makes of the columns. */
export function mappingForAgent(table: Table, { proposed }: SplitBasis, choice: MappingChoice = {}): Mapping {
  const differs = (name: string | null | undefined, column: string | null): boolean =>
    name !== undefined && fold(name ?? "") !== fold(column ?? "");
  if (differs(choice.split, proposed.split)) throw onlyAPerson("choose the split column");
  if (choice.rating !== null && differs(choice.rating, proposed.rating)) {
    throw forbidden(
      "Only a person can say which column holds human ratings. If the work needs them, import nothing: ask the user to import the file on the Dataset page or with `whetstone import --output COLUMN --rating-column COLUMN`. Otherwise leave rating out.",
    );
  }
  const mapping = completeMapping(table, choice);
  const ratesSameOutput = mapping.rating === proposed.rating && mapping.output === proposed.output;
  return { ...mapping, split: proposed.split, rating: ratesSameOutput ? mapping.rating : null };
}

/** Picks out the rows that no agent may see. */
export type Seal = (rows: Row[]) => Promise<Set<Row>>;

/**
 * A row is sealed where its file puts it in test, and also where any task has it in test by now: a person may have
 * imported it in another way, or moved it since.
 */
export async function createSeal(db: Db, table: Table, basis: SplitBasis, proportions: Proportions): Promise<Seal> {
  const shapes = await shapesFor(db, table, basis.proposed);

  function isTestInFile(row: Row): boolean {
    const given = basis.givenBy(row);
    if (given) return given === "test";
    const key = basis.keyOf(row);
    return splitOf(key, DEFAULT_PROPORTIONS) === "test" || splitOf(key, proportions) === "test";
  }

  function hashesOf(row: Row): string[] {
    return shapes.flatMap(({ shape, names }) => {
      const cells: Row["cells"] = new Map(
        shape.input.map((name, at) => [name, row.cells.get(names[at] ?? name) ?? null]),
      );
      const made = inputOf({ line: row.line, cells }, shape, true);
      if (typeof made === "string") return [];
      const whole = made.chat?.answer && inputOf({ line: row.line, cells }, shape, false);
      return [made.input, ...(typeof whole === "object" ? [whole.input] : [])].map(inputHash);
    });
  }

  async function inTest(hashes: string[]): Promise<Set<string>> {
    const found = new Set<string>();
    for (const chunk of chunksOf(hashes)) {
      const items = await published(db)
        .select(["input_hash", "split"])
        .distinct()
        .where("input_hash", "in", chunk)
        .execute();
      for (const { input_hash, split } of items) if (split === "test") found.add(input_hash);
    }
    return found;
  }

  return async (rows) => {
    const hashes = rows.map(hashesOf);
    const tested = await inTest([...new Set(hashes.flat())]);
    return new Set(rows.filter((row, at) => hashes[at]?.some((hash) => tested.has(hash)) || isTestInFile(row)));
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
    const names = shape.input.flatMap((name) => findColumn(table.columns, name) ?? []);
    return names.length === shape.input.length ? [{ shape, names }] : [];
  });
}
