import { forbidden, UserError } from "../../core/errors.ts";
import type { Mapping, MappingChoice, ReadOptions } from "../../core/transfer/imports.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Store } from "../../storage/store.ts";
import { fold } from "../read/names.ts";
import type { Table } from "../read/open.ts";
import type { Source } from "../read/table.ts";
import { decode } from "../read/text.ts";
import { completeMapping, raterColumnsOf } from "./mapping.ts";
import type { SplitBasis } from "./split.ts";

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
  if (choice.id) throw onlyAPerson("update items by an id column");
  if (differs(choice.group, proposed.group ?? null)) throw onlyAPerson("choose the group column");
  const chosenRaters = raterColumnsOf(choice).join();
  if (chosenRaters && differs(chosenRaters, raterColumnsOf(proposed).join()))
    throw onlyAPerson("say who the raters are");
  if (choice.rating !== null && differs(choice.rating, proposed.rating)) {
    throw forbidden(
      "Only a person can say which column holds human ratings. If the work needs them, import nothing: ask the user to import the file on the Dataset page or with `whetstone import --output COLUMN --rating-column COLUMN`. Otherwise leave rating out.",
    );
  }
  if (choice.winner !== null && differs(choice.winner, proposed.winner ?? null)) {
    throw forbidden(
      "Only a person can say which column holds people's preferences. Leave winner out, or ask the user to import the file.",
    );
  }
  const { rater: _, rater_columns: __, winner, ...mapping } = completeMapping(table, choice);
  const prefersSame = winner && winner === proposed.winner && String(mapping.compared) === String(proposed.compared);
  const ratesSameOutput = mapping.rating === proposed.rating && mapping.output === proposed.output;
  const { rater, rater_columns } = proposed;
  // Rows are joined by their input and outputs, so under other ones the number of items would tell of test rows.
  const sameRows =
    ratesSameOutput && mapping.input.join() === proposed.input.join() && mapping.expected === proposed.expected;
  const keepsRatings = rater ? sameRows : ratesSameOutput;
  return {
    ...mapping,
    split: proposed.split,
    rating: keepsRatings ? mapping.rating : null,
    ...(sameRows && choice.rating !== null && { rater, rater_columns }),
    ...(prefersSame && { winner }),
  };
}
