import type { Command } from "commander";
import {
  type BudgetFlags,
  type DataFlags,
  type ModelFlags,
  repeated,
  withBudgetFlags,
  withModelFlags,
} from "../flags.ts";

export interface ChatFlags extends DataFlags, BudgetFlags, ModelFlags {
  auto?: boolean;
  attach?: string[];
  conversation?: string;
}

export function addChatCommand(program: Command): void {
  const command = program
    .command("chat")
    .description("talk to the assistant in this terminal")
    .argument("[text...]", "the first message")
    .option("--auto", "work without asking, within the budget; with a message, exit when the work is done")
    .option("--attach <file>", "a file for the first message; may repeat", repeated)
    .option("--conversation <id>", "carry on an earlier conversation");
  withModelFlags(withBudgetFlags(command, "auto mode and sub-agents")).action(
    async (words: string[], flags: ChatFlags) => {
      process.exitCode = await (await import("./run.ts")).runChat(words.join(" "), flags);
    },
  );
}
