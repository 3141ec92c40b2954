import { type CallToolResult, Server, type Tool, type ToolAnnotations } from "@modelcontextprotocol/server";
import { version } from "../../package.json";
import type { Client, Schemas } from "../core/client.ts";
import { messageOf } from "../core/errors.ts";
import { humanize } from "../core/format.ts";

type Session = Schemas["AgentSession"];
type SessionTool = Session["tools"][number];

/** MCP has no hint for "spends money". A tool that is destructive and reaches outside is the one that clients ask about. */
const ANNOTATIONS: Record<SessionTool["access"], ToolAnnotations> = {
  read: { readOnlyHint: true, openWorldHint: false },
  write: { readOnlyHint: false, destructiveHint: false, openWorldHint: false },
  approval: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
};

const toMcp = ({ name, description, parameters, access }: SessionTool): Tool => ({
  name,
  title: humanize(name),
  description,
  inputSchema: { ...parameters, type: "object" },
  annotations: ANNOTATIONS[access],
});

/** Speaks MCP for one agent session. `connect` is asked at each call, since the workbench may have moved. */
export function createMcpServer(session: Session, connect: () => Promise<Client>): Server {
  // Not `McpServer`, which wants Zod schemas and checks arguments itself. Here the dispatcher does.
  const server = new Server(
    { name: "whetstone", version },
    { capabilities: { tools: {} }, instructions: session.instructions },
  );
  server.setRequestHandler("tools/list", () => ({ tools: session.tools.map(toMcp) }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq: { signal } }): Promise<CallToolResult> => {
    try {
      const call = { id: session.id, tool: params.name, input: params.arguments };
      const { output, note } = await (await connect()).call("call_agent_tool", call, { signal });
      return { content: [JSON.stringify(output), ...(note ? [note] : [])].map((text) => ({ type: "text", text })) };
    } catch (error) {
      // As a result and not a protocol error, so that the model reads it and can correct itself.
      return { isError: true, content: [{ type: "text", text: messageOf(error) }] };
    }
  });
  return server;
}
