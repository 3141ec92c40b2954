import { expect, test } from "vitest";
import { resultsOf, startChat } from "../support/chat.ts";
import { waitForJob } from "../support/evals.ts";
import { numberedItems } from "../support/workspace.ts";
import { makeAppEval, startEndpoint, startWorkbench } from "./support.ts";

const SPLITS = ["train", "val", "test"];
const longQuestion = (n: number) =>
  `Question ${n} is about the ${"abcdefghijklmnopqrstuvwxyz"[n % 26].repeat(9)} that was ordered`;

/** The app is right only where its prompt tells it to answer, and fails on an item that says so. */
async function setUp({ open_to_agents = true, items = numberedItems(45, (n) => ({ split: SPLITS[n % 3] })) } = {}) {
  const endpoint = await startEndpoint(({ json }, response) => {
    const { input, prompts } = json();
    if (input.text.includes("fail")) return response.writeHead(400).end(`Can't read ${input.text}`);
    return /answer/i.test(prompts.answer) ? input.text.replace("Question", "Answer") : "No idea";
  });
  const workbench = await startWorkbench();
  const prompts = { answer: "Help.", rewrite: "Rewrite {query}." };
  const definition = { program: { type: "http", url: endpoint.url }, prompts, open_to_agents };
  const suite = await makeAppEval(workbench, definition, { items });
  const { models, platform } = workbench.wired();
  async function agentWith(budget) {
    const grant_id = await platform.store.write((tx) => models.grants.create(tx, budget, null));
    return (name: string, input = {}) => workbench.asAgent(name, input, { grant_id });
  }
  const agent = await agentWith({ calls: 200 });
  const runAsAgent = async (options) =>
    waitForJob(workbench, (await agent("run_eval", { ...suite.ids, ...options })).job_id);
  return { ...suite, endpoint, workbench, agent, agentWith, runAsAgent };
}

test("an agent derives a version of one named prompt, and confirms its gain in one look at test", async () => {
  const { agent, runAsAgent, config, ids, endpoint } = await setUp();
  const derived = await agent("derive_run_config", { id: config.id, prompts: { answer: "Answer it." } });
  expect(derived).toMatchObject({ parent_id: config.id, author: { kind: "agent" }, name: "Bot with answer 2" });
  expect(derived.prompt_ids.rewrite).toBe(config.prompt_ids.rewrite);
  expect(await agent("get_prompt", { id: derived.prompt_ids.answer })).toMatchObject({
    app_prompt: "answer",
    system: "Answer it.",
    parent_id: config.prompt_ids.answer,
  });

  for (const { id } of [config, derived]) await runAsAgent({ run_config_id: id, split: "test" });
  expect(JSON.parse(endpoint.requests.at(-1).text).prompts).toEqual({
    answer: "Answer it.",
    rewrite: "Rewrite {query}.",
  });
  const pair = { eval_id: ids.eval_id, baseline_id: config.id, candidate_ids: [derived.id], split: "test" };
  expect((await agent("compare_run_configs", pair)).comparisons).toMatchObject([{ gain_confirmed: true, look: 1 }]);

  // Without a version the outputs are drawn anew, so running it again is another look.
  const again = await agent("estimate_eval", { ...ids, run_config_id: derived.id, split: "test" });
  expect(again.look.number).toBe(2);
});

test("a named prompt that quotes a held-out item is flagged, and an unknown name or a model's field is refused", async () => {
  const items = numberedItems(6, (n) => ({ input: { text: longQuestion(n) }, split: SPLITS[n % 3] }));
  const { agent, config } = await setUp({ items });
  const derive = (changes) => agent("derive_run_config", { id: config.id, ...changes });
  expect((await derive({ prompts: { rewrite: `Such as: ${longQuestion(1)}` } })).quotes.flagged).toBe(true);
  await expect(derive({ prompts: { anwser: "Hi" } })).rejects.toThrow("Its prompts are: answer, rewrite.");
  await expect(derive({ system: "Hi" })).rejects.toThrow("Give its texts as prompts");
});

test("an agent can't see, call, open or resume an app that is closed to it", async () => {
  const { agent, app, ids, config, task, run, endpoint } = await setUp({ open_to_agents: false });
  const { job } = await run({ split: "train", budget: { calls: 1 } });
  expect((await agent("list_apps")).items).toEqual([]);
  for (const [name, input] of Object.entries({
    get_app: { id: app.id },
    run_eval: ids,
    resume_job: { id: job.id },
    try_run_config: { id: config.id, input: "Hi" },
    derive_run_config: { id: config.id, prompts: { answer: "Hi" } },
    create_run_config: { task_id: task.id, app_id: app.id },
  })) {
    await expect(agent(name, input), name).rejects.toThrow("is not open to agents");
  }
  await expect(agent("update_app", { id: app.id, open_to_agents: true })).rejects.toMatchObject({ code: "forbidden" });
  expect(endpoint.requests).toHaveLength(1);
});

test("an agent needs a ceiling in calls, which then holds", async () => {
  const { agentWith, ids, config, workbench, endpoint } = await setUp();
  const inDollars = await agentWith({ usd: 5 });
  await expect(inDollars("run_eval", ids)).rejects.toThrow("calls");
  await expect(inDollars("try_run_config", { id: config.id, input: "Hi" })).rejects.toThrow("calls");
  const { job_id } = await (await agentWith({ calls: 4 }))("run_eval", ids);
  expect([(await waitForJob(workbench, job_id)).pause_reason, endpoint.requests.length]).toEqual(["budget", 4]);
});

test("an app's error about a test item never reaches an agent", async () => {
  const items = numberedItems(6, (n) => ({
    input: { text: `Question ${n} ${n === 2 ? "fail" : ""}` },
    split: SPLITS[n % 3],
  }));
  const { agent, runAsAgent, workbench } = await setUp({ items });
  const { id } = await runAsAgent({ split: "test" });
  expect(JSON.stringify(await workbench.call("list_job_errors", { id }))).toContain("Question 2");
  const seen = await Promise.allSettled(
    ["get_job", "get_job_result", "list_job_errors"].map((name) => agent(name, { id })),
  );
  expect(seen[0].status).toBe("fulfilled");
  expect(JSON.stringify(seen)).not.toContain("Question 2");
});

test("the assistant may write an app's prompts as JSON text, or its only prompt as `system`", async () => {
  const { app: workbench, chat, model } = await startChat();
  const definition = {
    program: { type: "http", url: workbench.url() },
    prompts: { answer: "Help." },
    open_to_agents: true,
  };
  const { config } = await makeAppEval(workbench, definition, { items: 1 });
  await chat.send("Rewrite it");
  const rewrites = [{ prompts: '{"answer": "One"}', system: "" }, { system: "Two" }];
  (await model.nextRequest()).reply({
    calls: rewrites.map((text) => ({ name: "derive_run_config", arguments: { id: config.id, ...text } })),
  });
  const made = resultsOf(await model.nextRequest()).map(({ id }) => workbench.call("get_run_config", { id }));
  expect(await Promise.all(made)).toMatchObject([{ prompts: { answer: "One" } }, { prompts: { answer: "Two" } }]);
});
