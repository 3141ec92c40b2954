import { key, type Migration, ownedBy, required } from "./migration.ts";

export const pairwise: Migration = async (schema) => {
  await schema.alterTable("cells").addColumn("baseline_key", "text").execute();
  await schema.alterTable("run_configs").addColumn("output_column", "text").execute();

  await schema
    .createTable("preferences")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", required)
    .addColumn("item_id", "text", ownedBy("items"))
    .addColumn("position", "bigint", required)
    .addColumn("fingerprint", "text", required)
    .addColumn("output_a", "text", required)
    .addColumn("output_b", "text", required)
    .addColumn("winner", "text", required)
    .addColumn("person_id", "text")
    .execute();
  await schema
    .createIndex("preferences_by_item")
    .on("preferences")
    .columns(["item_id", "fingerprint"])
    .unique()
    .execute();
  await schema
    .createIndex("preferences_by_task")
    .on("preferences")
    .columns(["task_id", "position", "fingerprint"])
    .execute();

  await schema
    .createTable("preference_cells")
    .addColumn("eval_config_id", "text", ownedBy("eval_configs"))
    .addColumn("preference_id", "text", ownedBy("preferences"))
    .addColumn("item_revision", "integer", required)
    .addColumn("verdict", "text")
    .addPrimaryKeyConstraint("preference_cells_key", ["eval_config_id", "preference_id"])
    .execute();
  await schema.createIndex("preference_cells_by_preference").on("preference_cells").column("preference_id").execute();
};
