import { expect, test } from "vitest";
import { prepareTarget } from "../../src/evals/targets/index.ts";
import { createModels } from "../../src/models/index.ts";
import { agentCaller, PERSON, SYSTEM } from "../../src/operations/caller.ts";
import { createWorkspace } from "../../src/workspace/index.ts";
import { startApp } from "../support/app.ts";
import { startModel } from "../support/model.ts";
import { makeItems, makeRunConfig, makeWorkspace } from "../support/workspace.ts";

const output_schema = { type: "object", properties: { label: { enum: ["yes", "no"] } }, required: ["label"] };

async function start(options, script = () => "ok") {
  const model = await startModel(script);
  const app = await startApp({ model });
  const made = await makeWorkspace(app, { items: 0, ...options });
  return { app, model, ...made, run: (input) => app.call("try_run_config", { id: made.config.id, input }) };
}

test("cells reach the model unchanged, and the rendered request is the one that is sent", async () => {
  const template = 'A: {{ first name }} B: {{NAME}} C: {{n}} \\{{name}} {{"json": 1}} {# {{}}';
  const { app, model, config, run } = await start({
    config: { system: "For {{name}}.", template, parameters: { temperature: 0, max_tokens: 7 } },
  });
  const input = { "first name": "{{name}} {# $& $1 \0", name: "007", n: [1] };
  const { messages } = await app.call("render_request", { id: config.id, input });
  expect(model.requests).toEqual([]);
  expect(messages).toEqual([
    { role: "system", content: "For 007." },
    { role: "user", content: 'A: {{name}} {# $& $1 \0 B: 007 C: [1] {{name}} {{"json": 1}} {# {{}}' },
  ]);
  await run(input);
  expect(model.requests[0].body).toMatchObject({ messages, temperature: 0, max_tokens: 7 });
});

test("without a template the input is the message, and a chat is sent as its turns", async () => {
  const { app, model, config, run } = await start({ config: { system: null } });
  const chat = [
    { role: "system", content: "Be kind." },
    { role: "user", content: "Hi" },
    { role: "assistant", content: "Hello" },
    { role: "user", content: "Refund?" },
  ];
  for (const input of ["plain", { text: "one column" }, { a: "x", b: 2 }, chat]) await run(input);
  expect(model.requests.slice(0, 3).map(({ lastText }) => lastText)).toEqual([
    "plain",
    "one column",
    '{"a":"x","b":2}',
  ]);
  expect(model.requests[3].body.messages).toMatchObject(chat);

  const wrapped = await app.call("derive_run_config", { id: config.id, template: "<q>{{input}}</q>" });
  const { messages } = await app.call("render_request", { id: wrapped.id, input: chat });
  expect(messages).toEqual([...chat.slice(0, 3), { role: "user", content: "<q>Refund?</q>" }]);
});

test("a system text replaces a chat's leading system turn, which skills and a schema only add to", async () => {
  const { app, config } = await start({ task: { output_schema: { type: "array" } }, config: { system: null } });
  const skill = await app.call("create_skill", { document: "---\nname: refunds\ndescription: Money back.\n---\nPay." });
  const rest = [
    { role: "system", content: "The customer is in Lisbon." },
    { role: "user", content: "Refund?" },
  ];
  const input = [{ role: "system", content: "Old." }, ...rest];
  for (const system of [null, "New."]) {
    const { id } = await app.call("derive_run_config", { id: config.id, system, skill_ids: [skill.id] });
    const [first, ...others] = (await app.call("render_request", { id, input })).messages;
    expect(first.content).toMatch(new RegExp(`^${system ?? "Old."}\n\nYou have skills.*refunds.*"array"}$`, "s"));
    expect(others).toEqual(rest);
  }
});

test("a refusal, a cut-off answer and a broken schema are answers, and are not retried", async () => {
  const replies = {
    good: '{"label":"yes"}',
    wrong: '{"label":"maybe"}',
    prose: "Yes!",
    refused: { text: "", finish: "content_filter" },
    truncated: { text: '{"lab', finish: "length" },
  };
  const { model, run } = await start({ task: { output_schema } }, ({ lastText }) => replies[lastText]);
  const flaws = [];
  for (const input of Object.keys(replies)) flaws.push((await run(input)).output.flaw);
  expect(flaws.map((flaw) => flaw?.kind)).toEqual([undefined, "invalid", "invalid", "refused", "truncated"]);
  expect(flaws[1].message).toContain("label must be one of");
  expect(model.requests).toHaveLength(5);
  expect(model.requests[0].body.response_format.json_schema.schema).toMatchObject(output_schema);
});

test("a schema that is not an object is put to the model in words", async () => {
  const { model, run } = await start({ task: { output_schema: { type: "array" } } }, () => "[1]");
  expect((await run("x")).output.flaw).toBeNull();
  expect(model.requests[0].system).toContain('{"type":"array"}');
  expect(model.requests[0].body.response_format).toBeUndefined();
});

test("a logged run config gives the item's own output, checked against the schema, and calls nothing", async () => {
  const { app, model, task } = await start({ task: { output_schema } });
  const { id } = await app.call("create_run_config", { task_id: task.id, kind: "logged" });
  const [logged, bare] = await makeItems(app, task, [{ input: "a", output: "{}" }, { input: "b" }]);
  expect(await app.call("try_run_config", { id, item_id: logged.id })).toMatchObject({
    output: { text: "{}", flaw: { kind: "invalid" } },
    cost_usd: 0,
  });
  expect((await app.refusal("try_run_config", { id, item_id: bare.id })).message).toBe(
    "This item has no logged output.",
  );
  expect(model.requests).toEqual([]);
});

test("a provider's failure comes back in its own words", async () => {
  const { app, config } = await start({}, (request) => request.fail(400, "Temperature is too hot"));
  expect(await app.refusal("try_run_config", { id: config.id, input: "x" })).toMatchObject({
    status: 424,
    message: expect.stringContaining("too hot"),
  });
});

test("an agent's try needs a grant, fits the budget that it proposes, and is charged", async () => {
  const usage = { prompt_tokens: 20, completion_tokens: 10 };
  const { app, model, config } = await start({}, () => ({ text: "ok", usage }));
  await app.call("save_model_override", { model: "custom/task", price: { input: 1, output: 2 } });
  const { platform, dispatcher } = app.wired();
  const { grants } = createModels(platform, {});
  const input = { id: config.id, input: "x" };
  const grant = (budget) => platform.store.write((tx) => grants.create(tx, budget));
  await expect(app.asAgent("try_run_config", input)).rejects.toThrow("needs a budget");
  await expect(app.asAgent("try_run_config", input, { grant_id: await grant({ tokens: 10 }) })).rejects.toMatchObject({
    status: 402,
  });
  expect(model.requests).toEqual([]);

  const { spend } = await dispatcher.propose("try_run_config", input, { caller: agentCaller() });
  const grant_id = await grant(spend.budget);
  expect((await app.asAgent("try_run_config", input, { grant_id })).cost_usd).toBeCloseTo(40e-6, 9);
  expect((await grants.get(platform.store.db, grant_id)).spent.tokens).toBe(30);
});

/** Keys and imported run configs have no operation of their own: jobs and imports use them. */
function servicesOf(app, model) {
  const { platform } = app.wired();
  const models = createModels(platform, { baseUrl: model.url });
  const workspace = createWorkspace(platform, { models });
  return { store: platform.store, workspace, services: { platform, models, workspace } };
}

test("an output's key changes with all that determines its request, and with nothing else", async () => {
  const { app, model, task, config } = await start({ config: { template: "{{text}}" } });
  const { store, workspace, services } = servicesOf(app, model);
  const item = { input: { text: "a" } };
  const keyOf = async ({ id }, subject = item) => {
    const target = await prepareTarget(services, store.db, await workspace.runConfigs.get(store.db, id), SYSTEM);
    return (await target.plan(subject)).key;
  };
  const derive = (changes) => app.call("derive_run_config", { id: config.id, ...changes });
  const document = (text) => `---\nname: s\ndescription: d\n---\n${text}`;
  const skill = await app.call("create_skill", { document: document("one") });

  const key = await keyOf(config);
  expect(await keyOf(await derive({ name: "Renamed" }))).toBe(key);
  expect(await keyOf(await makeRunConfig(app, task, { template: "{{ text }}" }))).toBe(key);
  expect(await keyOf(config, { input: { text: "a", unused: 1 }, expected: "other" })).toBe(key);

  const keys = [key, await keyOf(config, { input: { text: "b" } })];
  const changes = [
    { model: "custom/other" },
    { base_url: `${model.url}/other` },
    { system: "New" },
    { parameters: { temperature: 0 } },
    { parameters: { top_p: 0 } },
    { parameters: { max_tokens: 5 } },
    { parameters: { reasoning_effort: "none" } },
    { parameters: { seed: 1 } },
    { parameters: { stop: ["."] } },
    { parameters: { extra_body: { top_k: 1 } } },
    { parameters: { extra_headers: { "X-Route": "a" } } },
    { skill_ids: [skill.id] },
  ];
  for (const change of changes) keys.push(await keyOf(await derive(change)));
  await app.call("update_skill", { id: skill.id, document: document("two") });
  keys.push(await keyOf(await derive({ skill_ids: [skill.id] })));
  await app.call("update_task", { id: task.id, output_schema });
  keys.push(await keyOf(config));
  expect(new Set(keys).size).toBe(keys.length);
});

test("an imported run config shows its request, and runs once it is given a model", async () => {
  const { app, model, task } = await start({});
  const { store, workspace } = servicesOf(app, model);
  const { id } = await store.write((tx) =>
    workspace.runConfigs.create(tx, { task_id: task.id, kind: "imported", model: "gpt_4o" }, PERSON),
  );
  expect((await app.call("render_request", { id, input: "x" })).messages).toHaveLength(2);
  expect((await app.refusal("try_run_config", { id, input: "x" })).message).toContain("has no model");
  expect((await app.refusal("derive_run_config", { id, system: "New" })).message).toContain("needs a model");
  const derived = await app.call("derive_run_config", { id, model: "custom/task" });
  expect((await app.call("try_run_config", { id: derived.id, input: "x" })).output.text).toBe("ok");
});

test("a variable that the items turn out not to have is refused before any call", async () => {
  const { app, model, task, config } = await start({ config: { template: "{{question}}" } });
  const [item] = await makeItems(app, task, 1);
  expect((await app.refusal("try_run_config", { id: config.id, item_id: item.id })).message).toContain(
    "columns are: text.",
  );
  expect(model.requests).toEqual([]);
});

test("a try warns of each variable that its input leaves empty", async () => {
  const { model, run } = await start({ config: { system: "In {{language}}.", template: "{{text}}|{{input}}" } });
  const warningsFor = async (input) => (await run(input)).output.warnings;
  expect(await warningsFor({ Text: "Hi" })).toEqual([
    'The input has no column "language", so {{language}} was left empty.',
  ]);
  expect(model.requests[0]).toMatchObject({ system: "In .", lastText: "Hi|Hi" });
  expect(await warningsFor("Hi")).toHaveLength(2);
  expect(await warningsFor({ text: "Hi", language: "" })).toEqual([]);
});
