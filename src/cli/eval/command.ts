import { type Command, Option } from "commander";
import { FEWEST_REVIEWED, MOST_REVIEWED } from "../../core/reviews/sizes.ts";
import { withCallFlags } from "../call-flags.ts";
import { noteRepeats, numberFlag, repeated, withBudgetFlags, withReadFlags } from "../flags.ts";
import { withTargetFlags } from "../target-flags.ts";
import { withAgentFlags } from "./agent-flags.ts";
import type { EvalFlags, PromptFlags } from "./flags.ts";
import { withJudgeFlags } from "./judge-flags.ts";

const count = (max: number) => numberFlag({ min: 1, max, whole: true });

export function addEvalCommand(program: Command): void {
  const prompts: PromptFlags = { system: [], prompt: [] };
  const command = program
    .command("eval")
    .description("run an eval on every row of a file; the same command again resumes it")
    .argument("<file>", "a CSV, TSV, xlsx, Parquet, JSON or JSON Lines file");
  withEvalFlags(command, prompts)
    .option("--repeats <n>", "outputs for each row", count(100))
    .option("--by-label", "also report precision, recall and F1 for each label, and macro F1")
    .option("--sample <n>", "run only this many rows, the same ones each time in one data folder", count(100_000))
    .option(
      "--min-score <x>",
      "exit with 1 if any result's first score is under this",
      numberFlag({ min: -1e15, max: 1e15 }),
    )
    .addOption(new Option("--fail-on <verdict>", "exit with 1 if any verdict is this").choices(["worse"]))
    .option(
      "--review <n>",
      "ask people to rate this many random rows, to check the judge",
      numberFlag({ min: FEWEST_REVIEWED, max: MOST_REVIEWED, whole: true }),
    )
    .option("--dry-run", "show the first request and the estimated cost, and call nothing")
    .action(async (file: string, flags: EvalFlags) => {
      const { runEval } = await import("./run.ts");
      process.exitCode = await runEval(file, prompts, flags);
    });
}

/** The flags that say what to run on a data file and how to judge it. Those for prompts collect in `prompts`. */
export function withEvalFlags(command: Command, prompts: PromptFlags): Command {
  command
    .optionsGroup("What to run (the first model with the first prompt is the baseline):")
    .option("--model <provider/name>", "a model; may repeat", repeated)
    .option("--base-url <url>", "the address of the custom provider")
    .option("--prompt <text>", "the user message, with each {{column}} filled in; may repeat", (text) =>
      prompts.prompt.push({ text }),
    )
    .option("--prompt-file <path>", "a prompt from a file; may repeat", (path) => prompts.prompt.push({ path }))
    .option("--system <text>", "the system text; may repeat", (text) => prompts.system.push({ text }))
    .option("--system-file <path>", "a system text from a file; may repeat", (path) => prompts.system.push({ path }))
    .option("--input <column>", "a column of the input, where no prompt names it; may repeat", repeated)
    .option("--schema <path>", "a JSON Schema that the model is given, and that an output must fit")
    .option("--temperature <x>", "the sampling temperature (default: the provider's)", numberFlag({ min: 0, max: 2 }))
    .addOption(
      new Option("--output <column>", "judge the outputs that your application logged, and generate none; may repeat")
        .argParser(repeated)
        .conflicts([
          "target",
          "prompt",
          "promptFile",
          "system",
          "systemFile",
          "temperature",
          "maxTokens",
          "reasoningEffort",
          "seed",
          "stop",
          "extraBody",
          "header",
        ]),
    );
  withJudgeFlags(command);
  withCallFlags(command);
  withCallFlags(command, "judge");
  withReadFlags(command)
    .option("--concurrency <n>", "most model calls at once (default: as in Settings, at first 8)", count(256))
    .option("--fresh", "pay for new outputs instead of using stored ones")
    .option("--json", "print only JSON on standard output");
  withBudgetFlags(command);
  withTargetFlags(command);
  withAgentFlags(command);
  noteRepeats(command, ["expected", "group-column", "prefer", "judge-model", "temperature"]);
  return command.optionsGroup("Options:");
}
