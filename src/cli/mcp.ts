import type { Command } from "commander";
import { formatCeiling } from "../core/models/format-spend.ts";
import { dataDirOf } from "./data-folder.ts";
import { type BudgetFlags, budgetOf, type DataFlags, withBudgetFlags } from "./flags.ts";
import { onStop } from "./signals.ts";
import { note } from "./terminal.ts";

export function addMcpCommand(program: Command): void {
  const command = program.command("mcp").description("give an outside agent the assistant's tools, by MCP over stdio");
  withBudgetFlags(command, "the agent").action(serveMcp);
}

async function serveMcp(flags: DataFlags & BudgetFlags): Promise<void> {
  const [{ StdioServerTransport }, { createMcpServer }, { shareWorkbench }] = await Promise.all([
    import("@modelcontextprotocol/sdk/server/stdio.js"),
    import("../mcp/server.ts"),
    import("./shared-workbench.ts"),
  ]);
  const workbench = shareWorkbench(dataDirOf(flags));
  try {
    const session = await (await workbench.connect()).call("open_agent_session", { budget: budgetOf(flags) });
    note(`Whetstone is speaking MCP on standard input and output, with a budget of ${formatCeiling(session.budget)}.`);
    const server = createMcpServer(session, workbench.connect);
    const closed = new Promise<void>((resolve) => {
      server.onclose = resolve;
    });
    const close = (): void => void server.close();
    const forget = onStop(close);
    process.stdin.on("end", close);
    process.stdout.on("error", close);
    await server.connect(new StdioServerTransport());
    await closed.finally(forget);
  } finally {
    await workbench.close();
  }
}
