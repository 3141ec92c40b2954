import { type Command, Option } from "commander";
import { numberFlag, withBudgetFlags } from "../flags.ts";
import type { RunFlags } from "./flags.ts";

export function addSuiteCommands(program: Command): void {
  const run = program
    .command("run")
    .description("run suites, and exit with 1 if a gate fails")
    .argument("[files...]", "default: whetstone.yaml, or else every *.eval.yaml and *.eval.ts")
    .optionsGroup("For CI:")
    .option("--baseline <file>", "compare each row with its scores in this file")
    .option("--save-baseline <file>", "write each row's scores to this file")
    .option("--junit <file>", "write the rows and the gates as JUnit XML")
    .option("--summary <file>", "write a summary in Markdown, for a pull request")
    .optionsGroup("Options:")
    .addOption(new Option("--watch", "run again whenever a file changes").conflicts(["json", "saveBaseline"]))
    .option("--concurrency <n>", "most calls at once", numberFlag({ min: 1, max: 256, whole: true }))
    .option("--fresh", "pay for new outputs instead of using stored ones")
    .addOption(
      new Option("--dry-run", "show the first request and the estimated cost, and call nothing").conflicts([
        "saveBaseline",
        "junit",
        "summary",
      ]),
    )
    .option("--json", "print only JSON on standard output")
    .action(async (files: string[], flags: RunFlags) => {
      process.exitCode = await (await import("./run.ts")).runCommand(files, flags);
    });
  withBudgetFlags(run, "all of its suites together");
}
