import { key, type Migration, ownedBy, required } from "./migration.ts";

export const reviews: Migration = async (schema) => {
  await schema
    .createTable("review_queues")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", required)
    .addColumn("eval_config_id", "text", ownedBy("eval_configs"))
    .addColumn("position", "integer", required)
    .addColumn("sealed", "integer", required)
    .addColumn("subject", "text", required)
    .addColumn("status", "text", required)
    .addColumn("size", "integer", required)
    .addColumn("rounds", "integer", required)
    .addColumn("look", "integer", required)
    .addColumn("rater_ids", "text", required)
    .addColumn("raters_per_item", "integer", required)
    .addColumn("result", "text", required)
    .addColumn("author", "text", required)
    .addColumn("conversation_id", "text")
    .addColumn("created_at", "bigint", required)
    .execute();
  await schema.createIndex("review_queues_by_judge").on("review_queues").column("eval_config_id").execute();

  await schema
    .createTable("review_populations")
    .addColumn("queue_id", "text", ownedBy("review_queues"))
    .addColumn("items", "text", required)
    .addPrimaryKeyConstraint("review_populations_key", ["queue_id"])
    .execute();

  await schema
    .createTable("review_entries")
    .addColumn("queue_id", "text", ownedBy("review_queues"))
    .addColumn("number", "integer", required)
    .addColumn("item_id", "text", required)
    .addColumn("item_revision", "integer", required)
    .addColumn("outputs", "text", required)
    .addColumn("swapped", "integer", required)
    .addColumn("state", "text", required)
    .addPrimaryKeyConstraint("review_entries_key", ["queue_id", "number"])
    .execute();

  await schema
    .createTable("review_answers")
    .addColumn("queue_id", "text", ownedBy("review_queues"))
    .addColumn("number", "integer", required)
    .addColumn("rater_id", "text", required)
    .addColumn("state", "text", required)
    .addColumn("ratings", "text", required)
    .addColumn("round", "integer", required)
    .addColumn("updated_at", "bigint", required)
    .addPrimaryKeyConstraint("review_answers_key", ["queue_id", "number", "rater_id"])
    .execute();
};
