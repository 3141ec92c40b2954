import { Command, Option } from "commander";
import { openBench } from "../support/bench.ts";
import { GEPA_SETTINGS } from "./gepa.ts";
import { compareOnFile, type FileOptions } from "./on-file.ts";
import { compareOnDesk, countFalseGains, type SimulatedOptions } from "./simulated.ts";

const bench = () => openBench({ promptfooNode: process.execPath });
const program = new Command("npm run bench:optimiser --").description("Measures the optimiser beside GEPA.");

const withGepa = (command: Command, settings: string[]): Command =>
  command
    .option("--python <path>", "a Python that has the gepa package; without it only Whetstone runs")
    .addOption(
      new Option("--gepa <settings...>", "GEPA's settings to run")
        .choices(Object.keys(GEPA_SETTINGS))
        .default(settings),
    );

withGepa(program.command("simulated"), Object.keys(GEPA_SETTINGS))
  .description("compare true gains on a simulated help desk")
  .option("--seeds <n>", "how many desks", Number, 10)
  .option(
    "--calls <list>",
    "the budgets, with commas between them",
    (text) => text.split(",").map(Number),
    [1000, 2000],
  )
  .option("--topics <n>", "how many topics its tickets have", Number)
  .option("--skill <x>", "how often its reflection model finds the right rule", Number)
  .action(async (options: SimulatedOptions) => compareOnDesk(await bench(), options));

program
  .command("false-gains")
  .description("count confirmed gains where no prompt is better; exits with 1 if they are over 5%")
  .option("--runs <n>", "how many optimisations", Number, 200)
  .option("--from <seed>", "the first one's seed", Number, 1)
  .option("--calls <n>", "each one's search", Number, 200)
  .action(async (options) => {
    if (!(await countFalseGains(await bench(), options))) process.exitCode = 1;
  });

withGepa(program.command("file"), ["defaults"])
  .description("compare on your own CSV and model, with the same split, check and calls")
  .argument("<csv>")
  .requiredOption("--url <url>", "an OpenAI-compatible server that needs no key, such as http://localhost:8080/v1")
  .requiredOption("--model <name>", "the model that answers")
  .requiredOption("--system-file <path>", "the prompt to start from")
  .requiredOption("--out <dir>", "where the winners and Whetstone's data go; the same again resumes Whetstone's part")
  .option("--input <column>", "the column that is the user message", "text")
  .option("--expected <column>", "the column with the right answer", "label")
  .option("--judge <name>", "a check, as for whetstone eval", "exact")
  .option("--ignore-case", "treat upper and lower case alike")
  .option("--extract <regex>", "judge the first group of the output's last match")
  .option("--max-tokens <n>", "the limit of an answer", Number, 256)
  .option("--reflection-url <url>", "by default --url")
  .option("--reflection-model <name>", "by default --model")
  .option("--reflection-max-tokens <n>", "the limit of a rewrite", Number, 2000)
  .option("--calls <n>", "for each optimiser, to both models together", Number, 1000)
  .option("--seed <n>", "of the split and the searches", Number, 0)
  .action(async (path: string, options: FileOptions) => compareOnFile(await bench(), path, options));

await program.parseAsync();
