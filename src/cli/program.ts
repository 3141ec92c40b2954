import { Command, CommanderError } from "commander";
import { version } from "../../package.json";
import { ApiError } from "../core/client.ts";
import { codeOf, StorageError, UserError } from "../core/errors.ts";
import { fieldLabel } from "../core/field-labels.ts";
import { describeProblems } from "../core/validation.ts";
import { addChatCommand } from "./chat/command.ts";
import { addDeploymentCommands } from "./deployment.ts";
import { addDoctorCommand } from "./doctor.ts";
import { addEvalCommand } from "./eval/command.ts";
import { EXIT } from "./exit.ts";
import { folderFlag } from "./flags.ts";
import { addDatasetCommands } from "./generate/command.ts";
import { addMcpCommand } from "./mcp.ts";
import { addOptimizeCommand } from "./optimize/command.ts";
import { addPeopleCommand } from "./people/command.ts";
import { addServeCommands } from "./serve.ts";
import { addSuiteCommands } from "./suite/command.ts";
import { plain } from "./terminal.ts";
import { addTraceCommands } from "./traces/command.ts";
import { addTransferCommands } from "./transfer/command.ts";

export function createProgram(): Command {
  const program = new Command("whetstone")
    .description("A local-first workbench for evaluating and improving LLM features.")
    .version(version)
    .showHelpAfterError('Run "whetstone --help" for usage.')
    .exitOverride();
  addServeCommands(program);
  addEvalCommand(program);
  addSuiteCommands(program);
  addOptimizeCommand(program);
  addChatCommand(program);
  addDoctorCommand(program);
  addMcpCommand(program);
  addTransferCommands(program);
  addPeopleCommand(program);
  addTraceCommands(program);
  addDatasetCommands(program);
  addDeploymentCommands(program);
  for (const command of program.commands) {
    command
      .option("--data <dir>", "the data folder (default: WHETSTONE_DATA, or your user data folder)", folderFlag)
      .showHelpAfterError(`Run "whetstone ${command.name()} --help" for usage.`);
  }
  return program;
}

export async function run(argv: string[]): Promise<void> {
  try {
    await createProgram().parseAsync(withDefaultCommand(argv.slice(2)), { from: "user" });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? EXIT.complete : EXIT.badInput;
    } else if (error instanceof UserError || error instanceof StorageError || error instanceof ApiError) {
      const fields = error instanceof ApiError ? error.fields : undefined;
      console.error(`error: ${plain(fields ? describeProblems(fields, fieldLabel) : error.message)}`);
      process.exitCode = error.status < 500 ? EXIT.badInput : EXIT.incomplete;
    } else {
      console.error(codeOf(error) === "ENOSPC" ? "error: The disk is full. Free some space and try again." : error);
      process.exitCode = EXIT.incomplete;
    }
  }
}

/** Commander's own default command would take a mistyped command's name for an argument of `serve`. */
function withDefaultCommand(args: string[]): string[] {
  const [first = "--"] = args;
  // Every command takes --data, so people also put it before the command's name.
  const dataWords = first === "--data" ? 2 : first.startsWith("--data=") ? 1 : 0;
  const name = args[dataWords];
  if (dataWords > 0 && name && !name.startsWith("-")) return [name, ...args.toSpliced(dataWords, 1)];
  return first.startsWith("--") && first !== "--help" && first !== "--version" ? ["serve", ...args] : args;
}
