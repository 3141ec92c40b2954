import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSpec } from "../server/spec.ts";
import { addPerson, apiAt } from "../support/api.ts";
import { startApp } from "../support/app.ts";
import { calling, chatOf, lastResult, newChat, operation, startChat } from "../support/chat.ts";
import { answerRightly, makeEval, waitForJob } from "../support/evals.ts";

const ROLES = ["rater", "member", "owner"];

test.each(ROLES)("the role %s is refused exactly the routes that need a higher role", async (role) => {
  const app = await startApp();
  const ada = await addPerson(app, "Ada", role);
  for (const { method, path, operationId, "x-role": needed } of (await readSpec(app)).operations) {
    // No route takes this field, so one that admits the caller refuses the request before it does anything.
    const response = await ada.request(`${path.replace(/\{\w+\}/g, "x")}?no_such_field=1`, { method });
    const allowed = ROLES.indexOf(role) >= ROLES.indexOf(needed);
    expect([operationId, ROLES.includes(needed), response.status]).toEqual([operationId, true, allowed ? 400 : 403]);
  }
});

test("keys, programs and people are the owner's, and a rater has only their queues", async () => {
  const { operations } = await readSpec(await startApp());
  const forOwners = ({ method, path }) =>
    method !== "GET" &&
    /^\/api\/(people|settings|providers|model_overrides|tool_servers|trace_keys|trace_settings|imports\/kiln)/.test(
      path,
    );
  expect(operations.filter((route) => forOwners(route) && route["x-role"] !== "owner")).toEqual([]);
  const forRaters = operations.filter((route) => route["x-role"] === "rater").map(({ path }) => path);
  expect(forRaters.filter((path) => !/^\/api\/me(\/|$)/.test(path))).toEqual([]);
});

test("a token is shown once, stored only as a hash, and signs a browser in", async () => {
  const app = await startApp();
  expect(await app.call("get_me")).toMatchObject({ id: "owner", role: "owner" });
  const { person, ...ada } = await addPerson(app, "Ada", "member");
  expect(await ada.call("get_me")).toMatchObject({ id: person.id, name: "Ada", role: "member" });
  expect(JSON.stringify(await app.call("list_people"))).not.toContain(person.token);
  const files = readdirSync(app.dataDir, { withFileTypes: true }).filter((entry) => entry.isFile());
  for (const { name } of files) expect(readFileSync(join(app.dataDir, name)).includes(person.token)).toBe(false);

  const signedIn = await fetch(app.url() + person.link, { redirect: "manual" });
  const [cookie] = signedIn.headers.get("set-cookie").split(";");
  expect(await (await fetch(`${app.url()}/api/me`, { headers: { cookie } })).json()).toMatchObject({ name: "Ada" });
  expect((await app.refusal("add_person", { name: "ada", role: "rater" })).message).toMatch(/already a person/);
  expect((await app.refusal("revoke_person", { id: "owner" })).message).toMatch(/server's own token/);
  expect((await app.refusal("update_person", { id: "owner", role: "rater" })).message).toMatch(/always an owner/);
});

test("revoking ends a token and its open streams at once, and a new token brings the person back", async () => {
  const app = await startApp();
  const [ada, bob] = [await addPerson(app, "Ada", "member"), await addPerson(app, "Bob", "member")];
  const [hers, his] = [await ada.open("watch_workbench"), await bob.open("watch_workbench")];
  await app.call("revoke_person", { id: ada.person.id });
  expect(await hers.text()).toContain("keepalive");
  expect((await ada.refusal("get_me")).status).toBe(401);
  expect((await fetch(ada.link(), { redirect: "manual" })).status).toBe(401);

  await app.call("update_person", { id: bob.person.id, role: "rater" });
  expect(await his.text()).toContain("keepalive");
  expect((await bob.refusal("watch_workbench")).status).toBe(403);

  const { token } = await app.call("renew_person_token", { id: ada.person.id });
  expect(await apiAt(app.url, token).call("get_me")).toMatchObject({ name: "Ada", revoked_at: null });
  expect((await ada.refusal("get_me")).status).toBe(401);
});

test("a member chooses no program, address or header, and is shown none", async () => {
  const { app, model } = await startChat();
  const { task } = await makeEval(app);
  const ada = await addPerson(app, "Ada", "member");
  const config = { task_id: task.id, model: "custom/task", system: "Hello" };
  const extra_headers = { "x-gateway": "secret" };
  for (const fields of [{ base_url: model.url }, { parameters: { extra_headers } }]) {
    expect((await ada.refusal("create_run_config", { ...config, ...fields })).message).toMatch(/only an owner/);
  }
  const judge = { type: "code", program: { type: "function", file: join(app.dataDir, "scorer.js") } };
  expect((await ada.refusal("create_eval", { task_id: task.id, name: "Code", judge })).status).toBe(403);
  const { id } = await newChat(ada);
  expect((await ada.refusal("set_conversation_parameters", { id, parameters: { extra_headers } })).status).toBe(403);
  await app.call("update_settings", { assistant_parameters: { extra_headers } });
  expect(JSON.stringify(await ada.call("get_settings"))).not.toContain("secret");
});

test("a member's conversation is theirs, and what it makes, starts and has approved shows who did", async () => {
  const { app, model, chat: owners } = await startChat();
  const suite = await makeEval(app, { items: 3 });
  const [ada, bob] = [await addPerson(app, "Ada", "member"), await addPerson(app, "Bob", "owner")];
  const steps = [
    operation("create_prompt", { task_id: suite.task.id, name: "Terse", system: "Be terse." }),
    calling("run_eval", { ...suite.ids, split: "train" }),
  ];
  model.script = (request) => (request.model === "task" ? answerRightly(request) : (steps.shift() ?? "Done."));
  const chat = await newChat(ada);
  await ada.call("send_message", { id: chat.id, content: "Go." });
  await chat.becomes("awaiting_approval");
  const { batch_id, calls } = await ada.call("get_approvals", { id: chat.id });
  await bob.call("decide_approvals", { id: chat.id, batch_id, decisions: { [calls[0].call_id]: true } });
  await expect.poll(async () => (await app.call("list_jobs")).items).toHaveLength(1);

  const author = { kind: "agent", conversation_id: chat.id, person: { id: ada.person.id, name: "Ada" } };
  const { items: prompts } = await app.call("list_prompts", { task_id: suite.task.id });
  expect(prompts.find(({ name }) => name === "Terse").author).toEqual(author);
  expect((await app.call("list_jobs")).items[0]).toMatchObject({ started_by: author, charged_to: author });
  const decided = (await chatOf(app, chat.id).events()).find(({ type }) => type === "approval_decided");
  expect(decided.person.name).toBe("Bob");
  const { job_id } = await ada.call("run_eval", suite.ids);
  expect((await waitForJob(app, job_id)).started_by).toMatchObject({ kind: "person", person: { name: "Ada" } });

  expect((await ada.call("list_conversations")).items.map(({ id }) => id)).toEqual([chat.id]);
  for (const name of ["get_conversation", "create_conversation", "watch_conversation", "export_conversation"]) {
    expect([name, (await ada.refusal(name, { id: owners.id })).status]).toEqual([name, 403]);
  }
  expect((await ada.refusal("send_message", { id: owners.id, content: "Spend." })).status).toBe(403);
  const seen = [];
  for await (const { event } of await ada.events("watch_workbench", { watch: [`${owners.id}:0`] })) {
    if (seen.push(event) && event === "conversation_deleted") break;
  }
  expect(seen).not.toContain("events");
});

test("an agent loses a right the moment that its person does", async () => {
  const { app, model } = await startChat();
  const ada = await addPerson(app, "Ada", "member");
  const { id } = await newChat(ada);
  await ada.call("send_message", { id, content: "Make a project." });
  const request = await model.nextRequest();
  await app.call("update_person", { id: ada.person.id, role: "rater" });
  request.reply(operation("create_project", { name: "Late" }));
  const chat = chatOf(app, id);
  await chat.becomes({ state: "idle", can_retry: true });
  expect((await app.call("list_projects")).items).toEqual([]);
  expect(model.requests).toHaveLength(1);

  await app.call("update_person", { id: ada.person.id, role: "member" });
  await ada.call("retry_conversation", { id });
  expect(JSON.stringify(lastResult(await model.nextRequest()))).toMatch(/Only a member or an owner/);
});
