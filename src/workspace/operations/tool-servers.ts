import { z } from "zod";
import { Id } from "../../core/ids.ts";
import { pageFrom, pageOf, paging } from "../../core/paging.ts";
import { Deleted, Name } from "../../core/schemas.ts";
import { ToolConnection, ToolSecrets, ToolServer } from "../../core/workspace/tools.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Workspace } from "../index.ts";

const serverId = Id.describe("The tool server's id.");
const name = Name.describe("The tool server's name.");
const connection = ToolConnection.describe("How it is reached.");
const secrets = ToolSecrets.optional().describe("Its environment variables (stdio) or headers (http). Never returned.");

export const toolServerOperations = ({ toolServers }: Workspace): Operations => ({
  list_tool_servers: defineOperation({
    route: "GET /api/tool_servers",
    summary: "List the MCP servers whose tools run configs can use.",
    role: "member",
    agent: "deny",
    effect: "read",
    input: z.object(paging),
    output: pageOf(ToolServer),
    run: async (page, { db }) => pageFrom(await toolServers.list(db), page),
  }),

  create_tool_server: defineOperation({
    route: "POST /api/tool_servers",
    summary: "Add an MCP server. Nothing is started or contacted until it is tested.",
    role: "owner",
    agent: "deny",
    effect: "write",
    status: 201,
    input: z.object({ name, connection, secrets }),
    output: ToolServer,
    run: (server, { tx }) => toolServers.create(tx, server),
  }),

  update_tool_server: defineOperation({
    route: "PATCH /api/tool_servers/{id}",
    summary: "Change an MCP server. Secrets that are given replace all of the saved ones, so `{}` removes them.",
    role: "owner",
    agent: "deny",
    effect: "write",
    input: z.object({ id: serverId, name: name.optional(), connection: connection.optional(), secrets }),
    output: ToolServer,
    run: ({ id, ...changes }, { tx }) => toolServers.update(tx, id, changes),
  }),

  test_tool_server: defineOperation({
    route: "POST /api/tool_servers/{id}/test",
    summary: "Connect to an MCP server, and keep its list of tools for run configs to choose from.",
    role: "owner",
    agent: "deny",
    effect: "external",
    input: z.object({ id: serverId }),
    output: ToolServer,
    async run({ id }, { db, signal, commit }) {
      const session = await toolServers.connect(await toolServers.get(db, id), signal);
      const tools = await session.listTools().finally(session.close);
      return commit((tx) => toolServers.setTools(tx, id, tools));
    },
  }),

  delete_tool_server: defineOperation({
    route: "DELETE /api/tool_servers/{id}",
    summary: "Delete an MCP server. Run configs with its tools keep their results, but can't call them again.",
    role: "owner",
    agent: "deny",
    effect: "write",
    input: z.object({ id: serverId }),
    output: Deleted,
    async run({ id }, { tx }) {
      await toolServers.remove(tx, id);
      return { id };
    },
  }),
});
