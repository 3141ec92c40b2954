// @module-tag slow
import { spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startEndpoint } from "../apps/support.ts";
import { startApp } from "../support/app.ts";
import { startModel } from "../support/model.ts";
import { startHttpProxy } from "../support/proxies.ts";
import { repository } from "./support.ts";

const hasPython = spawnSync("python3", ["--version"]).status === 0;

/** The passes and the requests that are expected of the fixtures are those of promptfoo 0.126 on the same files. */
async function project(
  fixture: string | Record<string, string>,
  script = ({ lastText }) => lastText.replace(/^Repeat: /, ""),
) {
  const model = await startModel(script);
  const repo = repository(typeof fixture === "string" ? {} : fixture, {
    MODEL_URL: model.url,
    APP_TOKEN: "t0ken-123456",
  });
  if (typeof fixture === "string") cpSync(`tests/fixtures/promptfoo/${fixture}`, repo.dir, { recursive: true });
  return { model, ...repo };
}

const passes = ({ results }) => results.map(({ mean, scored }) => `${Math.round(mean * scored)}/${scored}`).join(" ");
const PARROT = '{ id: "openai:chat:parrot", config: { apiBaseUrl: "{{ env.MODEL_URL }}" } }';

test("prompts from texts, files, chats and functions are filled in as promptfoo fills them", async () => {
  const { run, model } = await project("templates");
  const { code, json } = await run("promptfooconfig.yaml");
  expect([code, passes(json)]).toEqual([1, "3/4 2/4 2/4 2/4 3/4 3/4"]);
  const sent = model.requests.map(({ body }) => body.messages.map(({ content }) => content).join(" | "));
  expect(sent).toEqual(
    expect.arrayContaining([
      'Translate to French: Say "hi"',
      'Dear Sir, SAY "HI"',
      "Hoi, GOOD MORNING",
      "1. short, 2. kindplain French",
      "Answer in Irish. | Dear Ann",
      "Hello | Bonjour | Thanks in German",
      "Dutch!",
    ]),
  );
  expect(model.requests[0].body).toMatchObject({ temperature: 0, max_tokens: 50, top_p: 0.5 });
  await run();
  expect(model.requests, "a second run, which finds the config by itself, calls nothing").toHaveLength(sent.length);
});

test.runIf(hasPython)("a test passes when its checks and its code all do", async () => {
  const { run, read, write } = await project("assertions");
  const verdicts = async () => {
    await run("--save-baseline", "baseline.json");
    return read("baseline.json").match(/"(pass|fail) .*/g);
  };
  const lines = await verdicts();
  expect(lines).toHaveLength(20);
  for (const line of lines) expect(line).toMatch(/^"pass .*\b1\b|^"fail .*\b0\b/);

  write({ "length.cjs": "module.exports = () => false;" });
  expect((await verdicts()).find((line) => line.includes("pass a file"))).toMatch(/\b0\b/);
});

test.runIf(hasPython)(
  "endpoints, classes and Python functions run as providers, and a token is written nowhere",
  async () => {
    const { run, model, read } = await project("providers");
    const { json } = await run();
    expect(passes(json)).toBe("3/3 1/3 2/3 1/3 3/3");
    expect(model.requests.map(({ headers }) => headers.authorization)).toContain("Bearer t0ken-123456");
    expect(read(".whetstone/promptfooconfig.yaml.mjs")).not.toContain("t0ken");
  },
);

const endpointConfig = (url: string) => `prompts: ["{{said}}"]
providers: [{ id: "${url}", config: { body: { text: "{{prompt}}" }, transformResponse: json.text } }]
tests: [{ vars: { said: Hi }, assert: [{ type: equals, value: Hi }] }]`;

test("an endpoint's 503 is tried again", async () => {
  const endpoint = await startEndpoint(({ json }, response) =>
    endpoint.requests.length === 1 ? void response.writeHead(503).end("Busy") : json(),
  );
  const { code, json } = await repository({ "promptfooconfig.yaml": endpointConfig(endpoint.url) }).run();
  expect([code, passes(json), endpoint.requests.length]).toEqual([0, "1/1", 2]);
});

test("an https endpoint is reached through HTTPS_PROXY", async () => {
  const { port, tunnels } = await startHttpProxy({ status: 502 });
  // The proxy's own port, in a spelling that isn't exempt as loopback.
  const host = `[::ffff:7f00:1]:${port}`;
  const address = `http://127.0.0.1:${port}`;
  const env = { HTTPS_PROXY: address, https_proxy: address };
  await repository({ "promptfooconfig.yaml": endpointConfig(`https://${host}/chat`) }, env).run();
  expect(tunnels[0].to).toBe(host);
});

test("an assertion of no weight can't fail a test from inside a set", async () => {
  const config = `prompts: [Hi]
providers: [echo]
tests:
  - assert: [{ type: assert-set, assert: [{ type: equals, value: Hi }, { type: equals, value: Bye, weight: 0 }] }]`;
  expect(passes((await repository({ "promptfooconfig.yaml": config }).run()).json)).toBe("1/1");
});

test("tests that share a description get a number that no other test has", async () => {
  const config = `prompts: ["{{n}}"]
providers: [echo]
tests:
  - { description: Greets, vars: { n: 1 } }
  - { description: Greets (2), vars: { n: 2 } }
  - { description: Greets, vars: { n: 3 } }`;
  const { run, read } = repository({ "promptfooconfig.yaml": config });
  expect((await run("--save-baseline", "baseline.json")).code).toBe(0);
  expect(read("baseline.json").match(/Greets[^"]*/g)).toEqual(["Greets", "Greets (2)", "Greets (3)"]);
});

test("a rubric and code must both pass, and where the code is at fault there is no score", {
  tags: "smoke",
}, async () => {
  const assert = (code: string) => `[{ type: llm-rubric, value: Is kind }, { type: javascript, value: "${code}" }]`;
  const config = `prompts: ["{{said}}"]
providers: [${PARROT}]
defaultTest: { options: { provider: ${PARROT.replace("parrot", "judge")} } }
tests:
  - { vars: { said: Thanks }, assert: ${assert("true")} }
  - { vars: { said: Go away }, assert: ${assert("true")} }
  - { vars: { said: Cheers }, assert: ${assert("false")} }
  - { vars: { said: Please }, assert: ${assert("outptu.length > 0")} }`;
  const judge = (text: string) =>
    JSON.stringify({ reasoning: "So.", verdict: text.includes("Go away") ? "fail" : "pass" });
  const { run } = await project({ "promptfooconfig.yaml": config }, ({ model, lastText }) =>
    model === "judge" ? judge(lastText) : lastText,
  );
  const { code, json, stderr } = await run();
  expect([code, passes(json), json.results[0].errors]).toEqual([3, "1/3", 1]);
  expect(stderr).toContain("outptu is not defined");
});

test("what is unsupported is named, and makes the run incomplete", async () => {
  const config = `prompts: ["{{said}}"]
providers: [${PARROT}, "replicate:meta/llama"]
extensions: [file://hooks.js]
tests: [{ vars: { said: Hi }, assert: [{ type: contains, value: Hi }, { type: moderation }] }]`;
  const { code, json, stderr } = await (await project({ "promptfooconfig.yaml": config })).run();
  expect([code, passes(json)]).toEqual([3, "1/1"]);
  for (const name of ["`extensions`", "replicate:meta/llama", '"moderation"']) expect(stderr).toContain(name);
});

test("a mistake names its line, and nothing is called", async () => {
  const { run, write, model } = await project({});
  for (const [prompt, tests, message] of [
    ['"{% if %}"', "[{}]", /promptfooconfig.yaml:1: The template "\{% if %\}" can't be filled in/],
    ["Hi", "file://gone.csv", /promptfooconfig.yaml:3: There is no file gone.csv/],
    ["Hi", "[{ assert: [{ type: moderation }] }]", /None of its assertions can be run.*"moderation"/],
  ]) {
    write({ "promptfooconfig.yaml": `prompts: [${prompt}]\nproviders: [${PARROT}]\ntests: ${tests}` });
    expect(await run()).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  }
  expect(model.requests).toEqual([]);
});

test("a config is not imported as rows, and its code is not run", async () => {
  const { dir, write } = await project({});
  write({ "tests.cjs": `require("node:fs").writeFileSync(${JSON.stringify(join(dir, "ran"))}, "");` });
  const app = await startApp();
  const file = `prompts: [Hi]\nproviders: [echo]\ntests: file://${dir}/tests.cjs\n`;
  const upload = await app.call("upload_file", { name: "promptfooconfig.yaml" }, { file });
  expect((await app.refusal("preview_import", { upload_id: upload.id })).message).toContain('"whetstone run"');
  expect(existsSync(join(dir, "ran"))).toBe(false);
});
