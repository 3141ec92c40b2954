import { Argument, Command } from "commander";
import { messageOf } from "../src/core/errors.ts";
import { appCost } from "./measures/app-cost.ts";
import { evalCost } from "./measures/eval-cost.ts";
import { evalScale } from "./measures/eval-scale.ts";
import { grid } from "./measures/grid.ts";
import { importScale } from "./measures/import-scale.ts";
import { reads } from "./measures/reads.ts";
import { rounds } from "./measures/rounds.ts";
import { scriptSize } from "./measures/script-size.ts";
import { slowModel } from "./measures/slow-model.ts";
import { startUp } from "./measures/start-up.ts";
import { streams } from "./measures/streams.ts";
import { traces } from "./measures/traces.ts";
import { transcript } from "./measures/transcript.ts";
import { workers } from "./measures/workers.ts";
import { type BenchOptions, type Measure, openBench } from "./support/bench.ts";
import { type Figure, HEADER, machine, rowOf } from "./support/figures.ts";
import { stopAll } from "./support/processes.ts";

const MEASURES: Record<string, Measure> = {
  "start-up": startUp,
  "eval-cost": evalCost,
  "app-cost": appCost,
  "slow-model": slowModel,
  "eval-scale": evalScale,
  "import-scale": importScale,
  reads,
  streams,
  rounds,
  grid,
  transcript,
  "script-size": scriptSize,
  workers,
  traces,
};

const command = new Command("npm run bench --")
  .description("Measures the built command, and prints a Markdown table. Exits with 1 if a target is missed.")
  .addArgument(new Argument("[names...]", "the measures to run (default: all)").choices(Object.keys(MEASURES)))
  .option("--promptfoo <path>", "also measure this promptfoo executable, cut off from the network (Linux only)")
  .option("--promptfoo-node <path>", "the Node.js that runs promptfoo, which needs 22 or later", process.execPath)
  .option(
    "--inspect <path>",
    "also measure Inspect AI in the same way, with this Python, which has inspect-ai and openai",
  )
  .option("--spans <count>", "how many spans the measure of traces sends (default: a million)", Number)
  .option("--profile <dir>", "write a CPU profile of each Whetstone process there, which spoils the figures")
  .parse();

const bench = await openBench(command.opts<BenchOptions>());
const figures: Figure[] = [];
console.log(`${machine()}\n\n${HEADER}`);
for (const [name, measure] of Object.entries(MEASURES)) {
  if (command.args.length > 0 && !command.args.includes(name)) continue;
  try {
    for await (const figure of measure(bench)) {
      figures.push(figure);
      console.log(rowOf(figure));
    }
  } catch (error) {
    console.error(`${name} failed: ${messageOf(error)}`);
    process.exitCode = 2;
  } finally {
    await stopAll();
  }
}
if (figures.some(({ met }) => !met)) process.exitCode ??= 1;
