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
  const [{ serveStdio }, { createMcpServer }, { shareWorkbench }] = await Promise.all([
    import("@modelcontextprotocol/server/stdio"),
    import("../mcp/server.ts"),
    import("./shared-workbench.ts"),
  ]);
  const workbench = shareWorkbench(dataDirOf(flags));
  try {
    const session = await (await workbench.connect()).call("open_agent_session", { budget: budgetOf(flags) });
    note(`Whetstone is speaking MCP on standard input and output, with a budget of ${formatCeiling(session.budget)}.`);
    // The client's first message chooses the revision: 2026-07-28, or one that begins with `initialize`.
    const server = serveStdio(() => createMcpServer(session, workbench.connect));
    let forget = (): void => {};
    await new Promise<void>((resolve) => {
      forget = onStop(resolve);
      process.stdin.on("close", resolve);
      process.stdin.on("end", resolve);
      process.stdout.on("error", () => resolve());
    });
    await server.close().finally(forget);
  } finally {
    await workbench.close();
  }
}
