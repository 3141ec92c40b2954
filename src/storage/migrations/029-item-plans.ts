import { key, type Migration, ownedBy, required } from "./migration.ts";

export const itemPlans: Migration = async (schema) => {
  await schema
    .createTable("item_plans")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("number", "integer", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("content", "text", required)
    .execute();
  await schema.createIndex("item_plans_by_task").on("item_plans").column("task_id").execute();
};
