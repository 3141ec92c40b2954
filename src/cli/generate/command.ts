import type { Command } from "commander";
import { FEWEST_ITEMS, MOST_ITEMS } from "../../core/synthesis/item-plans.ts";
import { numberFlag, withBudgetFlags } from "../flags.ts";
import type { GenerateFlags } from "./run.ts";
import type { WrongLabelFlags } from "./wrong-labels.ts";

export function addDatasetCommands(program: Command): void {
  const generating = program
    .command("generate")
    .description("have a model plan a dataset and write ten samples, or with --count, write the items")
    .argument("[description]", "what comes in, and what a right answer is; starts a new plan")
    .requiredOption("--task <name>", "the task's name or id; a new name makes a task")
    .option("--examples <file>", "a text file with real inputs or answers, in any form")
    .option("--model <provider/name>", "the model that writes (default: the plan's, or the assistant's)")
    .option("--base-url <url>", "the address of the custom provider")
    .option("--outline <file>", "a YAML file of the dimensions to edit: written if it is missing, and otherwise read")
    .option(
      "--count <n>",
      "write this many items, the samples included",
      numberFlag({ min: FEWEST_ITEMS, max: MOST_ITEMS, whole: true }),
    )
    .option("--dry-run", "only estimate the next step")
    .option("--json", "print the plan as JSON")
    .action(async (description: string | undefined, flags: GenerateFlags) => {
      process.exitCode = await (await import("./run.ts")).runGenerate(description, flags);
    });
  withBudgetFlags(generating, "each job");

  program
    .command("wrong-labels")
    .description("list the train and val items on which every run config gives one answer, and the label another")
    .option("--task <name>", "the task's name or id (default: any)")
    .option("--eval <name>", "the eval's name or id (default: the only one)")
    .option("--json", "print them as JSON")
    .action(async (flags: WrongLabelFlags) => (await import("./wrong-labels.ts")).listWrongLabels(flags));
}
