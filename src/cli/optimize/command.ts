import { type Command, InvalidArgumentError, Option } from "commander";
import { ReasoningEffort } from "../../core/models/parameters.ts";
import { DEFAULT_MAX_CALLS, DEFAULT_MAX_EXAMPLES, Goal, type Guard, MOST_CALLS } from "../../core/optimiser/request.ts";
import { withEvalFlags } from "../eval/command.ts";
import type { PromptFlags } from "../eval/flags.ts";
import { numberFlag, repeated } from "../flags.ts";
import type { OptimizeFlags } from "./flags.ts";

const count = (max: number) => numberFlag({ min: 1, max, whole: true });

function guardFlag(text: string, earlier: Guard[] = []): Guard[] {
  const [, score, margin = "0"] = /^([^=]+)(?:=(.*))?$/.exec(text) ?? [];
  if (!score) throw new InvalidArgumentError("Expected a score's name, such as brief or latency=200.");
  return [...earlier, { score, margin: numberFlag({ min: 0 })(margin) }];
}

export function addOptimizeCommand(program: Command): void {
  const prompts: PromptFlags = { system: [], prompt: [] };
  const command = program
    .command("optimize")
    .alias("optimise")
    .description("search for a better prompt, and confirm it on held-out rows; the same command again resumes it")
    .argument("[file]", "a data file, as for eval, or a suite (default: as for run)")
    .optionsGroup("What to search for:")
    .addOption(new Option("--goal <goal>", "what to improve (default: prompt)").choices(Goal.options))
    .option("--part <name>", "a text to change: system, template or one of an app's prompts; may repeat", repeated)
    .option(
      "--max-calls <n>",
      `most calls of the search; test comes on top (default: ${DEFAULT_MAX_CALLS})`,
      count(MOST_CALLS),
    )
    .option(
      "--max-examples <n>",
      `for the goal examples: the most to add (default: ${DEFAULT_MAX_EXAMPLES})`,
      count(100),
    )
    .option(
      "--margin <x>",
      "for cheaper_model and shorter_prompt: the largest loss that counts as equally good",
      numberFlag({ min: 1e-9 }),
    )
    .option("--rating <column>", "for rubric: the column with people's ratings of --output")
    .addOption(new Option("--rubric-file <path>", "the rubric, from a file").conflicts("rubric"))
    .option("--guard <score[=margin]>", "another score that must not get worse; may repeat", guardFlag)
    .option(
      "--search-seed <n>",
      "a seed for the order in which rows are used",
      numberFlag({ min: 0, max: 2 ** 31 - 1, whole: true }),
    )
    .option("--write", "write a confirmed winner to the file that its text came from")
    .optionsGroup("How candidates are written:")
    .option(
      "--reflection-model <provider/name>",
      "the model that writes them (default: the assistant's, or else --model)",
    )
    .option("--reflection-base-url <url>", "its address, if that is not --base-url")
    .option("--rule <text>", "a rule for it to follow; may repeat", repeated)
    .option("--keep <text>", "a passage that every candidate must keep word for word; may repeat", repeated)
    .option("--max-words <n>", "the most words in a candidate", count(1e6))
    .option("--reflection-max-tokens <n>", "its output limit (default: to suit the text)", count(1e6))
    .option("--reflection-temperature <x>", "its temperature (default: the provider's)", numberFlag({ min: 0, max: 2 }))
    .addOption(
      new Option("--reflection-reasoning-effort <level>", "how much it reasons (default: the provider's)").choices(
        ReasoningEffort.options,
      ),
    );
  withEvalFlags(command, prompts)
    .option("--dry-run", "show the estimated cost and the gain that test could confirm, and call nothing")
    .addOption(new Option("--from-library").hideHelp())
    .action(async (file: string | undefined, flags: OptimizeFlags) => {
      const { runOptimize } = await import("./run.ts");
      process.exitCode = await runOptimize(file, prompts, flags);
    });
}
