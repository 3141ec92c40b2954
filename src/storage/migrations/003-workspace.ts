import { key, type Migration, ownedBy, required } from "./migration.ts";

export const workspace: Migration = async (schema, types) => {
  await schema
    .createTable("projects")
    .addColumn("id", "text", key)
    .addColumn("number", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("description", "text", required)
    .addColumn("deleted", "integer", required)
    .addColumn("created_at", "bigint", required)
    .execute();

  await schema
    .createTable("tasks")
    .addColumn("id", "text", key)
    .addColumn("project_id", "text", ownedBy("projects"))
    .addColumn("number", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("instruction", "text", required)
    .addColumn("input_schema", "text", required)
    .addColumn("output_schema", "text", required)
    .addColumn("default_run_config_id", "text")
    .addColumn("author", "text", required)
    .addColumn("deleted", "integer", required)
    .addColumn("created_at", "bigint", required)
    .execute();
  await schema.createIndex("tasks_by_project").on("tasks").columns(["project_id", "number"]).execute();

  await schema.createTable("sequences").addColumn("name", "text", key).addColumn("last", "integer", required).execute();

  await schema
    .createTable("datasets")
    .addColumn("task_id", "text", key)
    .addColumn("proportions", "text", required)
    .addColumn("version", "integer", required)
    .addColumn("last_position", "bigint", required)
    .addColumn("test_set", "integer", required)
    .addColumn("new_test_items", "integer", required)
    .execute();

  await schema
    .createTable("item_batches")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", required)
    .addColumn("first_position", "bigint", required)
    .addColumn("state", "text", required)
    .addColumn("fingerprint", "text")
    .addColumn("touched_at", "bigint", required)
    .execute();
  await schema.createIndex("item_batches_by_task").on("item_batches").columns(["task_id", "state"]).execute();
  await schema.createIndex("item_batches_by_state").on("item_batches").columns(["state"]).execute();

  await schema
    .createTable("items")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", required)
    .addColumn("batch_id", "text", required)
    .addColumn("position", "bigint", required)
    .addColumn("split", "text", required)
    .addColumn("input_hash", "text", required)
    .addColumn("bucket", "integer", required)
    .addColumn("revision", "integer", required)
    .addColumn("input", "text", required)
    .addColumn("expected", "text")
    .addColumn("output", "text")
    .addColumn("checks", "text", required)
    .addColumn("metadata", "text", required)
    .addColumn("tags", "text", required)
    .execute();
  await schema.createIndex("items_by_position").on("items").columns(["task_id", "position"]).unique().execute();
  await schema.createIndex("items_by_split").on("items").columns(["task_id", "split", "position"]).execute();
  await schema.createIndex("items_by_input").on("items").columns(["input_hash"]).execute();

  await schema
    .createTable("item_tags")
    .addColumn("task_id", "text", required)
    .addColumn("tag", "text", required)
    .addColumn("position", "bigint", required)
    .addColumn("item_id", "text", ownedBy("items"))
    .addPrimaryKeyConstraint("item_tags_key", ["task_id", "tag", "position"])
    .execute();
  await schema.createIndex("item_tags_by_item").on("item_tags").columns(["item_id"]).execute();

  await schema
    .createTable("item_counts")
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("kind", "text", required)
    .addColumn("key", "text", required)
    .addColumn("split", "text", required)
    .addColumn("name", "text", required)
    .addColumn("ordinal", "bigint", required)
    .addColumn("count", "integer", required)
    .addPrimaryKeyConstraint("item_counts_key", ["task_id", "kind", "key", "split"])
    .execute();

  await schema
    .createTable("ratings")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", required)
    .addColumn("item_id", "text", ownedBy("items"))
    .addColumn("position", "bigint", required)
    .addColumn("output_hash", "text", required)
    .addColumn("output", "text", required)
    .addColumn("scores", "text", required)
    .addColumn("note", "text", required)
    .addColumn("updated_at", "bigint", required)
    .execute();
  await schema.createIndex("ratings_by_output").on("ratings").columns(["item_id", "output_hash"]).unique().execute();
  await schema.createIndex("ratings_by_task").on("ratings").columns(["task_id", "position", "output_hash"]).execute();

  await schema
    .createTable("uploads")
    .addColumn("id", "text", key)
    .addColumn("state", "text", required)
    .addColumn("name", "text", required)
    .addColumn("size", "bigint", required)
    .addColumn("sha256", "text", required)
    .addColumn("touched_at", "bigint", required)
    .execute();

  await schema
    .createTable("upload_chunks")
    .addColumn("upload_id", "text", ownedBy("uploads"))
    .addColumn("number", "integer", required)
    .addColumn("bytes", types.bytes, required)
    .addPrimaryKeyConstraint("upload_chunks_key", ["upload_id", "number"])
    .execute();

  await schema
    .createTable("prompts")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("number", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("system", "text", required)
    .addColumn("template", "text", required)
    .addColumn("tokens", "integer", required)
    .addColumn("fingerprint", "text", required)
    .addColumn("parent_id", "text")
    .addColumn("author", "text", required)
    .addColumn("created_at", "bigint", required)
    .execute();
  await schema.createIndex("prompts_by_task").on("prompts").columns(["task_id", "number"]).unique().execute();

  await schema
    .createTable("prompt_quotes")
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("fingerprint", "text", required)
    .addColumn("dataset_version", "integer", required)
    .addColumn("item_ids", "text", required)
    .addPrimaryKeyConstraint("prompt_quotes_key", ["task_id", "fingerprint"])
    .execute();

  await schema
    .createTable("run_configs")
    .addColumn("id", "text", key)
    .addColumn("task_id", "text", ownedBy("tasks"))
    .addColumn("number", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("kind", "text", required)
    .addColumn("model", "text", required)
    .addColumn("base_url", "text", required)
    .addColumn("prompt_id", "text")
    .addColumn("parameters", "text", required)
    .addColumn("tools", "text", required)
    .addColumn("skills", "text", required)
    .addColumn("fingerprint", "text", required)
    .addColumn("parent_id", "text")
    .addColumn("author", "text", required)
    .addColumn("created_at", "bigint", required)
    .execute();
  await schema.createIndex("run_configs_by_task").on("run_configs").columns(["task_id", "number"]).unique().execute();

  await schema
    .createTable("tool_servers")
    .addColumn("id", "text", key)
    .addColumn("number", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("connection", "text", required)
    .addColumn("secrets", "text", required)
    .addColumn("tools", "text", required)
    .addColumn("created_at", "bigint", required)
    .execute();

  await schema
    .createTable("skills")
    .addColumn("id", "text", key)
    .addColumn("number", "integer", required)
    .addColumn("name", "text", required)
    .addColumn("description", "text", required)
    .addColumn("document", "text", required)
    .addColumn("created_at", "bigint", required)
    .execute();
};
