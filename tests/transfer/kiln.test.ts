// @module-tag slow
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { tempDir } from "../support/files.ts";
import { publicData } from "../support/requirements.ts";
import { startTransfer } from "./support.ts";

const run = (id, fields = {}, rating = null) => ({
  id,
  input: `{"topic": "t${id}"}`,
  output: { output: `o${id}`, rating },
  ...fields,
});
const verdict = (id, fields) => ({
  id,
  task_run_config_id: "c",
  scores: { overall_rating: 4, on_topic: 1 },
  ...fields,
});

const FILES = {
  "project.kiln": { id: "p", name: "Jokes" },
  "tasks/stale/task.kiln": {
    id: "t",
    name: "Tell a joke",
    instruction: "Be funny",
    requirements: [{ id: "r", name: "On topic", instruction: "Stay on topic" }],
    input_json_schema: '{"type": "object", "properties": {"topic": {"type": "string"}}}',
    default_run_config_id: "c",
  },
  "tasks/stale/runs/1/task_run.kiln": run(
    "1",
    { tags: ["a", "b"] },
    { value: 2, requirement_ratings: { r: { type: "pass_fail", value: 1 } } },
  ),
  "tasks/stale/runs/2/task_run.kiln": run("2", { tags: ["a"], repaired_output: { output: "better" } }),
  "tasks/stale/runs/3/task_run.kiln": run("3", { eval_source: { source_id: "2" } }),
  "tasks/stale/runs/4/task_run.kiln": run("4", { tags: ["old"] }),
  "tasks/stale/prompts/1/prompt.kiln": {
    id: "m",
    name: "Braces",
    prompt: "Say {{this}}",
    chain_of_thought_instructions: "Think",
  },
  "tasks/stale/run_configs/1/task_run_config.kiln": {
    id: "c",
    name: "First",
    run_config_properties: {
      model_name: "small_1",
      model_provider_name: "local",
      prompt_id: "id::m",
      temperature: 0.5,
    },
  },
  "tasks/stale/evals/1/eval.kiln": {
    id: "e",
    name: "Funny",
    output_scores: [
      { name: "Overall Rating", type: "five_star" },
      { name: "On topic", type: "pass_fail" },
    ],
    eval_set_filter_id: "tag::old",
    splits: {
      test: { source: "task_run", filter_id: "multi_filter::tag::a&tag::b" },
      val: { source: "task_run", filter_id: "high_rating" },
    },
  },
  "tasks/stale/evals/1/configs/1/eval_config.kiln": { id: "j", name: "Judge", config_type: "v2" },
  "tasks/stale/evals/1/configs/1/runs/1/eval_run.kiln": verdict("v1", { dataset_id: "1", output: "made" }),
  "tasks/stale/evals/1/configs/1/runs/2/eval_run.kiln": verdict("v2", { dataset_id: "2", scored_run_id: "3" }),
  "tasks/stale/evals/1/configs/1/runs/3/eval_run.kiln": verdict("v3", { dataset_id: "gone", output: "x" }),
  "documents/1/document.kiln": { id: "d" },
};

function writeProject(files) {
  const root = tempDir();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  return root;
}

async function contentsOf(app, project_id) {
  const [task] = (await app.call("list_tasks", { project_id })).items;
  const list = async (name) => (await app.call(name, { task_id: task.id })).items;
  return { task, configs: await list("list_run_configs"), evals: await list("list_evals") };
}

test("a Kiln project comes with its splits, ratings and scores, and says what was left out", {
  tags: "smoke",
}, async () => {
  const app = await startTransfer();
  const path = writeProject(FILES);
  const result = await app.call("import_kiln_project", { path });
  expect(result).toMatchObject({
    tasks: 1,
    items: 3,
    ratings: 1,
    prompts: 1,
    run_configs: 1,
    evals: 1,
    judges: 1,
    scores: 2,
  });
  expect(result.left_out.map(({ message }) => message).join(" ")).toMatch(/entry of documents.*its item is gone/);

  const { task, configs, evals } = await contentsOf(app, result.project_id);
  expect(task.default_run_config_id).toBe(configs[0].id);
  expect(await app.itemsOf(task.id)).toMatchObject([
    {
      input: { topic: "t1" },
      output: "o1",
      split: "test",
      ratings: [
        {
          scores: { "Overall rating": 2, "On topic": 1 },
          values: [
            { key: "overall", scale: "five_star" },
            { key: "on_topic", scale: "pass_fail" },
          ],
        },
      ],
    },
    { expected: "better", split: "val" },
    { tags: ["old"] },
  ]);
  const rows = (await app.download("export_results", { eval_id: evals[0].id, format: "jsonl" })).trim().split("\n");
  expect(rows.map((row) => JSON.parse(row))).toMatchObject([
    { output: "made", score_overall_rating: 4, score_on_topic: 1 },
    { output: "o3" },
  ]);
  expect(JSON.parse(await app.download("export_run_config", { id: configs[0].id }))).toMatchObject({
    messages: [{ content: "Say \\{{this}}\n\nThink" }, { content: "{{input}}" }],
    variables: ["input"],
  });
  await expect(app.call("run_eval", { eval_id: evals[0].id, run_config_id: configs[0].id })).rejects.toThrow(/model/);

  expect(await app.call("import_kiln_project", { path })).toMatchObject({
    project_id: result.project_id,
    tasks: 0,
    items: 0,
  });
});

test("importing it again brings the ratings that changed in Kiln, and undoes none that changed only here", async () => {
  const app = await startTransfer();
  const { task } = await contentsOf(
    app,
    (await app.call("import_kiln_project", { path: writeProject(FILES) })).project_id,
  );
  const [{ id: item_id }] = (await app.call("list_items", { task_id: task.id })).items;
  const rateHere = (stars) => app.call("rate_output", { item_id, output: "o1", scores: { "Overall rating": stars } });
  const ratings = async () => (await app.itemsOf(task.id)).map((item) => item.ratings);
  const again = (changes) => app.call("import_kiln_project", { path: writeProject({ ...FILES, ...changes }) });

  await rateHere(3);
  const second = { "tasks/stale/runs/2/task_run.kiln": run("2", {}, { value: 4 }) };
  expect(await again(second)).toMatchObject({ tasks: 0, items: 0, ratings: 1 });
  expect(await ratings()).toMatchObject([
    [{ scores: { "Overall rating": 3 } }],
    [{ scores: { "Overall rating": 4 } }],
    [],
  ]);

  const both = { ...second, "tasks/stale/runs/1/task_run.kiln": run("1", {}, { value: 5 }) };
  expect(await again(both)).toMatchObject({ ratings: 1 });
  expect((await ratings())[0]).toMatchObject([
    { scores: { "Overall rating": 5 }, note: "Before an import: Overall rating 3." },
  ]);
  await rateHere(1);
  expect(await again(both)).toMatchObject({ ratings: 0 });
});

test("a broken Kiln project is named, and nothing is half imported", async () => {
  const app = await startTransfer();
  const refusal = async (path) => (await app.refusal("import_kiln_project", { path })).message;
  expect(await refusal(tempDir())).toContain("no readable project.kiln");
  expect(await refusal(writeProject({ ...FILES, "tasks/stale/runs/4/task_run.kiln": "<<<<<<< HEAD" }))).toContain(
    "task_run.kiln is not valid JSON",
  );
  const score = { name: "Same", type: "pass_fail" };
  const twoScores = { id: "e", name: "Twice", output_scores: [score, score] };
  expect(await refusal(writeProject({ ...FILES, "tasks/stale/evals/1/eval.kiln": twoScores }))).toContain("Two scores");
  expect((await app.call("list_projects")).items).toEqual([]);
});

const demo = publicData("kiln-demo");

test.skipIf(!demo)("Kiln's demo project has its counts and its means", async () => {
  const app = await startTransfer();
  const folder = tempDir();
  execFileSync("tar", ["xzf", join(demo, "project.tar.gz"), "-C", folder]);
  const result = await app.call("import_kiln_project", { path: join(folder, "end_to_end_project_demo") });
  expect(result).toMatchObject({
    tasks: 1,
    items: 1272,
    ratings: 34,
    run_configs: 31,
    evals: 5,
    judges: 10,
    scores: 4990,
  });

  const { evals } = await contentsOf(app, result.project_id);
  const eval_id = evals.find(({ name }) => name === "Issue - Correctness").id;
  const { results, judge_name } = await app.call("get_results", { eval_id });
  const figures = Object.fromEntries(
    results.map(({ run_config_name, scored, total, mean }) => [run_config_name, [scored, total, mean.toFixed(4)]]),
  );
  expect(judge_name).toBe("Mighty Quasar");
  expect(figures).toMatchObject({
    "Jolly Dolphin": [150, 150, "0.7667"],
    "Yearning Star": [150, 150, "0.7533"],
    "Crimson Harbor": [150, 150, "0.0867"],
  });
  const { judges } = await app.call("get_calibration", { eval_id });
  expect(judges.map(({ scored }) => scored)).toEqual(Array(10).fill(34));
});
