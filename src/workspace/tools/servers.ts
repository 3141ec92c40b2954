import type { Clock } from "../../core/clock.ts";
import { invalid, notFound } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { canonicalJson } from "../../core/json.ts";
import type { ToolRef } from "../../core/workspace/run-configs.ts";
import type { ToolConnection, ToolDefinition, ToolSecrets, ToolServer } from "../../core/workspace/tools.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { nextNumber } from "../sequence.ts";

export type StoredToolServer = ToolServer & { secrets: ToolSecrets };

export interface NewToolServer {
  name: string;
  connection: ToolConnection;
  secrets?: ToolSecrets;
}

function toServer(row: Tables["tool_servers"]): StoredToolServer {
  const secrets = fromJson(row.secrets);
  return {
    id: row.id,
    name: fromJson(row.name),
    connection: fromJson(row.connection),
    secrets,
    secret_names: Object.keys(secrets),
    tools: fromJson(row.tools),
    created_at: row.created_at,
  };
}

const toColumns = ({ name, connection, secrets = {} }: NewToolServer) => ({
  name: toJson(name),
  connection: toJson(connection),
  secrets: toJson(secrets),
});

async function get(db: Db, id: string): Promise<StoredToolServer> {
  const row = await db.selectFrom("tool_servers").selectAll().where("id", "=", id).executeTakeFirst();
  if (!row) throw notFound("tool server", id);
  return toServer(row);
}

export async function definitionsOf(db: Db, refs: ToolRef[]): Promise<Array<ToolRef & ToolDefinition>> {
  const definitions = new Map<string, ToolRef & ToolDefinition>();
  for (const { server_id, name } of refs) {
    const server = await get(db, server_id);
    const tool = server.tools.find((tool) => tool.name === name);
    if (!tool) {
      const known = server.tools.map((tool) => tool.name).join(", ");
      const wayOut = known ? `Its tools are: ${known}.` : "Test its connection first, which lists its tools.";
      throw invalid(`${server.name} has no tool ${JSON.stringify(name)}. ${wayOut}`);
    }
    definitions.set(`${server_id}/${name}`, { server_id, ...tool });
  }
  return [...definitions.values()];
}

/** Who would be handed a server's secrets. */
const recipientOf = (connection: ToolConnection): string =>
  connection.transport === "http" ? new URL(connection.url).origin : connection.command;

export const createToolServers = (clock: Clock) => ({
  get,

  list: async (db: Db): Promise<StoredToolServer[]> =>
    (await db.selectFrom("tool_servers").selectAll().orderBy("number").execute()).map(toServer),

  /** For cache keys: each tool's server, under a name that changes with the server's address or command. */
  async versionedIds(db: Db, tools: ToolRef[]): Promise<string[]> {
    if (tools.length === 0) return [];
    const servers = await db.selectFrom("tool_servers").select(["id", "revision"]).where("revision", ">", 0).execute();
    const names = new Map(servers.map(({ id, revision }) => [id, `${id}@${revision}`]));
    return tools.map(({ server_id }) => names.get(server_id) ?? server_id);
  },

  async create(tx: Tx, server: NewToolServer): Promise<StoredToolServer> {
    const row = {
      id: newId("tools"),
      number: await nextNumber(tx, "tool_servers"),
      ...toColumns(server),
      tools: toJson<ToolDefinition[]>([]),
      revision: 0,
      created_at: clock.now(),
    };
    await tx.insertInto("tool_servers").values(row).execute();
    return toServer(row);
  },

  async update(tx: Tx, id: string, changes: Partial<NewToolServer>): Promise<StoredToolServer> {
    const before = await get(tx, id);
    const after = { ...before, ...changes };
    if (
      !changes.secrets &&
      before.secret_names.length > 0 &&
      recipientOf(before.connection) !== recipientOf(after.connection)
    ) {
      throw invalid(
        `The secrets of ${before.name} were saved for another address or program. Enter them again, or remove them.`,
      );
    }
    const hasMoved = canonicalJson(before.connection) !== canonicalJson(after.connection);
    await tx
      .updateTable("tool_servers")
      .set((eb) => ({ ...toColumns(after), revision: eb("revision", "+", Number(hasMoved)) }))
      .where("id", "=", id)
      .execute();
    return get(tx, id);
  },

  async setTools(tx: Tx, id: string, tools: ToolDefinition[]): Promise<StoredToolServer> {
    await tx
      .updateTable("tool_servers")
      .set({ tools: toJson(tools) })
      .where("id", "=", id)
      .execute();
    return get(tx, id);
  },

  async remove(tx: Tx, id: string): Promise<void> {
    await get(tx, id);
    await tx.deleteFrom("tool_servers").where("id", "=", id).execute();
  },
});
