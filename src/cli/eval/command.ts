import { type Command, Option } from "commander";
import {
  type BudgetFlags,
  type DataFlags,
  noteRepeats,
  numberFlag,
  type ReadFlags,
  repeated,
  withBudgetFlags,
  withReadFlags,
} from "../flags.ts";

const JUDGES = [
  "exact",
  "contains",
  "starts_with",
  "numeric",
  "regex",
  "valid_json",
  "contains_json",
  "fields_equal",
  "item_checks",
] as const;

export type PromptFlag = { text: string } | { path: string };

/** Each list holds texts and files together, since their order decides the baseline. */
export type PromptFlags = Record<"system" | "prompt", PromptFlag[]>;

export interface EvalFlags extends DataFlags, BudgetFlags, ReadFlags {
  model?: string[];
  baseUrl?: string;
  schema?: string;
  temperature?: number;
  maxTokens?: number;
  input?: string[];
  expected?: string;
  output?: string;
  judge?: (typeof JUDGES)[number];
  extract?: string;
  ignoreCase?: boolean;
  tolerance?: number;
  rubric?: string;
  judgeModel?: string;
  concurrency?: number;
  repeats?: number;
  sample?: number;
  fresh?: boolean;
  minScore?: number;
  failOn?: "worse";
  dryRun?: boolean;
  json?: boolean;
}

const count = (max: number) => numberFlag({ min: 1, max, whole: true });

export function addEvalCommand(program: Command): void {
  const prompts: PromptFlags = { system: [], prompt: [] };
  const command = program
    .command("eval")
    .description("run an eval on every row of a file; the same command again resumes it")
    .argument("<file>", "a CSV, TSV, xlsx, JSON or JSON Lines file")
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
    .option("--temperature <x>", "by default the provider's", numberFlag({ min: 0, max: 2 }))
    .option("--max-tokens <n>", "the output limit (default: 4096)", count(1e6))
    .addOption(
      new Option("--output <column>", "judge the outputs that your application logged, and generate none").conflicts([
        "prompt",
        "promptFile",
        "system",
        "systemFile",
        "temperature",
        "maxTokens",
      ]),
    )
    .optionsGroup("How to judge:")
    .option("--expected <column>", "the column with the right answer")
    .addOption(new Option("--judge <name>", "the check (default: exact, or the schema alone)").choices(JUDGES))
    .option("--extract <regex>", "judge the first group of the output's last match")
    .option("--ignore-case", "treat upper and lower case alike")
    .option("--tolerance <x>", "the largest difference that numeric passes", numberFlag({ min: 0 }))
    .addOption(
      new Option("--rubric <text>", "a pass/fail LLM judge instead").conflicts([
        "judge",
        "extract",
        "ignoreCase",
        "tolerance",
      ]),
    )
    .option("--judge-model <provider/name>", "the judging model (default: the first model)");
  withReadFlags(command)
    .option("--concurrency <n>", "most model calls at once (default: as in Settings, at first 8)", count(256))
    .option("--repeats <n>", "outputs for each row", count(100))
    .option("--sample <n>", "run only this many rows, the same ones each time", count(100_000))
    .option("--fresh", "pay for new outputs instead of using stored ones")
    .option("--min-score <x>", "exit with 1 if any result is under this", numberFlag({ min: 0, max: 1 }))
    .addOption(new Option("--fail-on <verdict>", "exit with 1 if any verdict is this").choices(["worse"]))
    .option("--dry-run", "show the first request and the estimated cost, and call nothing")
    .option("--json", "print only JSON on standard output")
    .action(async (file: string, flags: EvalFlags) => {
      const { runEval } = await import("./run.ts");
      process.exitCode = await runEval(file, prompts, flags);
    });
  withBudgetFlags(command);
  noteRepeats(command, ["expected", "output", "judge", "rubric", "judge-model", "temperature"]);
}
