import { key, type Migration, ownedBy, required } from "./migration.ts";

export const conversations: Migration = async (schema) => {
  await schema
    .createTable("conversations")
    .addColumn("id", "text", key)
    .addColumn("parent_id", "text", (column) => column.references("conversations.id").onDelete("cascade"))
    .addColumn("position", "integer", required)
    .addColumn("state", "text", required)
    .addColumn("control", "text", required)
    .addColumn("epoch", "integer", required)
    .addColumn("lease", "text", required)
    .addColumn("created_at", "bigint", required)
    .addColumn("updated_at", "bigint", required)
    .execute();
  await schema
    .createIndex("conversations_by_parent")
    .on("conversations")
    .columns(["parent_id", "updated_at"])
    .execute();
  await schema.createIndex("conversations_by_state").on("conversations").column("state").execute();
  await schema.createIndex("conversations_by_lease").on("conversations").column("lease").execute();

  await schema
    .createTable("conversation_events")
    .addColumn("conversation_id", "text", ownedBy("conversations"))
    .addColumn("seq", "integer")
    .addColumn("type", "text", required)
    .addColumn("event", "text", required)
    .addPrimaryKeyConstraint("conversation_events_key", ["conversation_id", "seq"])
    .execute();

  await schema
    .createTable("conversation_messages")
    .addColumn("conversation_id", "text", ownedBy("conversations"))
    .addColumn("id", "text")
    .addColumn("client_id", "text")
    .addPrimaryKeyConstraint("conversation_messages_key", ["conversation_id", "id"])
    .addUniqueConstraint("conversation_messages_by_client", ["conversation_id", "client_id"])
    .execute();
};
