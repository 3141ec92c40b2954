import { key, type Migration, ownedBy, required } from "./migration.ts";

export const jobs: Migration = async (schema) => {
  await schema
    .createTable("jobs")
    .addColumn("id", "text", key)
    .addColumn("number", "integer", required)
    .addColumn("type", "text", required)
    .addColumn("project_id", "text", required)
    .addColumn("status", "text", required)
    .addColumn("params", "text", required)
    .addColumn("fingerprint", "text", required)
    .addColumn("properties", "text", required)
    .addColumn("sealed", "integer", required)
    .addColumn("can_pause", "integer", required)
    .addColumn("concurrency", "integer", required)
    .addColumn("slices", "integer", required)
    .addColumn("attempt", "integer", required)
    .addColumn("only_errors", "integer", required)
    .addColumn("total", "integer", required)
    .addColumn("success", "integer", required)
    .addColumn("error", "integer", required)
    .addColumn("remaining_ms", "bigint")
    .addColumn("pause_reason", "text")
    .addColumn("short_grant_id", "text")
    .addColumn("message", "text")
    .addColumn("cause", "text")
    .addColumn("started_by", "text", required)
    .addColumn("conversation_id", "text")
    .addColumn("payer", "text", required)
    .addColumn("payer_conversation_id", "text")
    .addColumn("grant_id", "text")
    .addColumn("created_at", "bigint", required)
    .addColumn("ended_at", "bigint")
    .addColumn("version", "integer", required)
    .execute();
  await schema.createIndex("jobs_in_order").on("jobs").columns(["number", "id"]).execute();
  await schema.createIndex("jobs_by_status").on("jobs").columns(["status", "number"]).execute();
  await schema.createIndex("jobs_by_conversation").on("jobs").column("conversation_id").execute();

  await schema
    .createTable("job_slices")
    .addColumn("id", "text", key)
    .addColumn("job_id", "text", ownedBy("jobs"))
    .addColumn("number", "integer", required)
    .addColumn("epoch", "integer", required)
    .addColumn("held", "integer", required)
    .addColumn("finished_attempt", "integer", required)
    .addColumn("faults", "integer", required)
    .addColumn("success", "integer", required)
    .execute();
  await schema.createIndex("job_slices_by_job").on("job_slices").column("job_id").execute();

  await schema
    .createTable("job_errors")
    .addColumn("job_id", "text", ownedBy("jobs"))
    .addColumn("unit", "text", required)
    .addColumn("item_id", "text", required)
    .addColumn("entry", "text", required)
    .addPrimaryKeyConstraint("job_errors_key", ["job_id", "unit"])
    .execute();
};
