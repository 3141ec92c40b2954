import { describe, expect, test } from "vitest";
import { functionAt, makeAppEval, makeFolder, python, startEndpoint, startWorkbench } from "../apps/support.ts";
import { funded, startEval, verdict } from "../evals/support.ts";
import { waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";

const outputOf = async (app, { eval_id, run_config_id }, item) =>
  (await app.call("get_item_result", { eval_id, run_config_id, item_id: item.id })).output;

async function exportedRows(app, { eval_id }) {
  const exported = await app.open("export_results", { eval_id, format: "jsonl" });
  return (await exported.text())
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const USER = { model: "custom/user", max_turns: 4 };
const refund = { input: { text: "I want a refund." }, metadata: { user_goal: "Get order 17 refunded." } };

/** An agent that asks for the order's number and refunds it, a user who gives it once asked, and a judge. */
function shop({ model, lastText, body }) {
  if (model === "judge")
    return verdict({ correct: lastText.includes('calls refund with {"order":17}') ? "pass" : "fail" });
  if (model === "user") return lastText.includes("Refunded") ? "Thanks! [END]" : "User: It is order 17.";
  if (body.messages.at(-1).role === "tool") return "Refunded.";
  return lastText.includes("17") ? { calls: [{ name: "refund", arguments: { order: 17 } }] } : "Which order?";
}

const startShop = (script = shop, items = [refund]) =>
  startEval(script, {
    items,
    config: { system: "Secret rules", described_tools: [{ name: "refund", result: "ok" }], simulated_user: USER },
    judge: { type: "llm", model: "custom/judge", rubric: "The order is refunded." },
  });

describe("scripted turns", () => {
  test("are sent one after another with the history, and are part of the output's key", async () => {
    const items = [["And twice that?", "And again?"], '["Minus one?"]', undefined].map((user_turns) => ({
      input: { text: "Two and two?" },
      expected: "Turn 3",
      metadata: { user_turns },
    }));
    const { app, suite, model } = await startEval(({ userTexts }) => `Turn ${userTexts.length}`, { items });
    expect((await app.call("estimate_eval", suite.ids)).calls).toBe(6);
    expect((await suite.run()).summary.mean).toBeCloseTo(1 / 3);
    expect(model.requests).toHaveLength(6);
    const last = model.requests.find(({ lastText }) => lastText === "And again?");
    expect(last.body.messages.map(({ content }) => content)).toEqual(
      expect.arrayContaining(["Two and two?", "Turn 1", "And twice that?", "Turn 2"]),
    );
    expect((await outputOf(app, suite.ids, suite.items[1])).conversation).toEqual({
      ended: "script",
      turns: [
        { role: "assistant", content: "Turn 1" },
        { role: "user", content: "Minus one?" },
        { role: "assistant", content: "Turn 2" },
      ],
    });
    expect((await exportedRows(app, suite.ids)).map(({ conversation }) => conversation?.length)).toEqual([
      5,
      3,
      undefined,
    ]);

    const anyTurn = await suite.addJudge({ type: "contains", values: ["Turn 1"], of: "answers" });
    expect((await suite.run({ eval_config_id: anyTurn.id })).summary.mean).toBe(1);
    expect(model.requests).toHaveLength(6);
  });

  test.each([
    [{ "User turns": ["And again?"] }, true],
    [{ note: "The user turns it off." }, false],
  ])("with the metadata %j, whether an export has a column for them is %s", async (metadata, hasColumn) => {
    const { app, suite } = await startEval(() => "4", {
      items: [{ input: { text: "2 + 2?" }, expected: "4", metadata }],
    });
    await suite.run();
    const exported = await app.open("export_results", { eval_id: suite.ids.eval_id, format: "csv" });
    expect((await exported.text()).split("\n")[0].includes("conversation")).toBe(hasColumn);
  });
});

describe("a simulated user", () => {
  test("pursues its goal until it is met, and the judge reads the whole conversation", async () => {
    const { app, suite, model } = await startShop();
    expect((await suite.run()).summary.mean).toBe(1);
    expect(model.requests.map((request) => request.model)).toEqual(["task", "user", "task", "task", "user", "judge"]);
    const { conversation, text } = await outputOf(app, suite.ids, suite.items[0]);
    expect(text).toBe("Refunded.");
    expect(conversation.ended).toBe("user");
    const [, , , lastOfAgent, lastOfUser, judge] = model.requests;
    expect(judge.lastText).toContain(
      'assistant: Which order?\n\nuser: It is order 17.\n\nassistant: [calls refund with {"order":17}]\n\ntool: ok\n\nassistant: Refunded.',
    );
    expect(JSON.stringify(lastOfAgent.body)).not.toContain("Get order");
    expect(lastOfUser.system).toContain("Get order 17 refunded.");
    expect(JSON.stringify(lastOfUser.body)).not.toMatch(/Secret rules|calls refund/);
  });

  test("has its turns in an export of the results, and the run config's export has the described tools", async () => {
    const { app, suite } = await startShop();
    await suite.run();
    const { turns } = (await outputOf(app, suite.ids, suite.items[0])).conversation;
    expect(turns[1]).toEqual({ role: "user", content: "It is order 17." });
    expect(await exportedRows(app, suite.ids)).toMatchObject([{ output: "Refunded.", conversation: turns }]);
    const config = await app.open("export_run_config", { id: suite.config.id });
    expect((await config.json()).described_tools).toEqual([{ name: "refund", result: "ok" }]);
  });

  test("stops at its turn limit, and its own fault or a missing goal is an error and no score", async () => {
    const items = [refund, { ...refund, metadata: { user_goal: "Stay silent." } }, { input: refund.input }];
    const stubborn = (request) => {
      if (request.model === "task") return "Which order?";
      return request.system.includes("Stay silent") ? "" : shop(request);
    };
    const { app, suite } = await startShop(stubborn, items);
    const { job, summary } = await suite.run();
    expect(summary).toMatchObject({ mean: 0, scored: 1, errors: 2 });
    const { conversation } = await outputOf(app, suite.ids, suite.items[0]);
    expect([conversation.ended, conversation.turns.length]).toEqual(["turn_limit", 7]);
    const errors = (await app.call("list_job_errors", { id: job.id })).items.map(({ message }) => message).join("\n");
    expect(errors).toContain("custom/user, said nothing");
    expect(errors).toContain("Give the item a `user_goal`");
  });

  test("has its calls under the job's ceiling", async () => {
    const { app, suite, model } = await startShop();
    const { job } = await suite.run({ budget: { calls: 4 } });
    expect(job.status).toBe("paused");
    expect(model.requests.map((request) => request.model)).toEqual(["task", "user", "task", "task"]);
    const derived = await app.asAgent("derive_run_config", { id: suite.config.id, system: "Other rules" });
    expect(derived.simulated_user).toEqual(USER);
    const elsewhere = { ...USER, base_url: model.url };
    await expect(app.asAgent("derive_run_config", { id: suite.config.id, simulated_user: elsewhere })).rejects.toThrow(
      "Only a person can set base_url",
    );
  });

  test("that differs between two run configs confirms no gain", async () => {
    const items = Array.from({ length: 12 }, (_, n) => ({ input: { text: `Refund ${"x".repeat(n)}` }, split: "test" }));
    const { app, suite } = await startShop(
      (request) => (request.system.includes("Give up") ? "[END]" : shop(request)),
      items.map((item) => ({ ...item, metadata: { user_goal: "Give up." } })),
    );
    const simulated_user = { ...USER, goal: "Help with {{text}}" };
    const easier = await app.asAgent("derive_run_config", { id: suite.config.id, simulated_user });
    const job_ids = [];
    for (const { id } of [suite.config, easier]) {
      const request = { eval_id: suite.evaluation.id, run_config_id: id, split: "test" };
      job_ids.push((await waitForJob(app, (await app.asAgent("run_eval", request, await funded(app))).job_id)).id);
    }
    expect((await app.asAgent("compare_run_configs", { job_ids })).comparisons[0]).toMatchObject({
      verdict: "better",
      gain_confirmed: false,
      note: expect.stringContaining("the same simulated user"),
    });
  });
});

describe("an app in a conversation", () => {
  const items = ["Ann", "Bob"].map((name) => ({
    input: `I am ${name}`,
    expected: `I am ${name} / Who am I? / 3`,
    metadata: { user_turns: ["Who am I?"] },
  }));
  const folder = () =>
    makeFolder({
      "bot.mjs": `const said = {};
        export default (input, { session_id, messages }) =>
          [...(said[session_id] = [...(said[session_id] ?? []), input]), messages.length].join(" / ");`,
      "bot.py": [
        "said = {}",
        "def main(input, session_id, messages):",
        "    said.setdefault(session_id, []).append(input)",
        "    return ' / '.join([*said[session_id], str(len(messages))])",
      ].join("\n"),
    });

  test.for(["bot.mjs", ...(python ? ["bot.py"] : [])])(
    "%s gets a session id for each repeat of each item",
    async (file) => {
      const program = functionAt(folder().path(file));
      const { run } = await makeAppEval(await startWorkbench(), { program }, { items });
      expect((await run({ repeats: 2 })).summary).toMatchObject({ mean: 1, outputs: 4 });
    },
  );

  test("at an address talks to a simulated user, and each turn counts as a call", async () => {
    const endpoint = await startEndpoint(({ json }) => ({
      output: json().q.includes("17") ? "Refunded." : "Which order?",
      tool_calls: [{ name: "log", arguments: {}, result: "ok" }],
      cost_usd: 0.01,
    }));
    const workbench = await startWorkbench({ model: await startModel(shop) });
    const program = { type: "http", url: endpoint.url, body: { q: "{{message}}", thread: "{{session_id}}" } };
    const item = { input: { plan: "gold", message: "A refund!" }, expected: "Refunded.", metadata: refund.metadata };
    const suite = await makeAppEval(workbench, { program }, { items: [item] });
    const { id } = await workbench.call("derive_run_config", { id: suite.config.id, simulated_user: USER });
    const ids = { ...suite.ids, run_config_id: id };
    expect((await workbench.call("estimate_eval", ids)).calls).toBe(7);
    expect((await suite.run(ids)).summary.mean).toBe(1);
    const [first, second] = endpoint.requests.map(({ text }) => JSON.parse(text));
    expect([first.q, second]).toEqual(["A refund!", { q: "It is order 17.", thread: first.thread }]);
    expect(await outputOf(workbench, ids, suite.items[0])).toMatchObject({ cost_usd: 0.02, tool_calls: { length: 2 } });
  });
});
