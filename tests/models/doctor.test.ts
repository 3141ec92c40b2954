import { expect, test } from "vitest";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";
import { ableModel } from "./able-model.ts";
import { completion, startModels, startWith } from "./support.ts";

const statuses = ({ checks }) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

test("the command says what it costs, then what works, what was adapted, and that the model can be the assistant", async () => {
  const model = await startModel(ableModel);
  const flags = ["doctor", "--model", "custom/task", "--base-url", model.url];
  expect((await runCli([...flags, "--dry-run"])).stdout).toMatch(/6 small calls: about .* tokens and at most/);
  expect(model.requests).toEqual([]);

  const { code, stdout, stderr } = await runCli(flags);
  expect([code, stdout.match(/ works$/gm).length]).toEqual([0, 7]);
  expect(stderr).toContain("6 small calls");
  expect(stdout).toMatch(/Adapted:\n {2}Send the output limit as max_completion_tokens\.\nIt can be the assistant/);
  expect(model.requests).toHaveLength(7);

  model.script = (request) => request.fail(401, "Wrong key \u001b[2J");
  const refused = await runCli([...flags, "--json"]);
  expect([refused.code, model.requests.length]).toEqual([3, 8]);
  expect(JSON.parse(refused.stdout)).toMatchObject({ can_be_assistant: false, spent: { tokens: 0 } });
  expect(await runCli(["doctor", "--model", "openai/gpt-5"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("OPENAI_API_KEY"),
  });
});

test("a model that only chats, in a small window, is told apart, and what is repaired in its replies is named", async () => {
  const { app } = await startWith("lab", ({ body }) =>
    body
      ? completion({ content: "<think>Hm</think>Hello" }, { usage: null })
      : { json: { data: [{ id: "m", max_model_len: 4096 }] } },
  );
  await app.call("save_model_override", { model: "lab/m", price: { input: 1, output: 2 } });
  const { max_usd } = await app.call("estimate_model_check", { model: "lab/m" });
  const report = await app.call("check_model", { model: "lab/m" });
  expect(statuses(report)).toEqual({
    answer: "works",
    usage: "limited",
    stream: "works",
    tool_calls: "fails",
    tool_results: "skipped",
    schema: "fails",
    logprobs: "limited",
  });
  expect(report.adapted.toSorted()).toEqual([
    expect.stringContaining("all at once"),
    expect.stringContaining("<think>"),
  ]);
  expect(report.assistant_problems).toEqual(["it doesn't call tools", expect.stringContaining("4,096")]);
  expect(report.spent.unconfirmed_usd).toBeGreaterThan(0);
  expect(report.spent.unconfirmed_usd).toBeLessThanOrEqual(max_usd);
});

test("one call at a time will do, ignored results or an ignored limit will not, and no agent can start a check", async () => {
  const model = await startModel(({ body, toolResults }) => {
    if (!body.tools) return { text: "Hi", usage: { prompt_tokens: 10, completion_tokens: 600 } };
    return { calls: [{ name: "get_locker_code", arguments: { locker: toolResults.length ? "blue" : "red" } }] };
  });
  const { app } = await startModels({ model });
  const report = await app.call("check_model", { model: "custom/task" });
  expect(statuses(report)).toMatchObject({ tool_calls: "limited", tool_results: "works", usage: "fails" });
  expect(report.can_be_assistant).toBe(true);

  model.script = (request) => (request.toolResults.length ? "I don't know" : ableModel(request));
  expect((await app.call("check_model", { model: "custom/task" })).assistant_problems).toEqual([
    "it doesn't use the results of tools",
  ]);
  await expect(app.asAgent("check_model", { model: "custom/task" })).rejects.toMatchObject({ status: 403 });
});

test("tool calls that a server leaves as text are blamed on its template", async () => {
  const asText = '<tool_call>{"name": "get_locker_code", "arguments": {"locker": "red"}}</tool_call>';
  const model = await startModel((request) => (request.body.tools ? asText : ableModel(request)));
  const { app } = await startModels({ model });
  const report = await app.call("check_model", { model: "custom/task" });
  expect(report.can_be_assistant).toBe(false);
  expect(JSON.stringify(report)).toContain("Give the server a chat template");
});
