// @module-tag slow
import { describe, expect, test } from "vitest";
import { calling, operation, resultsOf, startChat } from "../support/chat.ts";
import { answerRightly, indexOf, makeEval } from "../support/evals.ts";
import { makeItems, makeTask, numberedItems } from "../support/workspace.ts";

/** Plays one reply with these calls, and returns the request that follows it, with `results` for those calls. */
async function play({ model, chat }, ...replies) {
  const calls = replies.flatMap((reply) => reply.calls);
  await chat.send("Go");
  (await model.nextRequest()).reply({ calls });
  const next = await model.nextRequest();
  next.reply("Done");
  await chat.becomes("idle");
  return { ...next, results: resultsOf(next).slice(-calls.length) };
}

/** In auto mode, with a task model that gets every fourth item wrong unless it is told to take care. */
async function startAuto(options?) {
  const answer = (request) => (indexOf(request) % 4 > 0 || /care/.test(request.system) ? answerRightly(request) : "No");
  const started = await startChat((request) => (request.model === "task" ? answer(request) : undefined), options);
  await started.chat.auto(true, { usd: 5 });
  return started;
}

const inSplit = (split: string, count: number) => numberedItems(count, () => ({ split }));

describe("waits and notices", () => {
  test("a wait in the reply that starts the jobs gives their ids and scores, and no notice repeats it", async () => {
    const started = await startAuto();
    const { ids } = await makeEval(started.app, { items: inSplit("val", 20) });
    const { results, userTexts } = await play(started, calling("run_eval", ids), calling("wait_for_jobs"));
    expect(results[1].jobs).toMatchObject([
      {
        id: results[0].job_id,
        eval_id: ids.eval_id,
        run_config_id: ids.run_config_id,
        status: "succeeded",
        result: { mean: 0.75, ci95: [expect.any(Number), expect.any(Number)], scored: 20 },
      },
    ]);
    expect(userTexts.join()).not.toContain("<job_notice");
    expect(await started.chat.summary()).toMatchObject({ queued_messages: 0 });
    expect((await play(started, calling("wait_for_jobs"))).results).toEqual([{ jobs: [], timed_out: false }]);
  });

  test("a job that nobody waits for sends its ids and its score in its notice", async () => {
    const { app, model, chat } = await startChat();
    const { ids } = await makeEval(app, { items: inSplit("val", 1) });
    await chat.auto(true, { usd: 1 });
    model.script = (request) =>
      request.model === "task" ? undefined : request.toolResults.length > 0 ? "Started" : calling("run_eval", ids);
    await chat.send("Run it");
    const held = await model.nextRequest();
    await chat.becomes("idle");
    model.script = undefined;
    held.reply("Answer 0");
    const { lastText } = await model.nextRequest();
    expect(lastText).toContain(`eval_id="${ids.eval_id}" run_config_id="${ids.run_config_id}"`);
    expect(lastText).toMatch(/Its mean score is 1 .*over 1 item\./);
  });

  test("a wait for a person's job on test gives no score", async () => {
    const started = await startAuto();
    const { job } = await (await makeEval(started.app, { items: inSplit("test", 8) })).run({ split: "test" });
    const { results } = await play(started, calling("wait_for_jobs", { ids: [job.id] }));
    expect(results[0].jobs).toMatchObject([{ status: "succeeded" }]);
    expect(results[0].jobs[0]).not.toHaveProperty("result");
  });

  test("a wait with no ids takes the sub-agents of its own reply, and one can be named by its name", async () => {
    const started = await startAuto();
    started.model.script = ({ userTexts }) => (userTexts[0] === "Count to one." ? "One" : undefined);
    const spawn = calling("spawn_subagent", { name: "Counter", prompt: "Count to one." });
    const read = calling("read_subagent_transcript", { subagent_id: "Counter", cursor: 0 });
    const { results, lastText } = await play(started, spawn, calling("wait_for_subagents"), read);
    expect(results[1].subagents).toMatchObject([{ name: "Counter", status: "completed" }]);
    expect(results[2].text).toContain("[sub-agent] One");
    expect(lastText).toMatch(/<subagent_report .*\nOne/);
  });
});

test("one reply goes from a file to a score by names alone, with the user's own {{text}}", async () => {
  const started = await startAuto();
  const rows = Array.from({ length: 40 }, (_, n) => `Question ${n},Answer ${n}`);
  const file = `text,category\n${rows.join("\n")}\n`;
  const upload = await started.app.call("upload_file", { name: "tickets.csv" }, { file });
  const { results } = await play(
    started,
    operation("import_items", { upload_id: upload.id, new_task: { name: "My tickets" } }),
    operation("create_run_config", {
      task_id: "My tickets",
      name: "Mine",
      model: "custom/task",
      template: "{{text}}!",
    }),
    operation("create_eval", { task_id: "my tickets", name: "Accuracy", judge: { type: "contains" } }),
    calling("run_eval", { eval_id: "Accuracy", run_config_id: "Mine", split: "train" }),
    calling("wait_for_jobs"),
    calling("get_prompt", { id: "Mine" }),
  );
  expect(results[4].jobs[0].result.mean).toBeGreaterThan(0.5);
  expect(results[5].template).toBe("{{text}}!");
  expect(started.model.requests.find(({ model }) => model === "task").lastText).toMatch(/^Question \d+!$/);

  const two = { task_id: results[0].task_id, model: "custom/task", template: "{{text}} {{category}}" };
  expect((await started.app.refusal("create_run_config", two)).message).toContain("no such column");
});

describe("reading and screening", () => {
  test("a candidate is screened on the failures that it is aimed at, and a sample beside them", async () => {
    const { app } = await startAuto();
    const suite = await makeEval(app, { items: inSplit("train", 60) });
    const candidate = await suite.addRunConfig({ system: "Take care." });
    const aimed = { run_config_id: candidate.id, failures_of: suite.config.id };
    expect((await app.refusal("run_eval", { ...suite.ids, ...aimed })).message).toMatch(/no stored failure on train/);
    await suite.run({ split: "train" });

    const few = await suite.run({ ...aimed, labels: ["Answer 4", "Answer 5", "Answer 8"] });
    expect(few.summary).toMatchObject({ total: 2, mean: 1 });
    const { job } = await suite.run({ ...aimed, sample: 10 });
    const compared = await app.asAgent("compare_run_configs", { job_ids: [job.id], baseline_id: suite.config.id });
    expect(compared).toMatchObject({ split: "train", failures_of: suite.config.name, exploratory: true });
    const [{ wins, pairs, missing, note }] = compared.comparisons;
    expect({ wins, missing, pairs }).toEqual({ wins: 15, missing: 0, pairs: job.progress.total });
    expect(pairs).toBeGreaterThan(15);
    expect(pairs).toBeLessThanOrEqual(25);
    expect(note).toContain("flatters");
    const onTest = { ...suite.ids, ...aimed, split: "test" };
    expect((await app.refusal("run_eval", onTest)).message).toMatch(/of train or of val/);
  });

  test("the digest shows several examples of a frequent confusion, and still shows rare ones", async () => {
    const { app } = await startChat(() => "other");
    const labels = [
      ...Array(16).fill("billing"),
      ...["a", "b", "c", "d", "e", "f", "g", "h"].flatMap((it) => [it, it]),
    ];
    const items = labels.map((expected, n) => ({ input: { text: `Ticket ${n}` }, expected, split: "train" }));
    const suite = await makeEval(app, { items });
    await suite.run();
    const { eval_id, run_config_id } = suite.ids;
    const { examples } = await app.asAgent("get_failure_digest", { eval_id, run_config_id, limit: 12 });
    expect(examples.map(({ expected }) => expected).join(" ")).toBe("billing billing billing billing a b c d e f g h");
  });

  test("a listed item is its own words and little else, and pages that are cut to fit miss no item", async () => {
    const started = await startAuto({ window: 40_000 });
    const task = await makeTask(started.app);
    const items = await makeItems(started.app, task, inSplit("train", 227));
    const list = async (cursor?) =>
      (await play(started, calling("list_items", { task_id: task.id, limit: 500, cursor }))).results[0];
    const first = await list();
    expect(first.items[0]).toEqual({ id: items[0].id, input: items[0].input, expected: "Answer 0", split: "train" });
    expect(first).toMatchObject({ total: 227, next_cursor: expect.any(String) });
    expect(first).not.toHaveProperty("clipped");
    const second = await list(first.next_cursor);
    expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(items.map(({ id }) => id));
  });
});

test.each([
  [
    "rewrites the template, so the old prompt goes",
    { system: "Sort this ticket into billing or shipping. Refunds are billing." },
    { system: "Sort this ticket into billing or shipping. Refunds are billing.", template: "{{text}}" },
  ],
  [
    "has the placeholders, so it is the template",
    { system: "Which queue? {{text}}" },
    { system: null, template: "Which queue? {{text}}" },
  ],
  [
    "adds to the template, which stays",
    { system: "Answer in lower case." },
    { system: "Answer in lower case.", template: "Sort this ticket into billing or shipping: {{text}}" },
  ],
])("a system text that %s", async (_, given, stored) => {
  const started = await startChat();
  const template = "Sort this ticket into billing or shipping: {{text}}";
  const { config } = await makeEval(started.app, { items: 3, config: { template } });
  const { results } = await play(started, calling("derive_run_config", { id: config.id, ...given }));
  expect(results[0].note).toContain("template");
  expect(await started.app.call("get_prompt", { id: results[0].id })).toMatchObject(stored);
});

describe("a small model's arguments", () => {
  test("empty values, numbers as text, lone values and flattened fields are taken as meant", async () => {
    const started = await startAuto();
    const { ids, task, config } = await makeEval(started.app, { items: inSplit("train", 30) });
    const empty = { cursor: "", tag: null, search: "", except_ids: null, unknown: null };
    const { results } = await play(
      started,
      calling("list_items", { task_id: task.id, limit: "20", split: "Train", ...empty }),
      calling("run_eval", { ...ids, split: "train", sample: "5", labels: [], fresh: "False", budget: "" }),
      calling("wait_for_jobs", { ids: [], timeout: null }),
      calling("get_results", {
        eval_id: ids.eval_id,
        job_ids: [],
        run_config_ids: config.id,
        split: "train",
        score: "",
      }),
      calling("call_operation", { name: "get_task", id: task.id }),
      calling("call_operation", { operation: "create_project", name: "Second" }),
      calling("call_operation", { name: "create_project", arguments: { name: "Third" } }),
      calling("derive_run_config", { id: config.id, name: "", system: null, template: "", parameters: '{"seed":"7"}' }),
    );
    expect(results[0].items).toHaveLength(20);
    expect(results.slice(2)).toMatchObject([
      { jobs: [{ result: { scored: 5 } }] },
      { results: [{ run_config_id: config.id, scored: 5 }] },
      { id: task.id },
      { name: "Second" },
      { name: "Third" },
      { prompt_id: config.prompt_id, parameters: { seed: 7 } },
    ]);
  });

  test("what could mean two things, or nothing, is refused, and the API forgives none of it", async () => {
    const started = await startChat();
    const [first, second] = [await makeEval(started.app, { items: 3 }), await makeEval(started.app, { items: 3 })];
    const { results } = await play(
      started,
      operation("get_eval", { id: "Accuracy" }),
      operation("get_eval", { id: "No such eval" }),
      calling("list_items", { task_id: first.task.id, limit: "twenty" }),
      calling("list_items", { task_id: null }),
      calling("get_results", { eval_id: "Accuracy", run_config_ids: [second.config.id] }),
    );
    expect(results).toMatchObject([
      { message: expect.stringMatching(/More than one eval is named "Accuracy"/) },
      { message: expect.stringMatching(/no eval with the name or id "No such eval"/) },
      { message: expect.stringMatching(/limit.*number/) },
      { message: expect.stringMatching(/task_id.*required/) },
      { eval_id: second.evaluation.id },
    ]);
    expect((await started.app.refusal("run_eval", { ...first.ids, sample: "2" })).message).toMatch(/sample.*number/);
  });

  test("an approved call runs on what its name meant when the user was asked", async () => {
    const { app, model, chat } = await startChat((request) => (request.model === "task" ? "A" : undefined));
    const { evaluation, task, config } = await makeEval(app, { items: inSplit("val", 2) });
    await chat.send("Run it");
    (await model.nextRequest()).reply(calling("run_eval", { eval_id: "Accuracy", run_config_id: config.id }));
    await chat.becomes("awaiting_approval");
    await app.call("update_eval", { id: evaluation.id, name: "Renamed" });
    await app.call("create_eval", { task_id: task.id, name: "Accuracy", judge: { type: "contains" } });
    await chat.approve();
    await model.nextRequest();
    expect((await app.call("list_jobs")).items).toMatchObject([{ properties: { eval: { id: evaluation.id } } }]);
  });
});
