// `npm run fixture` runs this. It makes a workspace through the API, kills it in mid-work, and stores it as the fixture
// of the current format. It also lists the routes and flags. It runs under Vitest for the sake of the test support.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PRACTICE_CLASSIFIER } from "../../src/core/models/practice.ts";
import { DATABASE_FILE } from "../../src/platform/open.ts";
import { jobBecomes } from "../jobs/support.ts";
import { startApp } from "../support/app.ts";
import { calling, lastResult, newChat, resultsOf, setPrices, spawning, subagentOf } from "../support/chat.ts";
import { fakeClock } from "../support/clock.ts";
import { waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { makeRunConfig, makeTask } from "../support/workspace.ts";
import { interfaceOf, RELEASED_INTERFACE } from "./interface.ts";
import { CURRENT_FORMAT, contentsOf, dump, FIXTURES } from "./support.ts";

const TICKETS = `text,queue,split
I was charged twice,billing,train
Where is my parcel?,shipping,train
Please refund my café order,billing,val
The parcel came late,shipping,val
My invoice is wrong,billing,test
The box was crushed,shipping,test
`;

test(`freeze format ${CURRENT_FORMAT}`, async () => {
  const model = await startModel();
  // It stands still, so a retry stays due, and the fixture is old from the start.
  const app = await startApp({ model, clock: fakeClock(), env: { WHETSTONE_PRACTICE_PACE: "0" } });
  await setPrices(app);
  await app.call("update_settings", { subagent_max_rounds: 2 });

  const ids = await makeResults(app);
  model.script = (request) => replyTo(request, ids);
  await makeConversations(app, model);

  const contents = await contentsOf(app);
  await app.kill();
  mkdirSync(FIXTURES, { recursive: true });
  writeFileSync(join(FIXTURES, `${CURRENT_FORMAT}.sql`), dump(join(app.dataDir, DATABASE_FILE)));
  writeFileSync(join(FIXTURES, `${CURRENT_FORMAT}.json`), `${JSON.stringify(contents, null, 2)}\n`);
});

test("freeze the interface", async () => {
  const lines = [...(await interfaceOf(await startApp()))].map(([subject, words]) =>
    [`${subject}:`, ...words].join(" "),
  );
  writeFileSync(RELEASED_INTERFACE, `${lines.join("\n")}\n`);
});

/** An imported dataset, a rating, two finished runs and their comparison, and a paused one. */
async function makeResults(app) {
  const task = await makeTask(app);
  const task_id = task.id;
  const upload = await app.call("upload_file", { name: "tickets.csv" }, { file: TICKETS });
  const mapping = { input: ["text"], input_as: "columns", expected: "queue", split: "split" };
  await app.call("import_items", { task_id, upload_id: upload.id, mapping });
  const [item] = (await app.call("list_items", { task_id })).items;
  await app.call("rate_output", { item_id: item.id, output: "billing", scores: { overall: 1 } });
  const { id: eval_id } = await app.call("create_eval", { task_id, name: "Accuracy", judge: { type: "exact" } });

  // The practice model has no address, so its results have the same keys on every machine.
  const job_ids = [];
  for (const system of ["One of: billing, shipping.", "- billing: charged, refund, invoice\n- shipping: parcel, box"]) {
    const { id: run_config_id } = await makeRunConfig(app, task, {
      model: PRACTICE_CLASSIFIER,
      system,
      template: "{{text}}",
    });
    const { job_id } = await app.call("run_eval", { eval_id, run_config_id });
    job_ids.push((await waitForJob(app, job_id)).id);
  }
  await app.call("compare_run_configs", { job_ids });

  const run = { eval_id, run_config_id: (await makeRunConfig(app, task, { template: "{{text}}" })).id };
  const { job_id } = await app.call("run_eval", { ...run, split: "train", budget: { tokens: 1 } });
  await jobBecomes(app, job_id, { status: "paused" });
  return run;
}

/** The first message names the state to reach. A request that gets no answer is in flight at the kill. */
function replyTo(request, run) {
  if (request.model === "task") return request.lastText.includes("refund") ? "billing" : undefined;
  if (request.body.tool_choice === "none") return "The user asked for the tasks.";
  const results = resultsOf(request);
  const wanted = subagentOf(request) ?? request.userTexts[0];
  if (wanted.includes("asked for the tasks")) return "There is one task.";
  switch (wanted) {
    case "completed":
      return "Nothing to add.";
    case "idle":
      return results.length < 2
        ? calling("list_tasks", { limit: results.length + 1 })
        : request.fail(400, { code: "context_length_exceeded", message: "Too long." });
    case "timeout":
      return calling("list_tasks");
    case "failed":
      return request.fail(400, "The request was refused.");
    case "retrying":
      return request.fail(503);
    case "awaiting_consent":
      return calling("enable_auto_mode", { reason: "To try rewrites." });
    case "awaiting_approval":
    case "waiting":
      return results.length === 0
        ? calling("run_eval", { ...run, budget: { usd: 1 } })
        : calling("wait_for_jobs", { ids: [lastResult(request).job_id] });
    case "parent":
      return results.length === 0
        ? spawning(["completed", "failed", "timeout", "stopped", "running"])
        : calling("wait_for_subagents", { subagent_ids: results.flatMap((result) => result.subagent_id ?? []) });
    default:
      return request.stream("Let me");
  }
}

async function makeConversations(app, model) {
  async function begin(name: string, auto = false) {
    const chat = await newChat(app, { id: `conv_${name}` });
    if (auto) await chat.auto(true, { usd: 5 });
    await chat.send(name);
    return chat;
  }
  const streaming = (chat) => expect.poll(() => model.requests.some((it) => it.conversationId === chat.id)).toBe(true);

  await newChat(app, { id: "conv_empty" });
  await (await begin("idle")).becomes({ state: "idle", context_usage: { compacted: true } });
  await (await begin("failed")).becomes({ can_retry: true });
  for (const state of ["awaiting_approval", "awaiting_consent"]) await (await begin(state)).becomes(state);

  const retrying = await begin("retrying");
  await expect.poll(async () => (await retrying.state()).retry).not.toBeNull();

  for (const name of ["running", "stopped"]) {
    const chat = await begin(name);
    await streaming(chat);
    await chat.send("And be brief.");
    if (name === "stopped") await chat.stop();
  }

  const waiting = await begin("waiting");
  await waiting.approve();
  await waiting.becomes("waiting");
  await jobBecomes(app, (await waiting.state()).open_calls[0].wait.ids[0], { progress: { success: 1 } });

  const parent = await begin("parent", true);
  await parent.becomes({ state: "waiting", live_subagents: 2 });
  for (const name of ["running", "stopped"]) await streaming(await parent.child(name));
  await (await parent.child("stopped")).stop();
}
