// @module-tag slow
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DATABASE_FILE } from "../../src/platform/open.ts";
import { startApp } from "../support/app.ts";
import { tempDir } from "../support/files.ts";
import { runCli, startServer } from "../support/process.ts";
import { allTraces, exchange, exchanges, exportOf, send } from "./support.ts";

test("a backup holds the traces, and a restored workspace takes more with the same key", async () => {
  const app = await startApp();
  const authorization = `Bearer ${(await app.call("create_trace_key")).key}`;
  await send(app, exchanges(3), { authorization });
  const dataDir = tempDir();
  expect((await runCli(["backup", join(dataDir, DATABASE_FILE), "--data", app.dataDir])).code).toBe(0);
  const restored = await startApp({ dataDir });
  expect(await allTraces(restored)).toEqual(await allTraces(app));
  expect(await send(restored, [exchange(3)], { authorization })).toEqual({});
});

test("the commands make a key, import traces and turn them into items, and kill -9 loses no acknowledged span", async () => {
  const server = await startServer();
  const run = (...args: string[]) => runCli([...args, "--data", server.dataDir]);
  const { stdout } = await run("traces", "key", "--name", "Bot");
  expect(stdout).toContain(`ENDPOINT="${server.url()}/v1/traces"`);
  const authorization = decodeURIComponent(stdout.match(/Authorization=(.*)"/)[1]);
  await send(server, [exchange(50, {}, { name: "greet" })], { authorization });
  await server.killAndRestart();
  expect(await allTraces(server)).toHaveLength(1);

  const file = join(tempDir(), "otlp.json");
  writeFileSync(file, JSON.stringify(exportOf(exchanges(10))));
  expect((await run("traces", "import", file)).stdout).toContain("has 10 traces. Stored 10 new spans.");
  const added = await run("traces", "add", "--task", "Support", "--name", "greet", "--since", "2026-01-01", "--json");
  expect(JSON.parse(added.stdout).counts.total).toBe(1);
  expect((await run("import", file, "--task", "Support")).stdout).toMatch(/Added 10 items.*an OTLP export/s);

  const scored = await run(
    "eval",
    file,
    "--output",
    "output",
    "--judge",
    "regex",
    "--judge-option",
    "pattern=[0-4]$",
    "--json",
  );
  expect(JSON.parse(scored.stdout || "{}").results, scored.stderr).toMatchObject([{ mean: 0.5 }]);
  const prompt = ["--model", "practice/simulated-classifier", "--prompt", "Reply to: {{input}}"];
  const planned = await run("eval", file, ...prompt, "--rubric", "Is polite", "--dry-run");
  expect(planned.stdout, planned.stderr).toContain("Reply to: Question");
});
