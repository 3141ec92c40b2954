import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const say = (text) => ({ content: [{ type: "text", text }] });

export function createToolServer() {
  const server = new McpServer({ name: "orders", version: "1" });
  const inputSchema = { id: z.number() };
  server.registerTool("orders.find", { description: "Finds an order.", inputSchema }, ({ id }) =>
    say(`Order ${id} has shipped`),
  );
  server.registerTool("shop", {}, () => say(`${process.env.SHOP}, process ${process.pid}`));
  server.registerTool("dump", {}, () => say("x".repeat(100_000)));
  return server;
}

if (process.argv.includes("--stdio")) await createToolServer().connect(new StdioServerTransport());
