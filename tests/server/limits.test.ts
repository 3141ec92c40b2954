// @module-tag slow
import { expect, test } from "vitest";
import { answerRightly, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { startServer } from "../support/process.ts";
import { makeTask } from "../support/workspace.ts";

const startSmallServer = (model?) => startServer({ model, env: { NODE_OPTIONS: "--max-old-space-size=512" } });
const listOf = (json: string, count: number) => `[${`${json},`.repeat(count - 1)}${json}]`;

test("under a 512 MB heap, a prompt or a rubric that repeats a large input is refused, item by item", async () => {
  const model = await startModel(answerRightly);
  const server = await startSmallServer(model);
  const items = Array.from({ length: 40 }, (_, n) => ({ input: `Question ${n} `.padEnd(100_000, "x"), expected: "a" }));
  const repeated = "{{input}} {{Input}} ".repeat(1000);
  const suite = await makeEval(server, { items, config: { template: repeated } });
  const once = await suite.addRunConfig({ template: "{{input}}" });
  const judge = await suite.addJudge({ type: "llm", model: "custom/judge", rubric: repeated });
  const message = expect.stringContaining("adds over 1,000,000 characters");
  for (const ids of [{}, { run_config_id: once.id, eval_config_id: judge.id }]) {
    expect(await server.refusal("run_eval", { ...suite.ids, ...ids })).toMatchObject({ message });
  }
  expect(model.requests).toEqual([]);

  await server.call("add_items", { task_id: suite.task.id, items: [{ input: "Short", expected: "a" }] });
  const { job } = await suite.run();
  expect(job.progress).toEqual({ total: 41, success: 1, error: 40 });
  expect((await server.call("list_job_errors", { id: job.id })).items[0]).toMatchObject({ message });
});

test("under a 512 MB heap, a request or a file of millions of tiny values is refused", async () => {
  const server = await startSmallServer();
  const task = await makeTask(server);
  const add = (input) => server.refusal("add_items", { task_id: task.id, items: [{ input }] });
  const tooMany = { status: 413, message: expect.stringContaining("250,000 values") };
  expect(await add(Array(2_500_000).fill({}))).toMatchObject(tooMany);
  expect(await add(Array(250_000).fill({ role: "user", content: "" }))).toMatchObject(tooMany);
  // The most that gets as far as validation.
  expect(await add(Array(249_000).fill({}))).toMatchObject({ status: 400 });

  const keys = Array.from({ length: 2_000_000 }, (_, n) => `"${n}":[{}]`);
  const files = [
    ["rows.json", listOf("{}", 20_000_000), "over 4,000,000 rows"],
    ["arrays.json", `{${keys}}`, "over 1000 arrays"],
    ["turns.jsonl", `{"messages":${listOf("{}", 2_500_000)}}\n`, "over 250,000 values"],
  ];
  for (const [name, text, words] of files) {
    const upload = await server.call("upload_file", { name }, { file: new Blob([text]) });
    const refusal = await server.refusal("import_items", { upload_id: upload.id, task_id: task.id });
    expect(refusal.message).toContain(words);
  }
});
