import { hash } from "node:crypto";
import { sql } from "kysely";
import { nearCopyKey } from "../../core/workspace/near-copies.ts";
import type { Migration } from "./migration.ts";

const PAGE = 200;

/** Stored items keep their splits and buckets. */
export const nearCopies: Migration = async (schema, _types, execute) => {
  const items = schema.alterTable("items");
  await items.addColumn("copy_hash", "text", (column) => column.notNull().defaultTo("")).execute();
  await items.addColumn("row_hash", "text").execute();
  await items.addColumn("group", "text").execute();
  await items.addColumn("origin", "text", (column) => column.notNull().defaultTo("person")).execute();

  for (let after: string | undefined = ""; after !== undefined; ) {
    const rows: Array<{ id: string; input: string }> = await execute(
      sql`select id, input from items where id > ${after} order by id limit ${PAGE}`,
    );
    after = rows.at(-1)?.id;
    if (rows.length === 0) break;
    const hashes = rows.map(
      ({ id, input }) => sql`(${id}, ${hash("sha256", nearCopyKey(JSON.parse(input))).slice(0, 16)})`,
    );
    await execute(sql`
      with hashes (id, hash) as (values ${sql.join(hashes)})
      update items set copy_hash = hashes.hash from hashes where items.id = hashes.id`);
  }
  await execute(sql`
    update items set origin = 'agent_import' where batch_id in (
      select item_batches.id from item_batches join imports using (task_id, fingerprint) where by_agent = 1
    )`);

  await schema.dropIndex("items_by_input").execute();
  await schema.createIndex("items_by_copy").on("items").column("copy_hash").execute();
  await schema.createIndex("items_by_group").on("items").column("group").where("group", "is not", null).execute();
  // They were found by rules that knew neither near copies nor train.
  await execute(sql`delete from prompt_quotes`);
};
