import { sql } from "kysely";
import type { Migration } from "./migration.ts";

/** Marks the cached results that only test items have used. Their keys stay. */
export const testCache: Migration = async (schema, _types, execute) => {
  for (const [table, prefix] of Object.entries({ outputs: "output", scores: "score" })) {
    await schema.alterTable(table).addColumn("test_item_id", "text").execute();
    const [key, generation] = [sql.ref(`${prefix}_key`), sql.ref(`${prefix}_generation`)];
    await execute(sql`
      update ${sql.table(table)} set test_item_id = used.item_id
      from (
        select ${key}, ${generation}, min(item_id) as item_id from cells join items on items.id = cells.item_id
        where ${key} is not null group by ${key}, ${generation} having min(split) = 'test' and max(split) = 'test'
      ) as used
      where key = ${key} and generation = ${generation}`);
  }
};
