// Runs inside the namespace that support/peers.ts makes, and prints the CPU seconds that the peer used.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Bench } from "../support/bench.ts";
import { againstModel, ticketsFile, type Workload } from "../support/evals.ts";
import type { Peer } from "../support/peers.ts";
import { measured, newFolder, start, stopAll } from "../support/processes.ts";
import { expectCount } from "../support/samples.ts";
import { rightAnswers, TEMPLATE } from "../support/tickets.ts";

const SOME_TESTS_FAILED = 100;

const interfaces = readFileSync("/proc/self/net/dev", "utf8").match(/\S+(?=:)/g);
if (interfaces?.join() !== "lo") throw new Error(`A peer may see only loopback, and this has ${interfaces}.`);
process.on("SIGTERM", () => process.exit(143));

const { bench, peer, workload }: { bench: Bench; peer: Peer; workload: Workload } = JSON.parse(process.argv[2] ?? "");
const { items, model, concurrency } = workload;
const folder = newFolder(bench);

async function promptfoo(apiBaseUrl: string): Promise<number> {
  const config = join(folder, "config.json");
  writeFileSync(
    config,
    JSON.stringify({
      prompts: [TEMPLATE],
      providers: [{ id: `openai:chat:${model}`, config: { apiBaseUrl, apiKey: "none" } }],
      tests: `file://${ticketsFile(bench, items)}`,
      defaultTest: { assert: [{ type: "equals", value: "{{category}}" }] },
    }),
  );
  const command = [resolve(bench.promptfoo ?? ""), "eval", "--config", config];
  const flags = ["--max-concurrency", String(concurrency), "--no-cache", "--no-table", "--no-progress-bar"];
  const run = await measured(bench, [...command, ...flags], {
    executable: bench.promptfooNode,
    env: { PROMPTFOO_CONFIG_DIR: folder, PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1" },
    exitCodes: [SOME_TESTS_FAILED],
  });
  return run.cpuSeconds;
}

async function inspect(url: string): Promise<number> {
  const args = [ticketsFile(bench, items), TEMPLATE, url, model, String(concurrency), folder];
  const python = start(bench, ["bench/programs/inspect_eval.py", ...args], { executable: bench.inspect });
  const { accuracy, cpu_seconds } = JSON.parse(await python.ended());
  expectCount("right answers", Math.round(accuracy * items), rightAnswers(items));
  return cpu_seconds;
}

const cpuSeconds = await againstModel(bench, items, peer === "promptfoo" ? promptfoo : inspect);
await stopAll();
console.log(cpuSeconds);
