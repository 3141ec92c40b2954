// @module-tag slow
import { Client as ModernClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { readSpec } from "../server/spec.ts";
import { answerRightly, makeEval } from "../support/evals.ts";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { COMMAND, runCli, spawnCli, startServer } from "../support/process.ts";
import { numberedItems } from "../support/workspace.ts";

/** The official client for the revisions up to 2025-11-25, on the built command. */
async function connect(dataDir: string, ...flags: string[]) {
  const client = new Client({ name: "test", version: "1" });
  const args = [COMMAND, "mcp", "--data", dataDir, ...flags];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, stderr: "ignore" }));
  onTestFinished(() => client.close());
  async function texts(name: string, input: object, isError: boolean) {
    const result = await client.callTool({ name, arguments: input });
    const said = result.content.map(({ text }) => text);
    expect(result.isError ?? false, `${name}: ${said}`).toBe(isError);
    return said;
  }
  return {
    client,
    texts,
    call: async (name, input = {}) => JSON.parse((await texts(name, input, false))[0]),
    refusal: async (name, input = {}) => (await texts(name, input, true))[0],
  };
}

/** A server with items 0 to 9 in train, 10 to 19 in val and 20 to 29 in test. A call uses 1,000 tokens. */
async function setUp(...flags: string[]) {
  const usage = { prompt_tokens: 10, completion_tokens: 990 };
  const model = await startModel((request) => ({ text: answerRightly(request), usage }));
  const server = await startServer({ model });
  const items = numberedItems(30, (index) => ({ split: ["train", "val", "test"][Math.floor(index / 10)] }));
  const suite = await makeEval(server, { items, config: { parameters: { max_tokens: 1000 } } });
  const mcp = await connect(server.dataDir, ...flags);
  async function run(options = {}) {
    const { job_id } = await mcp.call("run_eval", { ...suite.ids, ...options });
    return (await mcp.call("wait_for_jobs", { ids: [job_id] })).jobs[0];
  }
  return { model, server, suite, mcp, run };
}

test("an agent runs an eval on the running server, and gets only overall figures of the test split", {
  tags: "smoke",
}, async () => {
  const { server, suite, mcp, run } = await setUp();
  expect(mcp.client.getInstructions()).toMatch(/test split is sealed[\s\S]*budget of \$5\.00 or 5M tokens/);
  const job = await run({ split: "test" });
  expect(await server.call("get_job", { id: job.id })).toMatchObject({ started_by: { kind: "agent" } });
  expect((await mcp.call("get_results", { job_ids: [job.id] })).results).toMatchObject([{ scored: 10, mean: 1 }]);

  const listed = await mcp.call("list_items", { task_id: suite.task.id });
  expect(listed.items.map(({ id }) => id).sort()).toEqual(
    suite.items
      .slice(0, 20)
      .map(({ id }) => id)
      .sort(),
  );
  expect(await mcp.refusal("call_operation", { name: "get_item", input: { id: suite.items[25].id } })).not.toMatch(
    /Question/,
  );
  expect(await mcp.refusal("run_eval", { ...suite.ids, split: "test", sample: 1 })).toMatch(/whole/);
});

test("nothing marked deny can be reached, and all that needs approval only by a tool that says so", async () => {
  const { model, server, suite, mcp } = await setUp();
  const { operations } = await readSpec(server);
  const marked = (policy) =>
    operations.filter((route) => route["x-agent-policy"] === policy).map((route) => route.operationId);
  const { tools } = await mcp.client.listTools();
  const asking = tools.filter(({ annotations }) => annotations.destructiveHint && !annotations.readOnlyHint);
  expect(asking.map(({ name }) => name).sort()).toEqual(marked("approval").sort());
  expect(Object.keys((await mcp.call("describe_operation")).operations).sort()).toEqual(
    [...marked("allow"), ...marked("approval")].sort(),
  );

  expect(marked("deny")).toEqual(expect.arrayContaining(["delete_task", "open_agent_session"]));
  for (const name of marked("deny")) {
    expect(await mcp.refusal(name)).toMatch(/^Only a person/);
    expect(await mcp.refusal("call_operation", { name })).toMatch(/^Only a person/);
  }
  for (const name of marked("approval")) {
    expect(await mcp.refusal("call_operation", { name, input: suite.ids })).toContain(`Call the tool ${name} itself`);
  }
  await mcp.refusal("call_operation", { name: "call_operation", input: { name: "run_eval", input: suite.ids } });
  expect(model.requests).toEqual([]);
});

test("the budget covers all of an agent's jobs, across a restart of the server, and it can't raise it", async () => {
  const { model, server, mcp, run } = await setUp("--budget-tokens", "15000");
  expect(await run({ split: "train" })).toMatchObject({ status: "succeeded" });
  await server.killAndRestart();
  const job = await run({ budget: { tokens: 1_000_000 } });
  expect(job).toMatchObject({ status: "paused", pause_reason: "budget" });
  await mcp.call("resume_job", { id: job.id, budget: { tokens: 1_000_000 } });
  expect((await mcp.call("wait_for_jobs", { ids: [job.id] })).jobs[0].status).toBe("paused");
  expect(model.requests).toHaveLength(14);
});

test("with no server, two clients share the folder, and one carries on when the other leaves", async () => {
  const dataDir = tempDir();
  const first = await connect(dataDir);
  const second = await connect(dataDir);
  expect((await runCli(["open", "--data", dataDir])).stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=/);
  const input = { name: "Triage", instruction: "Name the category." };
  const task = await first.call("call_operation", { name: "create_task", input });
  await first.client.close();

  const items = numberedItems(100, (index) => ({ input: `${index} ${"long ".repeat(300)}`, split: "train" }));
  await second.call("call_operation", { name: "add_items", input: { task_id: task.id, items } });
  const [page] = await second.texts("list_items", { task_id: task.id, limit: 100 }, false);
  expect(page.length).toBeLessThanOrEqual(40_000);
  expect(JSON.parse(page)).toMatchObject({ total: 100, next_cursor: expect.any(String) });
  expect(await second.refusal("list_items", { taks_id: task.id })).toMatch(
    /no field "taks_id". The fields are: task_id/,
  );
});

test("it prints nothing but the protocol, and ends with its input", async () => {
  const { child, ended } = spawnCli(["mcp"]);
  child.stdin.end();
  expect(await ended).toMatchObject({ code: 0, stdout: "" });
});

test("a client that speaks only revision 2026-07-28 gets the instructions and the tools", async () => {
  const { dataDir } = await startServer();
  const client = new ModernClient(
    { name: "test", version: "1" },
    { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  );
  const args = [COMMAND, "mcp", "--data", dataDir];
  await client.connect(new ModernTransport({ command: process.execPath, args, stderr: "ignore" }));
  onTestFinished(() => client.close());
  expect(client.getInstructions()).toMatch(/test split is sealed/);
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("run_eval");
  const { content } = await client.callTool({ name: "get_overview", arguments: {} });
  expect(JSON.parse(content[0].text)).toMatchObject({ tasks: [] });
});
