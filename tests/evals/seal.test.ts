// @module-tag slow
import { expect, test } from "vitest";
import { UserError } from "../../src/core/errors.ts";
import { agentCaller } from "../../src/operations/caller.ts";
import { startEndpoint } from "../apps/support.ts";
import { startApp } from "../support/app.ts";
import { makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { exchange, send, spanId, traceId } from "../traces/support.ts";
import { funded } from "./support.ts";

const SEALED = "zanzibar";
const OPEN = "aberdeen";
const FILE = `text,label,split\n${OPEN} file,${OPEN} label,train\n${SEALED} file,${SEALED} label,test\n`;

const markedItems = (split: string, word: string) =>
  ["plain", "rejected", "garbled"].map((kind) => ({
    input: { text: `A ${kind} question of ${split} about ${word}`, [`${word}_column`]: "x" },
    expected: `${word} expected`,
    output: `${word} logged`,
    checks: [{ type: "contains", values: [`${word} check`] }],
    metadata: { note: `${word} metadata` },
    tags: ["shared", `${word} tag`],
    split,
  }));

const TEST_ITEMS = markedItems("test", SEALED);
/** As many, but longer, alike, and with no expected output, logged output, tag or error. */
const OTHER_TEST_ITEMS = TEST_ITEMS.map(() => ({
  input: { text: "Something else entirely. ".repeat(20) },
  split: "test",
}));

/** The run config of an app that repeats its input in its passages, its metadata and its errors. */
async function addEchoingApp(app, task_id: string) {
  const { url } = await startEndpoint(({ text }, response) =>
    text.includes("rejected")
      ? response.writeHead(400).end(text)
      : { output: "Yes", context: [text], metadata: { text } },
  );
  const definition = { name: "Bot", program: { type: "http", url }, prompts: { answer: "Help." }, version: "1" };
  const { id: app_id } = await app.call("create_app", { ...definition, open_to_agents: true });
  return app.call("create_run_config", { task_id, app_id });
}

/** Starts the jobs of a pairwise eval, whose judge disagrees with a person on every item, and adds them to `jobs`. */
async function addPairwiseEval(app, { task, items }, candidate, jobs: string[]) {
  const judge = { type: "pairwise", model: "custom/judge", rubric: "Is better" };
  const { id: eval_id } = await app.call("create_eval", { task_id: task.id, name: "Pairs", judge });
  for (const { id: item_id, input } of items) {
    await app.call("set_preference", { item_id, output_a: input.text, output_b: "Nothing", winner: "a" });
  }
  jobs.push((await app.call("run_eval", { eval_id, run_config_id: candidate.id })).job_id);
  jobs.push(...(await app.call("calibrate_judges", { eval_id })).job_ids);
  return eval_id;
}

/** Every text that can hang off an item holds its split's word: in outputs, errors, reasons and ratings too. */
async function startMarkedWorkspace(testItems: object[] = TEST_ITEMS) {
  const model = await startModel((request) => {
    const text = request.userTexts.join(" ");
    if (text.includes("<output_a>")) return JSON.stringify({ reasoning: text, winner: "A" });
    if (request.model === "judge") {
      return text.includes("garbled") ? text : JSON.stringify({ reasoning: text, correct: "fail" });
    }
    return text.includes("rejected") ? request.fail(400, `Can't answer ${text}`) : `Echo ${text}`;
  });
  const app = await startApp({ model });
  const another = { input: { text: `Another question about ${OPEN}` }, split: "train" };
  const items = [...testItems, another, ...markedItems("val", OPEN), ...markedItems("train", OPEN)];
  const suite = await makeEval(app, { items, judge: { type: "llm", model: "custom/judge", rubric: "Is right" } });
  const { eval_id, task_id } = suite.ids;
  const candidate = await suite.addRunConfig({ system: "Be brief" });
  for (const { id, output } of suite.items.filter((item) => item.output)) {
    await app.call("rate_output", { item_id: id, scores: { correct: 1 }, note: `About ${output}` });
  }
  const jobs = [];
  for (const options of [{}, { split: "test" }, { run_config_id: candidate.id }]) {
    jobs.push((await suite.run(options)).job.id);
  }
  const appConfig = await addEchoingApp(app, task_id);
  jobs.push((await suite.run({ run_config_id: appConfig.id })).job.id);
  await app.call("move_label", { label: "production", run_config_id: appConfig.id });
  jobs.push(...(await app.call("calibrate_judges", { eval_id })).job_ids);
  const pairwiseId = await addPairwiseEval(app, suite, candidate, jobs);
  await app.call("wait_for_jobs", { ids: jobs });
  const pair = { eval_id, baseline_id: suite.config.id, candidate_ids: [candidate.id] };
  const comparisons = [
    await app.call("compare_run_configs", { ...pair, split: "test" }),
    await app.call("compare_run_configs", { ...pair, split: "val" }),
  ];
  const review = { eval_id, run_config_id: suite.config.id };
  const queues = [
    await app.call("create_review_queue", review),
    await app.call("create_review_queue", { ...review, split: "train" }),
  ];
  const upload = await app.call("upload_file", { name: "more.csv" }, { file: FILE });
  await app.call("update_trace_settings", { held_back_percent: 100 });
  await send(app, [exchange(1, { "input.value": JSON.stringify(testItems[0].input) })]);
  await app.call("update_trace_settings", { held_back_percent: 0 });
  await send(app, [exchange(0, { "input.value": `A trace about ${OPEN}` })]);
  const traceIds = [traceId(0), traceId(1)];
  const testIds = suite.items.filter(({ split }) => split === "test").map(({ id }) => id);
  const itemIds = [suite.items.at(-3).id, ...testIds];
  const others = [...[...comparisons, ...queues, upload, appConfig].map(({ id }) => id), appConfig.app_id];

  /** What to try for a field of this name. The first value is the one that should work. */
  const values = {
    ...Object.fromEntries(Object.entries(suite.ids).map(([field, id]) => [field, [id]])),
    id: [...Object.values(suite.ids), suite.config.prompt_id, ...itemIds, ...jobs, ...traceIds, ...others],
    ids: [testIds, jobs, ...traceIds.map((id) => [id])],
    eval_id: [eval_id, pairwiseId],
    span_id: [spanId(0)],
    item_id: itemIds,
    job_ids: jobs.map((id) => [id]),
    run_config_id: [suite.config.id, appConfig.id, candidate.id],
    label: ["production"],
    answered: ["(no label)"],
    run_config_ids: [[suite.config.id]],
    baseline_id: [suite.config.id],
    candidate_id: [candidate.id],
    candidate_ids: [[candidate.id]],
    upload_id: [upload.id],
    split: ["test", "val"],
    tag: ["shared"],
    filter: [{ split: "test" }, { tag: "shared" }],
    search: ["question"],
    by: ["tag", "label"],
    only: ["failures", "errors"],
    sample: [1],
    more: [1],
    comparison_id: comparisons.map(({ id }) => id),
    rated: [true],
    has_output: [true],
    header_row: [3],
    mapping: [{ input: ["text"] }],
    template: ["{{nothing}}", "{{text}}"],
    name: ["New"],
    model: ["custom/task"],
    judge: [{ type: "numeric" }],
    items: [[{ input: "A new question" }]],
    add: [["new"]],
    number: [0],
    timeout: [1],
  };
  return { app, values, testIds, task_id };
}

const agentOptions = async (app) => ({
  caller: agentCaller({ approved: true, ...(await funded(app)) }),
  signal: new AbortController().signal,
});

const openToAgents = (app) =>
  Object.entries(app.wired().dispatcher.operations).filter(([, { agent }]) => agent !== "deny");

/** Optional fields that some operations can't do without. */
const USUAL = ["eval_id", "task_id", "item_id", "baseline_id", "candidate_ids", "model", "add", "timeout"];

/** Each value of each known field in turn, alone and on test, for every id that the operation might take. */
function inputsFor(name: string, { shape }, values) {
  const isRequired = (field: string) => !shape[field].safeParse(undefined).success;
  const fields = Object.keys(shape).filter((field) => isRequired(field) || field in values);
  for (const field of fields) expect(values, `${name} needs a value for ${field} in this test`).toHaveProperty(field);

  const base = Object.fromEntries(
    fields.filter((field) => isRequired(field) || USUAL.includes(field)).map((field) => [field, values[field][0]]),
  );
  const changes = fields
    .filter((field) => field !== "id")
    .flatMap((field) => values[field].map((value) => ({ [field]: value })));
  const variants = [{}, ...changes].flatMap((change) =>
    shape.split ? [change, { ...change, split: "test" }] : [change],
  );
  const ids = shape.id ? values.id.map((id) => ({ id })) : [{}];
  const inputs = ids.flatMap((id) => variants.map((variant) => JSON.stringify({ ...base, ...id, ...variant })));
  return [...new Set(inputs)].map((input) => JSON.parse(input));
}

test("no operation that an agent may call shows it the text or the id of a test item", async () => {
  const { app, values, testIds, task_id } = await startMarkedWorkspace();
  const { dispatcher } = app.wired();
  const options = await agentOptions(app);
  const allowed = openToAgents(app);
  // An optimisation needs a larger test split than this. tests/optimiser/promises.test.ts holds it to the seal.
  // So does tests/synthesis/synthesis.test.ts with item plans, which need a model that writes.
  const unreached = new Set(
    allowed
      .map(([name]) => name)
      .filter((name) => !/optimisation|item_plan|(plan|estimate|write)_(items|samples)/.test(name)),
  );
  const leaks = [];
  let sawOpenText = false;

  async function attempt(way: "propose" | "call", name: string, input) {
    const { said, reached } = await dispatcher[way](name, input, options).then(
      (output) => ({ said: JSON.stringify(output), reached: way === "call" }),
      // A conflict means that the operation found its subject, in a state that it can't act on.
      (error) =>
        error instanceof UserError
          ? { said: error.message, reached: error.code === "conflict" }
          : Promise.reject(error),
    );
    if (reached) unreached.delete(name);
    sawOpenText ||= said.includes(OPEN);
    const secrets = [SEALED, ...testIds].filter((secret) => !JSON.stringify(input).includes(secret));
    if (secrets.some((secret) => said.includes(secret))) leaks.push({ name, input, said: said.slice(0, 500) });
  }

  // Reads go first, while the workspace is as it was made.
  const isRead = ([, { effect }]) => Number(effect === "read");
  for (const [name, operation] of allowed.toSorted((a, b) => isRead(b) - isRead(a))) {
    for (const input of inputsFor(name, operation.input, values)) {
      if (operation.agent === "approval") await attempt("propose", name, input);
      await attempt("call", name, input);
    }
  }

  expect(leaks).toEqual([]);
  expect([...unreached], "Give these operations values that make them succeed").toEqual([]);
  expect(sawOpenText).toBe(true);
  expect(JSON.stringify(await app.call("list_items", { task_id, split: "test" }))).toContain(SEALED);
});

/** Right guesses at the first workspace's test items, for whatever might confirm one. */
const GUESSES = {
  system: [TEST_ITEMS[0].input.text],
  input: [TEST_ITEMS[0].input],
  items: [[{ input: TEST_ITEMS[0].input, expected: TEST_ITEMS[0].expected, split: "val" }]],
  template: [`{{${SEALED}_column}}`],
  judge: [{ type: "llm", model: "custom/judge", rubric: "Matches {{expected}} and {{note}}" }, { type: "exact" }],
  tag: [`${SEALED} tag`],
  search: [SEALED],
  label: [`${SEALED} expected`],
};

/** All that an agent is told when it tries every operation, with ids numbered, and times and ports left out. */
async function answersIn(testItems: object[]) {
  const { app, values } = await startMarkedWorkspace(testItems);
  for (const [field, guesses] of Object.entries(GUESSES)) values[field] = [...(values[field] ?? []), ...guesses];
  const { dispatcher, platform } = app.wired();
  const options = {
    ...(await agentOptions(app)),
    // The figures of a counted look may differ, so a call that takes one is undone.
    async record(tx) {
      if (await tx.selectFrom("test_looks").select("look").executeTakeFirst())
        throw new UserError("conflict", "A look");
    },
  };
  const activeJobs = platform.store.db.selectFrom("jobs").select("id").where("status", "in", ["pending", "running"]);
  const reads = openToAgents(app).filter(([, { effect }]) => effect === "read");
  const writes = openToAgents(app).filter(([, { effect }]) => effect !== "read");
  const answers: string[] = [];
  for (const [name, operation] of [...reads, ...writes, ...reads]) {
    for (const input of inputsFor(name, operation.input, values)) {
      const answer = await dispatcher
        .call(name, input, options)
        .catch((error) => (error instanceof UserError ? error.message : Promise.reject(error)));
      answers.push(JSON.stringify([name, input, answer]));
      for (const { id } of operation.effect === "read" ? [] : await activeJobs.execute()) await waitForJob(app, id);
    }
  }
  const ids = new Map<string, string>();
  return answers.map((answer) =>
    answer
      .replace(/(?<=")\w*(_at|_ms)":[\d.]+|version":\d+|127\.0\.0\.1:\d+/g, "")
      .replace(
        /\b[a-z]+_(?=[a-z]*\d|[a-z]{12}\b)[a-z\d]{12,14}\b/g,
        (id) => ids.get(id) ?? ids.set(id, `#${ids.size}`).get(id),
      ),
  );
}

test("two workspaces that differ only in their test items give an agent the same answers", async () => {
  const [first, second] = await Promise.all([answersIn(TEST_ITEMS), answersIn(OTHER_TEST_ITEMS)]);
  expect(first.filter((answer) => answer.includes("A look")).length).toBeGreaterThan(0);
  const leaks = new Map<string, string[]>();
  for (const [index, answer] of first.entries()) {
    if (answer === second[index]) continue;
    const at = Math.max(0, answer.split("").findIndex((character, at) => character !== second[index][at]) - 100);
    const name = answer.split('"')[1];
    if (!leaks.has(name))
      leaks.set(name, [answer.slice(0, 200), ...[answer, second[index]].map((it) => it.slice(at, at + 200))]);
  }
  expect(leaks).toEqual(new Map());
}, 120_000);

test("an agent's estimate on test comes from val, and says nothing of which test requests are stored or alike", {
  tags: "smoke",
}, async () => {
  const { app, values } = await startMarkedWorkspace();
  const request = { eval_id: values.eval_id[0], run_config_id: values.run_config_id[0] };
  const onVal = await app.call("estimate_eval", { ...request, split: "val", fresh: true });
  await app.call("add_items", { task_id: values.task_id[0], items: OTHER_TEST_ITEMS });
  const onTest = await app.asAgent("estimate_eval", { ...request, split: "test" });
  expect(onTest).toMatchObject({ items: 6, calls: 2 * onVal.calls, tokens: 2 * onVal.tokens, first_request: null });
});

test("a guess at a test item that was deleted and added again is no cache hit", async () => {
  const model = await startModel(() => "Yes");
  const app = await startApp({ model });
  const item = { input: { text: SEALED }, expected: "Yes", split: "test" };
  const suite = await makeEval(app, { items: [item, { input: { text: OPEN }, expected: "Yes", split: "val" }] });
  const { task_id } = suite.ids;
  await suite.run();
  await app.call("delete_items", { task_id, ids: [suite.items.find(({ split }) => split === "test").id] });
  await app.call("add_items", { task_id, items: [item] });
  await suite.run();
  expect(model.requests).toHaveLength(2);

  const guess = await makeEval(app, { items: [{ ...item, split: "val" }] });
  expect((await guess.run()).job.reused).toBe(0);
});
