// @module-tag slow
import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { getRequestListener } from "@hono/node-server";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeEval, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { startHttpProxy } from "../support/proxies.ts";
import { makeRunConfig, makeTask } from "../support/workspace.ts";
import { createModernToolServer } from "./modern-tool-server.js";
import { createToolServer } from "./tool-server.js";

const TOKEN = "tok-5ecret";
const node = (...args) => ({ transport: "stdio", command: process.execPath, args });

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return server.address().port;
}

async function startHttpTools() {
  const server = createServer(async (request, response) => {
    const { authorization } = request.headers;
    if (authorization !== `Bearer ${TOKEN}`)
      return response.writeHead(403).end(`Unknown token ${authorization?.slice(7)}`);
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await createToolServer().connect(transport);
    await transport.handleRequest(request, response);
  });
  return { transport: "http", url: `http://127.0.0.1:${await listen(server)}/mcp` };
}

async function start(script?, env = {}) {
  const model = await startModel(script);
  const app = await startApp({ model, env });
  const task = await makeTask(app);
  async function addServer(connection?, secrets = { Authorization: `Bearer ${TOKEN}` }) {
    const { id } = await app.call("create_tool_server", {
      name: "Orders",
      connection: connection ?? (await startHttpTools()),
      secrets,
    });
    return id;
  }
  async function configWithTools(server_id, fields = {}) {
    const { tools } = await app.call("test_tool_server", { id: server_id });
    return makeRunConfig(app, task, { tools: tools.map(({ name }) => ({ server_id, name })), ...fields });
  }
  return {
    app,
    model,
    task,
    addServer,
    configWithTools,
    run: ({ id }) => app.call("try_run_config", { id, input: "Where is it?" }),
  };
}

const callsThenAnswers = (calls) => (request) => ({
  ...(request.toolResults.length > 0 ? { text: "Done" } : { text: "Looking", calls }),
  usage: { prompt_tokens: 10, completion_tokens: 1 },
});

test("a model uses a program's tools, the trace holds each step, and the program is ended", async () => {
  const calls = [{ name: "orders_find", arguments: { id: 7 } }, { name: "shop" }];
  const { model, addServer, configWithTools, run } = await start(callsThenAnswers(calls));
  const program = node(fileURLToPath(new URL("tool-server.js", import.meta.url)), "--stdio");
  const { output, usage } = await run(await configWithTools(await addServer(program, { SHOP: "Lisbon" })));
  expect(output).toMatchObject({ text: "Done", flaw: null, trace: [{ text: "Looking" }] });
  const [find, shop] = output.trace[0].calls;
  expect(find).toEqual({ name: "orders.find", arguments: '{"id":7}', result: "Order 7 has shipped", failed: false });
  expect(model.requests[1].toolResults).toEqual([find.result, expect.stringContaining("Lisbon")]);
  expect(usage).toMatchObject({ input_tokens: 20, output_tokens: 2 });
  expect(() => process.kill(Number(shop.result.split(" ").at(-1)), 0)).toThrow("ESRCH");
});

test("an agent can give a run config only tools that a person has picked for the task", async () => {
  const { app, task, addServer } = await start();
  const server_id = await addServer();
  const { tools } = await app.call("test_tool_server", { id: server_id });
  const [picked, other] = tools.map(({ name }) => [{ server_id, name }]);
  const { id } = await makeRunConfig(app, task, { tools: picked });
  const create = (task_id, tools) =>
    app.asAgent("create_run_config", { task_id, model: "custom/task", name: "Mine", tools });
  expect((await create(task.id, picked)).tools).toEqual(picked);
  await expect(app.asAgent("derive_run_config", { id, tools: other })).rejects.toThrow(
    "Only a person can give this task",
  );
  await expect(create((await makeTask(app)).id, picked)).rejects.toThrow("Only a person can give this task");
});

test("a model's mistakes come back as results that it can correct, and a huge result is clipped", async () => {
  const calls = [
    { name: "nothing" },
    { name: "orders_find", arguments: "{broken" },
    { name: "orders_find", arguments: { id: "x" } },
    { name: "dump" },
  ];
  const { addServer, configWithTools, run } = await start(callsThenAnswers(calls));
  const steps = (await run(await configWithTools(await addServer()))).output.trace[0].calls;
  expect(steps.map(({ failed }) => failed)).toEqual([true, true, true, false]);
  expect(steps[0].result).toContain("The tools are: orders_find, shop, dump.");
  expect(steps[3].result).toBe(`${"x".repeat(30_000)}\n[70000 more characters left out]`);
});

test("a model that never stops calling tools ends as unfinished", async () => {
  const { model, addServer, configWithTools, run } = await start(() => ({ calls: [{ name: "shop" }] }));
  const { output } = await run(await configWithTools(await addServer(), { parameters: { max_rounds: 3 } }));
  expect(model.requests).toHaveLength(3);
  expect(output.flaw.kind).toBe("unfinished");
  expect(output.trace.map(({ calls }) => calls[0].result !== null)).toEqual([true, true, false]);
});

test("a tool server that is gone is an error, and not an answer", async () => {
  const { app, addServer, configWithTools, run } = await start(callsThenAnswers([{ name: "shop" }]));
  const id = await addServer();
  const config = await configWithTools(id);
  await app.call("delete_tool_server", { id });
  await expect(run(config)).rejects.toMatchObject({ status: 424, message: expect.stringContaining("no tool server") });
});

test("a job scores the tools that were called, and pauses when their server can't be reached", async () => {
  const { app, addServer } = await start(callsThenAnswers([{ name: "orders_find", arguments: { id: 7 } }]));
  const server_id = await addServer();
  await app.call("test_tool_server", { id: server_id });
  const tools = [{ server_id, name: "orders.find" }];
  const suite = await makeEval(app, {
    items: 12,
    config: { tools },
    judge: { type: "tool_called", tool: "orders.find" },
  });
  expect((await suite.run({})).summary).toMatchObject({ mean: 1, errors: 0 });

  const reusedAfter = async (change) => {
    await app.call("update_tool_server", { id: server_id, secrets: { Authorization: `Bearer ${TOKEN}` }, ...change });
    return (await suite.run({})).job.reused;
  };
  expect(await reusedAfter({ name: "Renamed" })).toBe(12);
  expect(await reusedAfter({ name: "Orders", connection: await startHttpTools() })).toBe(0);

  await app.call("update_tool_server", { id: server_id, secrets: { Authorization: "Bearer expired" } });
  const job_id = await suite.start({ fresh: true });
  const job = await waitForJob(app, job_id);
  expect(job).toMatchObject({ status: "paused", progress: { error: 0 } });
  expect(JSON.stringify(job)).toContain("The tool server Orders failed");
});

test("a failed connection test says why, and no answer or error holds a secret", async () => {
  const { app, task, addServer } = await start();
  const secrets = { Authorization: "Bearer wrong-5ecret" };
  const refused = await addServer(undefined, secrets);
  const crashing = await addServer(node("-e", "console.error('Bad key', process.env.Authorization)"), secrets);
  const missing = await addServer({ transport: "stdio", command: "no-such-program" }, secrets);
  const failureOf = async (id) => (await app.refusal("test_tool_server", { id })).message;
  expect(await failureOf(refused)).toContain("Unknown token [secret]");
  expect(await failureOf(crashing)).toContain("Bad key [secret]");
  expect(await failureOf(missing)).toContain("no-such-program");

  const listing = await app.call("list_tool_servers");
  expect(listing.items[0].secret_names).toEqual(["Authorization"]);
  expect(JSON.stringify([listing, app.logs])).not.toContain("5ecret");
  const moved = await app.refusal("update_tool_server", { id: refused, connection: await startHttpTools() });
  expect(moved.message).toContain("Enter them again");
  await expect(makeRunConfig(app, task, { tools: [{ server_id: refused, name: "shop" }] })).rejects.toThrow(
    "Test its connection",
  );
});

const MODERN = node("tests/generate/modern-tool-server.js", "--stdio");

test.each(["stdio", "http"])("a server that speaks only revision 2026-07-28 works over %s", async (transport) => {
  const { model, addServer, configWithTools, run } = await start(
    callsThenAnswers([{ name: "stock", arguments: { region: "eu" } }]),
  );
  const { fetch } = createMcpHandler(createModernToolServer, { legacy: "reject" });
  const port = await listen(
    createServer(getRequestListener((request) => fetch(request), { overrideGlobalObjects: false })),
  );
  await run(
    await configWithTools(
      await addServer(transport === "stdio" ? MODERN : { transport, url: `http://127.0.0.1:${port}/mcp` }),
    ),
  );
  expect(model.requests.at(-1).toolResults).toEqual(["In stock in eu"]);
});

test("an https tool server is reached through HTTPS_PROXY, and a program is told of it", async () => {
  const { port, tunnels } = await startHttpProxy({ status: 502 });
  const env = { HTTPS_PROXY: `http://127.0.0.1:${port}`, OPENAI_API_KEY: "sk-test" };
  const { app, model, addServer, configWithTools, run } = await start(callsThenAnswers([{ name: "proxy" }]), env);
  // The proxy's own port, in a spelling that isn't exempt as loopback.
  const host = `[::ffff:7f00:1]:${port}`;
  await app.refusal("test_tool_server", { id: await addServer({ transport: "http", url: `https://${host}/mcp` }) });
  expect(tunnels[0].to).toBe(host);

  await run(await configWithTools(await addServer(MODERN)));
  expect(model.requests.at(-1).toolResults).toEqual([`${env.HTTPS_PROXY} undefined`]);
});

test("a skill's text is sent only when the model loads it, and as it was when the run config was made", async () => {
  const { app, model, task, run } = await start(
    callsThenAnswers([{ name: "load_skill", arguments: { name: "refunds" } }]),
  );
  const front = "\uFEFF---\r\nname: refunds\r\ndescription: >\r\n  When money\r\n  goes back\r\n---\r\n";
  const skill = await app.call("create_skill", { document: `${front}Refund within 30 days.` });
  const config = await makeRunConfig(app, task, { skill_ids: [skill.id] });
  await app.call("update_skill", { id: skill.id, document: `${front}Never refund.` });
  await run(config);
  expect(model.requests[0].system).toContain("- refunds: When money goes back");
  expect(JSON.stringify(model.requests[0].body)).not.toContain("30 days");
  expect(model.requests[1].toolResults).toEqual(["Refund within 30 days."]);
  expect((await app.refusal("create_skill", { document: "# No front matter" })).message).toContain("`name:`");
});
