// @module-tag slow
import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { startModel } from "../support/model.ts";
import { startServer } from "../support/process.ts";
import { doubler, repository } from "./support.ts";

const fitsSchema = new Ajv({ strict: false, validateFormats: false }).compile(
  JSON.parse(readFileSync("suite.schema.json", "utf8")),
);

/** A task, a run config and an eval with two judges, as a person builds them in the web app. */
async function workbench() {
  const server = await startServer();
  const model = await startModel((request) =>
    request.model === "judge" ? '{"reasoning": "Fine.", "polite": "pass"}' : doubler(request),
  );
  const { id: task_id } = await server.call("create_task", { name: "Doubles" });
  const items = [0, 1, 2, 3].map((n) => ({
    input: { number: n },
    expected: `${n * 2}`,
    tags: n > 0 ? ["positive"] : [],
  }));
  await server.call("add_items", { task_id, items });
  const custom = { base_url: model.url };
  const parameters = { temperature: 0, extra_headers: { "x-team": "a-long-secret" } };
  const config = await server.call("create_run_config", {
    task_id,
    name: "Careless",
    model: "custom/task",
    ...custom,
    template: "Double {{number}} from 2",
    parameters,
  });
  const judges = [
    { name: "Right", judge: { type: "numeric" } },
    { name: "Polite", judge: { type: "llm", model: "custom/judge", ...custom, rubric: "manners.md" } },
  ];
  await server.call("create_eval", { task_id, name: "Quality", judge: { type: "panel", judges } });
  await server.call("set_default_run_config", { id: task_id, run_config_id: config.id });
  return { server, model, config };
}

test("a suite names a task, a run config and a judge of the workbench", async () => {
  const { server, config } = await workbench();
  const named = "targets: [{ run_config: careless }]\njudges: [{ judge: Quality }]\n";
  const { run, write } = repository(
    {
      "task.eval.yaml": `data: { task: Doubles, tags: [positive] }\n${named}`,
      "rows.eval.yaml": `data: [{ input: { number: 9 }, expected: 18 }]\n${named}`,
    },
    { WHETSTONE_DATA: server.dataDir },
  );
  const suites = [
    { name: "rows", results: [{ total: 1, scores: { right: { mean: 1 }, polite: { mean: 1 } } }] },
    { name: "task", results: [{ run_config_id: config.id, total: 3, mean: 2 / 3 }] },
  ];
  expect((await run("--save-baseline", "baseline.json")).json).toMatchObject({ suites });
  // By now a suite's task has copies under those names.
  expect((await run("--baseline", "baseline.json")).json.suites).toMatchObject(
    suites.map((suite) => ({ ...suite, baseline: [{ losses: 0 }, { losses: 0 }] })),
  );

  write({ "task.eval.yaml": `data: { task: Doubles }\n${named.replace("careless", "careful")}` });
  expect((await run("task.eval.yaml")).stderr).toMatch(
    /task.eval.yaml:2: There is no run config "careful". The run configs are: Careless/,
  );
});

test("an exported eval fits the published schema, holds no secret, and scores the same in an empty workspace", async () => {
  const { server } = await workbench();
  const { whetstone, run, read } = repository({}, { X_TEAM: "another" });
  await whetstone("export", "--eval", "Quality", "-o", "quality.eval.yaml", "--data", server.dataDir);
  expect(read("quality.eval.yaml")).not.toContain("a-long-secret");
  const suite = parse(read("quality.eval.yaml"));
  expect([fitsSchema(suite), fitsSchema.errors]).toEqual([true, null]);
  expect(fitsSchema({ ...suite, gates: [{ minimum: 1 }] })).toBe(false);

  const { code, json } = await run();
  expect([code, json.results]).toMatchObject([
    0,
    [{ target: "Careless", total: 4, scores: { right: { mean: 0.5 }, polite: { mean: 1 } } }],
  ]);
});

test("a pairwise suite gates the later targets, and its export has the baseline first", async () => {
  const model = await startModel(({ lastText }) => {
    const winner = lastText.indexOf("splendid") < lastText.indexOf("dreadful") ? "A" : "B";
    return JSON.stringify({ reasoning: "Clear.", winner });
  });
  const { run, whetstone } = repository({
    "rows.csv": "question,old,new\nOne?,dreadful,splendid\nTwo?,dreadful,splendid\n",
    "whetstone.yaml": `data: { file: rows.csv, input: question, expected: null }
targets: [{ logged: old }, { logged: new }]
judges: [{ type: pairwise, rubric: The kinder one., model: custom/judge, base_url: "${model.url}" }]
gates: [{ min: 0.9 }]`,
  });
  const results = [
    { target: "old", mean: 0.5 },
    { target: "new", mean: 1 },
  ];
  expect(await run()).toMatchObject({ code: 0, json: { results, gates: [{ target: "new", passed: true }] } });
  await whetstone("export", "--eval", "Win rate", "-o", "copy.eval.yaml");
  expect(await run("copy.eval.yaml")).toMatchObject({ code: 0, json: { results } });
});
