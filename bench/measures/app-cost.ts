import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Bench, Measure } from "../support/bench.ts";
import { flatOut, runEval, runEvalWith } from "../support/evals.ts";
import { atMost } from "../support/figures.ts";
import { newFolder } from "../support/processes.ts";
import { expectCount, medianOf, repeat } from "../support/samples.ts";
import { CATEGORIES } from "../support/tickets.ts";

const WORKLOAD = flatOut(10_000);

/** Each answers as the loopback model does, and at its exit adds a line with the CPU that its process used. */
const FUNCTIONS = {
  "bot.ts": `import { appendFileSync } from "node:fs";
process.on("exit", () => appendFileSync("cpu", (process.cpuUsage().user + process.cpuUsage().system) / 1e6 + "\\n"));
export default (text: string): string => {
  const number = Number(text.match(/\\d+/)?.[0]);
  return number % 10 === 9 ? "unsure" : ${JSON.stringify(CATEGORIES)}[number % ${CATEGORIES.length}];
};`,
  "bot.py": `import atexit, re, time
@atexit.register
def report():
    with open("cpu", "a") as file: print(time.process_time(), file=file)
def main(text):
    number = int(re.search(r"\\d+", text)[0])
    return "unsure" if number % 10 == 9 else ${JSON.stringify(CATEGORIES)}[number % ${CATEGORIES.length}]`,
};

/** The CPU of the command and of the function's process together. */
async function runFunction(bench: Bench, file: keyof typeof FUNCTIONS): Promise<number> {
  const cwd = newFolder(bench);
  writeFileSync(join(cwd, file), FUNCTIONS[file]);
  const { cpuSeconds } = await runEvalWith(bench, WORKLOAD, ["--target", file, "--input", "text"], cwd);
  const processes = readFileSync(join(cwd, "cpu"), "utf8").trim().split("\n");
  expectCount("processes", processes.length, 1);
  return cpuSeconds + Number(processes[0]);
}

export const appCost: Measure = async function* (bench) {
  const runs = await repeat(3, async () => ({
    model: (await runEval(bench, WORKLOAD)).cpuSeconds,
    TypeScript: await runFunction(bench, "bot.ts"),
    Python: await runFunction(bench, "bot.py"),
  }));
  const baseline = { name: "the loopback model", value: medianOf(runs, "model"), unit: "s" } as const;
  for (const language of ["TypeScript", "Python"] as const) {
    yield atMost(`\`eval\`, 10,000 items through a ${language} function: CPU`, medianOf(runs, language), 1, baseline);
  }
};
