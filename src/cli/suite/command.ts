import { type Command, Option } from "commander";
import { numberFlag, withBudgetFlags } from "../flags.ts";
import type { InitFlags, PullFlags, RunFlags } from "./flags.ts";

export function addSuiteCommands(program: Command): void {
  program
    .command("init")
    .description("write a suite that runs as it is, to point at your own app")
    .argument("[folder]", "where to write it (default: this folder)")
    .addOption(
      new Option("--language <name>", "the language of the starter app (default: by the project's files)").choices([
        "typescript",
        "python",
      ]),
    )
    .option("--github", "also write a GitHub Actions workflow")
    .action(async (folder: string | undefined, flags: InitFlags) =>
      (await import("./init.ts")).runInit(folder ?? ".", flags),
    );

  const run = program
    .command("run")
    .description("run suites, and exit with 1 if a gate fails")
    .argument(
      "[files...]",
      "suites, or a promptfoo config (default: whetstone.yaml, or else every *.eval.yaml and *.eval.ts)",
    )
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
    .addOption(new Option("--from-library").hideHelp())
    .action(async (files: string[], flags: RunFlags) => {
      const run = flags.watch ? (await import("./watch.ts")).watchSuites : (await import("./run.ts")).runCommand;
      process.exitCode = await run(files, flags);
    });
  withBudgetFlags(run, "the whole run");

  program
    .command("pull")
    .description("write a run config's prompts back to a suite's files")
    .argument("[file]", "the suite (default: as for run)")
    .option("--run-config <name>", "the winner, by name or id (default: the default of the suite's task)")
    .addOption(new Option("--label <label>", "the run config that has this label").conflicts("runConfig"))
    .option("--target <name>", "the target to write to (default: the one that the winner comes from)")
    .option("--dry-run", "show the changes, and write nothing")
    .option("--force", "also overwrite a prompt that has been edited since the last run")
    .action(async (file: string | undefined, flags: PullFlags) => (await import("./pull.ts")).runPull(file, flags));
}
