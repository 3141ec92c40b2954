import { sql } from "kysely";
import type { Migration } from "./migration.ts";

export const cutOff: Migration = async (schema, _types, execute) => {
  await schema
    .alterTable("cells")
    .addColumn("cut_off", "integer", (column) => column.notNull().defaultTo(0))
    .execute();
  // JSON escapes the quotes inside a string, so no output's own text can match the pattern.
  await execute(sql`
    update cells set cut_off = 1
    where (output_key, output_generation) in (
      select key, generation from outputs where output like '%"flaw":{"kind":"truncated"%'
    )`);
};
