// Runs inside the namespace that support/promptfoo.ts makes, and prints what promptfoo used.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Bench } from "../support/bench.ts";
import { againstModel, ticketsFile, type Workload } from "../support/evals.ts";
import { measured, newFolder, stopAll } from "../support/processes.ts";
import { TEMPLATE } from "../support/tickets.ts";

const SOME_TESTS_FAILED = 100;

const interfaces = readFileSync("/proc/self/net/dev", "utf8").match(/\S+(?=:)/g);
if (interfaces?.join() !== "lo") throw new Error(`promptfoo may see only loopback, and this has ${interfaces}.`);
process.on("SIGTERM", () => process.exit(143));

const { bench, path, workload }: { bench: Bench; path: string; workload: Workload } = JSON.parse(process.argv[2] ?? "");
const { items, model, concurrency } = workload;
const folder = newFolder(bench);

const run = await againstModel(bench, items, (apiBaseUrl) => {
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
  const quiet = ["--no-cache", "--no-table", "--no-progress-bar"];
  return measured(bench, [path, "eval", "--config", config, "--max-concurrency", String(concurrency), ...quiet], {
    executable: bench.promptfooNode,
    env: { PROMPTFOO_CONFIG_DIR: folder, PROMPTFOO_DISABLE_TELEMETRY: "1", PROMPTFOO_DISABLE_UPDATE: "1" },
    exitCodes: [SOME_TESTS_FAILED],
  });
});
await stopAll();
console.log(JSON.stringify({ ...run, stdout: run.stdout.slice(-2000) }));
