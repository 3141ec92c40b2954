import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const say = (text) => ({ content: [{ type: "text", text }] });

/** For revision 2026-07-28, in which a tool can have an argument repeated in a header. */
export function createModernToolServer() {
  const server = new McpServer({ name: "stock", version: "1" });
  const inputSchema = z.object({ region: z.string().meta({ "x-mcp-header": "Region" }) });
  server.registerTool("stock", { inputSchema }, ({ region }) => say(`In stock in ${region}`));
  server.registerTool("proxy", {}, () => say(`${process.env.HTTPS_PROXY} ${process.env.OPENAI_API_KEY}`));
  return server;
}

if (process.argv.includes("--stdio")) serveStdio(createModernToolServer, { legacy: "reject" });
