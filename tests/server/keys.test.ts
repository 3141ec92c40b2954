// @module-tag slow
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { answerRightly, makeEval } from "../support/evals.ts";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli, startServer } from "../support/process.ts";
import { readSpec } from "./spec.ts";

const SAVED_KEY = "sk-planted-in-settings";
const ENVIRONMENT_KEY = "sk-planted-in-the-environment";
const TOOL_SECRET = "sk-planted-for-a-tool";
const PLANTED = /sk-planted[\w-]*/g;

/** Answers the first item, and quotes the request's key in its refusal of all else. */
const echoKey = (request) =>
  request.lastText === "Question 0"
    ? answerRightly(request)
    : request.fail(400, `Refused, with ${request.headers.authorization}`);

test("a planted key goes to its own provider's header, and nowhere else", async () => {
  const [lab, router, other] = [await startModel(echoKey), await startModel(echoKey), await startModel(echoKey)];
  const env = { OPENROUTER_API_KEY: ENVIRONMENT_KEY, OPENROUTER_BASE_URL: router.url, WHETSTONE_CHAT_DEBUG_LOG: "1" };
  const server = await startServer({ env, model: other });
  /** Every text that left the server, by where it came from. */
  const seen = {};

  await server.call("save_provider", { name: "lab", base_url: lab.url, api_key: SAVED_KEY });
  await server.call("save_provider", { name: "other", base_url: other.url });
  const connection = { transport: "http", url: other.url };
  await server.call("create_tool_server", { name: "Tools", connection, secrets: { authorization: TOOL_SECRET } });
  seen.badKey = (await server.refusal("save_provider", { name: "lab", api_key: `${SAVED_KEY} x` })).message;

  const suite = await makeEval(server, { items: 2, config: { model: "lab/task" } });
  const configs = [
    suite.config,
    await suite.addRunConfig({ model: "openrouter/task" }),
    await suite.addRunConfig({ model: "other/task" }),
    await suite.addRunConfig({ model: "custom/task", base_url: other.url }),
  ];
  const { operations } = await readSpec(server);
  for (const config of configs) {
    const { job } = await suite.run({ run_config_id: config.id });
    const tried = await server.refusal("try_run_config", { id: config.id, item_id: suite.items[1].id });
    seen[`try ${config.model}`] = tried.message;
    const chat = await server.call("create_conversation", { model: config.model });
    await server.call("send_message", { id: chat.id, content: "Hello" });
    await expect.poll(() => server.call("get_conversation", { id: chat.id })).toMatchObject({ can_retry: true });
    const known = { ...suite.ids, run_config_id: config.id, item_id: suite.items[1].id, model: config.model };
    Object.assign(seen, await readEverything(server, operations, known, [job.id, config.id, chat.id]));
  }
  const backup = join(tempDir(), "backup.db");
  seen.backupCommand = JSON.stringify(await runCli(["backup", backup, "--data", server.dataDir]));
  seen.backup = readFileSync(backup, "latin1");

  // A key doesn't follow its provider to a new address.
  await server.call("save_provider", { name: "lab", base_url: other.url });
  await server.call("save_provider", { name: "openrouter", base_url: other.url });
  await suite.run({ fresh: true });
  await server.refusal("try_run_config", { id: configs[1].id, item_id: suite.items[0].id });

  const holders = readdirSync(server.dataDir, { recursive: true })
    .map((name) => join(server.dataDir, name))
    .filter((path) => statSync(path).isFile() && readFileSync(path, "latin1").match(PLANTED));
  expect(holders.length).toBeGreaterThan(0);
  expect(holders.filter((path) => !/whetstone\.db/.test(path) || statSync(path).mode & 0o077)).toEqual([]);

  seen.log = JSON.stringify(await server.kill("SIGTERM"));
  seen.bodies = JSON.stringify([lab, router].flatMap(({ requests }) => requests.map(({ body }) => body)));
  seen.otherProvider = JSON.stringify(other.requests);
  const keysSentTo = ({ requests }) => new Set(JSON.stringify(requests.map(({ headers }) => headers)).match(PLANTED));
  expect([keysSentTo(lab), keysSentTo(router)]).toEqual([new Set([SAVED_KEY]), new Set([ENVIRONMENT_KEY])]);
  expect(Object.keys(seen).filter((place) => seen[place].match(PLANTED))).toEqual([]);

  // The search did reach the places that an echo gets to.
  const redacted = Object.keys(seen).filter((place) => seen[place].includes("Refused, with Bearer [key]"));
  for (const place of ["try lab", "try openrouter", "list_job_errors", "export_conversation", "backup"]) {
    expect(redacted).toContainEqual(expect.stringContaining(place));
  }
  expect(other.requests.map(({ lastText }) => lastText)).toContain("Question 1");
});

/** The answer of every GET route in the spec, exports included, with each of `ids` for its `id`. */
async function readEverything(server, operations, known, ids) {
  const answers = {};
  for (const { method, operationId, parameters, responses } of operations) {
    if (method !== "GET" || responses[200].content["text/event-stream"]) continue;
    for (const id of ids) {
      const wanted = parameters.filter(({ name, required }) => required || name === "eval_id");
      const input = Object.fromEntries(wanted.map(({ name }) => [name, known[name] ?? id]));
      answers[`${operationId} ${id}`] = await server.open(operationId, input).then(
        (response) => response.text(),
        (error) => error.message,
      );
    }
  }
  return answers;
}
