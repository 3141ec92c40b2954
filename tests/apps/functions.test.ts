// @module-tag slow
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { startModel } from "../support/model.ts";
import { functionAt, makeAppEval, makeFolder, python, startWorkbench } from "./support.ts";

const COUNTING = `import { appendFileSync } from "node:fs";
export default (input, { prompts }) => {
  appendFileSync("calls", process.pid + "\\n");
  return input.text.replace("Question", prompts.word ?? "Answer");
};`;

async function tryOnce(program, input: unknown = "hello", more = {}) {
  const workbench = await startWorkbench();
  const { id } = await workbench.call("create_app", { program, ...more });
  return workbench.call("try_app", { id, input });
}

test("a TypeScript function runs with its project's packages and paths, and all that it reports is kept", {
  tags: "smoke",
}, async () => {
  const folder = makeFolder({
    "tsconfig.json": JSON.stringify({ compilerOptions: { baseUrl: ".", paths: { "@/*": ["src/*"] } } }),
    "node_modules/wording/index.js": "exports.reword = (text) => text.replace('Question', 'Answer');",
    "src/kinds.ts": "export enum Source { Faq = 'faq' }",
    "src/bot.ts": `import { reword } from "wording";
      import { Source } from "@/kinds";
      export async function answer(input: { text: string }, options: object) {
        await new Promise((resolve) => setTimeout(resolve, 30));
        return {
          output: reword(input.text),
          context: ["A passage", { text: "Another", source: Source.Faq }],
          tool_calls: [{ function: { name: "search", arguments: '{"q":1}' }, result: "found" }],
          usage: { prompt_tokens: 7, completion_tokens: 3 },
          cost_usd: 0.25,
          metadata: { input, given: Object.keys(options) },
        };
      }`,
  });
  const workbench = await startWorkbench();
  const program = functionAt(folder.path("src/bot.ts"), { name: "answer" });
  const { run, ids, items } = await makeAppEval(workbench, { program }, { items: 4 });
  const { job, summary } = await run();
  expect(summary).toMatchObject({ mean: 1, cost_usd: 1 });
  expect(job.spent).toMatchObject({ usd: 1, tokens: 40, calls: 4 });

  const detail = await workbench.call("get_item_result", {
    job_ids: [job.id],
    run_config_id: ids.run_config_id,
    item_id: items[0].id,
  });
  expect(detail.cost_usd).toBe(0.25);
  expect(detail.latency_ms).toBeGreaterThanOrEqual(25);
  expect(detail.output).toMatchObject({
    context: ["A passage", { text: "Another", source: "faq" }],
    tool_calls: [{ name: "search", arguments: '{"q":1}', result: "found" }],
  });
  expect(detail.output.metadata).toEqual({ input: { text: "Question 0" }, given: ["prompts", "signal"] });

  const exported = await workbench.open("export_results", { job_ids: [job.id], format: "jsonl" });
  const { context, tool_calls, metadata } = detail.output;
  expect(JSON.parse((await exported.text()).split("\n")[0])).toMatchObject({
    context,
    tool_calls,
    app_metadata: metadata,
  });
});

test("without a version every run loads the code anew and calls it, in one process", async () => {
  const folder = makeFolder({ "bot.mjs": COUNTING });
  const { run } = await makeAppEval(await startWorkbench(), { program: functionAt(folder.path("bot.mjs")) });
  expect((await run()).summary.mean).toBe(1);
  expect(new Set(folder.lines("calls")).size).toBe(1);

  folder.write("bot.mjs", COUNTING.replace('"Answer"', '"Wrong"'));
  const { job, summary } = await run();
  expect([summary.mean, job.reused, job.progress.success, folder.lines("calls").length]).toEqual([0, 0, 6, 12]);
});

test("a version's outputs are reused, and a later version's code never fills its gaps", async () => {
  const folder = makeFolder({ "bot.mjs": COUNTING });
  const workbench = await startWorkbench();
  const program = functionAt(folder.path("bot.mjs"));
  const { run, app, config } = await makeAppEval(workbench, { program, version: "v1" });
  await run({ sample: 4 });
  await workbench.call("update_app", { id: app.id, version: "v2" });
  expect((await run({ sample: 4 })).job).toMatchObject({ status: "succeeded", reused: 4 });
  expect((await run()).job).toMatchObject({ status: "paused", message: expect.stringContaining("now has version v2") });
  expect(folder.lines("calls")).toHaveLength(4);

  const next = await workbench.call("derive_run_config", { id: config.id });
  expect(next).toMatchObject({ app_version: "v2", name: "Bot v2" });
  expect((await run({ run_config_id: next.id })).job).toMatchObject({ status: "succeeded", reused: 0 });
});

test("a ceiling in calls or in declared cost pauses the job, and resuming calls only for what is missing", async () => {
  const folder = makeFolder({ "bot.mjs": COUNTING });
  const workbench = await startWorkbench();
  const program = functionAt(folder.path("bot.mjs"));
  const { run, outcome } = await makeAppEval(workbench, { program, max_cost_usd: 1 });
  const { job } = await run({ budget: { calls: 2 } });
  expect([job.pause_reason, folder.lines("calls").length]).toEqual(["budget", 2]);
  await workbench.call("resume_job", { id: job.id, budget: { usd: 3.5 } });
  expect([(await outcome(job.id)).job.pause_reason, folder.lines("calls").length]).toEqual(["budget", 5]);
  await workbench.call("resume_job", { id: job.id, budget: { calls: 1 } });
  expect([(await outcome(job.id)).summary.mean, folder.lines("calls").length]).toEqual([1, 6]);
});

test("a function that passes on a 429 is tried again, and a rubric's verdicts outlast its outputs", async () => {
  const folder = makeFolder({
    "bot.mjs": `let calls = 0;
      export default () => {
        if (calls++ === 0) throw Object.assign(new Error("Slow down"), { status: 429 });
        return { output: "Yes", context: ["The passage"] };
      };`,
  });
  const model = await startModel(() => '{"reasoning": "Grounded.", "correct": "pass"}');
  const workbench = await startWorkbench({ model });
  const { run, ids } = await makeAppEval(workbench, { program: functionAt(folder.path("bot.mjs")) }, { items: 1 });
  const judge = { type: "llm", model: "custom/judge", rubric: "Is it grounded in {{context}}?" };
  const { id: eval_config_id } = await workbench.call("create_eval_config", { eval_id: ids.eval_id, judge });
  const runs = [await run({ eval_config_id }), await run({ eval_config_id })];
  expect(runs.map(({ summary, job }) => [summary.mean, job.spent.calls])).toEqual([
    [1, 3],
    [1, 2],
  ]);
  expect(JSON.stringify(model.requests[0].body)).toContain("The passage");
});

test("a function gets its secrets and not the server's token, and no secret comes back", async () => {
  const folder = makeFolder({
    "bot.cjs": `module.exports = (input) => {
      if (input === "fail") throw new Error("Refused " + process.env.BOT_KEY);
      return process.env.BOT_KEY + " " + process.env.WHETSTONE_TOKEN;
    };`,
  });
  const workbench = await startWorkbench({ env: { WHETSTONE_TOKEN: "the-servers-token" } });
  const definition = { program: functionAt(folder.path("bot.cjs")), secrets: { BOT_KEY: "sk-0123456789abcdef" } };
  const app = await workbench.call("create_app", definition);
  expect(app.secret_names).toEqual(["BOT_KEY"]);
  expect(JSON.stringify(app)).not.toContain("sk-0123");
  expect((await workbench.call("try_app", { id: app.id, input: "" })).output.text).toBe("[secret] undefined");
  expect((await workbench.refusal("try_app", { id: app.id, input: "fail" })).message).toContain("Refused [secret]");
});

test("any command that speaks the protocol is an app, and may answer out of order", async () => {
  const folder = makeFolder({
    "serve.mjs": `import { createInterface } from "node:readline";
      const waiting = [];
      console.log("Starting up");
      for await (const line of createInterface({ input: process.stdin })) {
        if (waiting.unshift(JSON.parse(line)) < 2) continue;
        for (const { id, input } of waiting.splice(0)) {
          console.log(JSON.stringify({ id, result: input.text.replace("Question", "Answer") }));
        }
      }`,
  });
  const program = { type: "command", command: process.execPath, args: ["serve.mjs"], cwd: folder.root };
  const { run } = await makeAppEval(await startWorkbench(), { program });
  expect((await run()).summary).toMatchObject({ mean: 1, scored: 6 });
});

describe.skipIf(!python)("Python", () => {
  test("runs in the project's own environment, inside its package, with no Whetstone installed", async () => {
    const folder = makeFolder({
      "shop/__init__.py": "",
      "shop/words.py": "GREETING = 'Hello'",
      "shop/bot.py": [
        "import only_here",
        "from .words import GREETING",
        "async def answer(turns, prompts):",
        "    return {'output': f\"{GREETING} {turns[0]['content']} {prompts['tone']}\", 'context': {only_here.NAME}}",
      ].join("\n"),
    });
    execFileSync(python, ["-m", "venv", "--without-pip", folder.path(".venv")]);
    const where = "import sysconfig; print(sysconfig.get_path('purelib'))";
    const packages = execFileSync(folder.path(".venv/bin/python"), ["-c", where], { encoding: "utf8" }).trim();
    folder.write(`${packages.slice(packages.indexOf(".venv"))}/only_here.py`, "NAME = 'venv'");

    const program = functionAt(folder.path("shop/bot.py"), { name: "answer" });
    const { output } = await tryOnce(program, [{ role: "user", content: "Zoë" }], { prompts: { tone: "😀" } });
    expect(output).toMatchObject({ text: "Hello Zoë 😀", context: ["venv"] });
  });

  test("calls `main` by default, and names the functions of a file that has none", async () => {
    const folder = makeFolder({ "a.py": "def main(text): return text.upper()", "b.py": "def answer(text): pass" });
    expect((await tryOnce(functionAt(folder.path("a.py")))).output.text).toBe("HELLO");
    await expect(tryOnce(functionAt(folder.path("b.py")))).rejects.toThrow("Its functions are: answer.");
  });
});
