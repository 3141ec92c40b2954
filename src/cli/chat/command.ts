import { type Command, Option } from "commander";
import { withCallFlags } from "../call-flags.ts";
import { repeated, withBudgetFlags, withModelFlags } from "../flags.ts";
import type { ChatFlags } from "./run.ts";

export function addChatCommand(program: Command): void {
  const command = program
    .command("chat")
    .description("talk to the assistant in this terminal")
    .argument("[text...]", "the first message")
    .option("--auto", "work without asking, within the budget; with a message, exit when the work is done")
    .option("--json", "with --auto: print the answer and the stored verdict as JSON, and all else on standard error")
    .option("--attach <file>", "a file for the first message; may repeat", repeated)
    .option("--project <name>", "the project to work in, by name or id (default: the first)")
    .addOption(new Option("--conversation <id>", "carry on an earlier conversation").conflicts("project"));
  withCallFlags(withModelFlags(withBudgetFlags(command, "auto mode and sub-agents"))).action(
    async (words: string[], flags: ChatFlags) => {
      process.exitCode = await (await import("./run.ts")).runChat(words.join(" "), flags);
    },
  );
}
