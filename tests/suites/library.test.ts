// @module-tag slow
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test, vi } from "vitest";
import { connect, defineSuite, evaluate, getPrompt, SuiteError } from "../../dist/node/index.js";
import { python } from "../apps/support.ts";
import { tempDir } from "../support/files.ts";
import { startServer } from "../support/process.ts";

const run = promisify(execFile);
const rowsOf = (...words: string[]) => words.map((input) => ({ input, expected: input.toUpperCase() }));

test("evaluate calls this process's closures and mocks, and calls at once keep their own rows", {
  tags: "smoke",
}, async () => {
  const options = { data: tempDir(), cwd: tempDir() };
  const shout = vi.fn(async (word: string) => ({ output: word === "two" ? "?" : word.toUpperCase(), context: [word] }));
  const grounded = ({ input, context }) => context[0] === input;
  const suite = defineSuite({
    data: rowsOf("one", "two"),
    targets: [{ app: shout, prompts: { tone: "Loud." } }],
    judges: [{ name: "correct", type: "exact" }, { scorer: grounded }],
    gates: [{ min: 1 }],
  });
  const [failing, passing] = await Promise.all([
    evaluate(suite, options),
    evaluate({ ...suite, data: rowsOf("th\u2028ree") }, options),
  ]);
  expect(failing).toMatchObject({
    passed: false,
    problems: ["min of correct for app: 50.0% is under 100.0%."],
    results: [{ total: 2, scores: { correct: { mean: 0.5 }, grounded: { mean: 1 } } }],
  });
  expect(passing).toMatchObject({ passed: true, problems: [], results: [{ total: 1 }] });
  expect(shout).toHaveBeenCalledTimes(3);
  expect(shout).toHaveBeenCalledWith("one", { prompts: { tone: "Loud." }, signal: expect.any(AbortSignal) });

  const mistaken = evaluate({ ...suite, gates: [{ score: "nothing", min: 1 }] }, options);
  await expect(mistaken).rejects.toThrow(SuiteError);
  await expect(mistaken).rejects.toThrow(/^evaluate\(\): There is no score "nothing"/);
});

test("beside a server, evaluate shares its workspace, reuses a version's outputs, and pauses on an abort", async () => {
  const server = await startServer();
  const options = { data: server.dataDir, cwd: tempDir() };
  const app = vi.fn((word: string) => word.toUpperCase());
  const suite = (...words: string[]) => ({ name: "shout", data: rowsOf(...words), targets: [{ app, version: "1" }] });
  const results = await Promise.all([evaluate(suite("a", "b"), options), evaluate(suite("a", "c", "d"), options)]);
  expect(results.map(({ results: [{ scored, mean }] }) => [scored, mean])).toEqual([
    [2, 1],
    [3, 1],
  ]);
  expect(app).toHaveBeenCalledTimes(4);

  const stop = new AbortController();
  const hangs = () => new Promise<string>(() => stop.abort());
  const stopped = evaluate({ data: rowsOf("a"), targets: [{ app: hangs }] }, { ...options, signal: stop.signal });
  await expect(stopped).rejects.toThrow("aborted");
  const { items } = await connect({ data: server.dataDir }).call("list_jobs", {});
  expect(items.map(({ status }) => status).sort()).toEqual(["paused", "succeeded", "succeeded"]);
});

test("getPrompt follows the label, and gives the last text or the fallback when Whetstone is down", async () => {
  const server = await startServer();
  const [cacheDir, onError] = [tempDir(), vi.fn()];
  const options = { fallback: "Built in.", data: server.dataDir, cacheDir, ttlSeconds: 0, timeoutSeconds: 60 };
  const text = () => getPrompt("support", { ...options, onError });
  const { id: task_id } = await server.call("create_task", { name: "support" });
  async function release(system: string) {
    const { id } = await server.call("create_run_config", { task_id, model: "openai/gpt-5-mini", system });
    await server.call("move_label", { label: "production", run_config_id: id });
  }

  expect(await text()).toBe("Built in.");
  expect(onError.mock.calls).toMatchObject([[{ status: 404 }]]);
  await release("First.");
  await expect.poll(text).toBe("First.");
  await server.call("remove_label", { label: "production", task_id });
  await expect.poll(text).toBe("Built in.");
  await release("Second.");
  await expect.poll(text).toBe("Second.");
  const onLastingError = vi.fn();
  const lasting = () => getPrompt("support", { ...options, part: "system", ttlSeconds: 3600, onError: onLastingError });
  expect(await lasting()).toBe("Second.");

  // A fetch in the background may be under way, and be the one that fails.
  onError.mockClear();
  await server.kill();
  expect([await lasting(), onLastingError.mock.calls]).toEqual(["Second.", []]);
  await expect.poll(async () => [await text(), onError.mock.calls.length]).toEqual(["Second.", 1]);
  const restarted = `import { getPrompt } from "whetstone"; console.log(await getPrompt("support", ${JSON.stringify(options)}));`;
  expect((await run(process.execPath, ["--input-type=module", "-e", restarted])).stdout).toBe("Second.\n");
  expect(await getPrompt("support", { fallback: "Built in.", url: "not an address", cacheDir: false, onError })).toBe(
    "Built in.",
  );
});

test("importing the library loads no server code, no validator and no other package", () => {
  const files = new Set(["index.js"]);
  let source = "";
  for (const file of files) {
    const text = readFileSync(join("dist/node", file), "utf8");
    source += text;
    for (const [, imported] of text.matchAll(/^(?:import|export) (?:.* from )?"(?!node:)(.+)";$/gm))
      files.add(imported);
  }
  expect(source).toContain("function getPrompt");
  expect(source).not.toMatch(/ZodType|Kysely|Hono|node:(child_process|net|http)/);
  expect(source.length).toBeLessThan(60_000);
});

test.skipIf(!python)("the Python package passes its own tests", async () => {
  const env = { PATH: process.env.PATH, PYTHONPATH: resolve("python/src"), PYTHONDONTWRITEBYTECODE: "1" };
  const { stderr } = await run(python, ["-m", "unittest", "discover", "--start-directory", "python/tests"], { env });
  expect(stderr).toMatch(/Ran [1-9]\d* tests.*\n\nOK\n$/);
});
