import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { AwsV4Signer } from "aws4fetch";
import { expect, test } from "vitest";
import { tempDir } from "../support/files.ts";
import { call, claude, gemini, outputText, responses, result, sent, tools, user } from "./protocols.ts";
import { completion, KEY, startModels, startProvider, startWith } from "./support.ts";

const chat = () =>
  completion(
    {},
    {
      object: "chat.completion",
      choices: [{ index: 0, message: { role: "assistant", content: "Hi" }, finish_reason: "stop" }],
      usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 },
    },
  );
const BEDROCK_USAGE = { inputTokens: 10, outputTokens: 5, totalTokens: 15 };
const converse = () => ({
  json: {
    output: { message: { role: "assistant", content: [{ text: "Hi" }] } },
    stopReason: "end_turn",
    usage: BEDROCK_USAGE,
  },
});
const CLAUDE = "us.anthropic.claude-sonnet-4-5-20250929-v1:0";
const bearer = { authorization: `Bearer ${KEY}` };

/** The model, its variables for the address and the key, its answer, and the request for an effort of "high". */
const CLOUDS = [
  [
    "azure/gpt-5-mini",
    "AZURE_OPENAI_ENDPOINT",
    "AZURE_OPENAI_API_KEY",
    () => responses([outputText("Hi")]),
    {
      path: "/openai/v1/responses",
      headers: { "api-key": KEY },
      body: { max_output_tokens: 5000, store: false, reasoning: { effort: "high" } },
    },
  ],
  [
    `bedrock/${CLAUDE}`,
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    "AWS_BEARER_TOKEN_BEDROCK",
    converse,
    {
      path: `/model/${encodeURIComponent(CLAUDE)}/converse`,
      headers: bearer,
      body: {
        inferenceConfig: { maxTokens: 5000 },
        additionalModelRequestFields: { thinking: { budget_tokens: 4000 } },
      },
    },
  ],
  [
    "vertex/gemini-2.5-flash",
    "GOOGLE_VERTEX_BASE_URL",
    "GOOGLE_VERTEX_API_KEY",
    () => gemini(),
    {
      path: "/publishers/google/models/gemini-2.5-flash:generateContent",
      headers: { "x-goog-api-key": KEY },
      body: { generationConfig: { maxOutputTokens: 5000, thinkingConfig: { thinkingBudget: 4000 } } },
    },
  ],
  [
    "groq/openai/gpt-oss-120b",
    "GROQ_BASE_URL",
    "GROQ_API_KEY",
    chat,
    { path: "/openai/v1/chat/completions", headers: bearer, body: { max_tokens: 5000, reasoning_effort: "high" } },
  ],
  [
    "deepseek/deepseek-v4-flash",
    "DEEPSEEK_BASE_URL",
    "DEEPSEEK_API_KEY",
    chat,
    {
      path: "/chat/completions",
      headers: bearer,
      body: { max_tokens: 5000, thinking: { type: "enabled" }, reasoning_effort: "high" },
    },
  ],
  [
    "mistral/mistral-small-latest",
    "MISTRAL_BASE_URL",
    "MISTRAL_API_KEY",
    chat,
    { path: "/chat/completions", headers: bearer, body: { max_tokens: 5000, reasoning_effort: "high" } },
  ],
];

test.each(CLOUDS)(
  "%s is called from the environment or Settings, only once picked",
  async (model, address, key, answer, request) => {
    const [provider, elsewhere] = [await startProvider(answer), await startProvider(answer)];
    const { app, ask, failure } = await startModels({ env: { [address]: provider.url, [key]: KEY } });
    await Promise.all([app.call("list_providers"), app.call("list_models")]);
    expect(provider.requests).toEqual([]);

    const reply = await ask(model, { maxOutputTokens: 5000, parameters: { reasoning_effort: "high" } });
    expect(reply).toMatchObject({ text: "Hi", usage: { input_tokens: 10, output_tokens: 5 }, warnings: [] });
    expect(reply.costUsd).toBeGreaterThan(0);
    expect(provider.requests).toMatchObject([request]);

    await app.call("save_provider", { name: model.split("/")[0], base_url: elsewhere.url, api_key: "saved-key" });
    expect((await ask(model)).text).toBe("Hi");
    expect(JSON.stringify(elsewhere.requests)).toMatch(new RegExp(`^(?!.*${KEY}).*saved-key`));
    elsewhere.answer = () => ({ status: 401, json: { message: "Wrong: saved-key" } });
    expect(await failure(model)).toMatchObject({ kind: "bad_key", message: "Wrong: [key]" });
  },
);

const THINKS = { parameters: { reasoning_effort: "high" } };
const NOT_FOR_THIS_MODEL = [
  [
    "bedrock/amazon.nova-pro-v1:0",
    THINKS,
    "reasoningConfig",
    { message: "Malformed input request: extraneous key [reasoningConfig] is not permitted" },
  ],
  [
    "bedrock/mistral.mistral-7b-instruct-v0:2",
    { messages: [{ role: "system", text: "Rules" }, user("Go")] },
    '"system":[{',
    { message: "This model doesn't support system messages. Try again without a system message." },
  ],
  [
    "mistral/mistral-large-latest",
    THINKS,
    "reasoning_effort",
    { object: "error", message: "reasoning_effort is not enabled for this model", code: "3051" },
  ],
  [
    "groq/llama-3.3-70b-versatile",
    { schema: { type: "object", properties: { label: { type: "string" } } } },
    "json_schema",
    { error: { message: "This model does not support response format `json_schema`.", param: "response_format" } },
  ],
];

test.each(NOT_FOR_THIS_MODEL)(
  "%s is asked again without what it alone refuses",
  async (model, request, field, json) => {
    const [host, name] = model.split("/");
    const answer = host === "bedrock" ? converse : chat;
    const { app, ask } = await startWith(host, ({ text }) => (text.includes(field) ? { status: 400, json } : answer()));
    expect((await ask(model, request)).text).toBe("Hi");
    const { items } = await app.call("list_providers");
    expect(items.find((each) => each.name === host).adaptations).toMatchObject([{ model: name }]);
  },
);

test("an Azure address with a dated version gets Chat Completions, and the limit in the field that its model takes", async () => {
  const message =
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.";
  const { app, ask, provider } = await startWith("azure", ({ body }) =>
    body?.max_tokens ? { status: 400, json: { error: { message } } } : chat(),
  );
  const base_url = `${provider.url}/openai/deployments/gpt-5/chat/completions?api-version=2025-01-01-preview`;
  await app.call("save_provider", { name: "azure", base_url, api_key: KEY });
  expect(await app.call("test_provider", { name: "azure" })).toEqual({ ok: true, message: "Connected." });
  await ask("azure/gpt-5");
  await ask("azure/production");
  expect(
    provider.requests.map(({ path, body }) => [
      path.replace("?api-version=2025-01-01-preview", "?"),
      body?.max_completion_tokens,
    ]),
  ).toEqual([
    ["/openai/models?", undefined],
    ["/openai/deployments/gpt-5/chat/completions?", 100],
    ["/openai/deployments/production/chat/completions?", undefined],
    ["/openai/deployments/production/chat/completions?", 100],
  ]);
});

test("Bedrock's signature covers the body as it is sent, and its secrets are neither sent nor shown", async () => {
  const provider = await startProvider(converse);
  const env = {
    AWS_ENDPOINT_URL_BEDROCK_RUNTIME: provider.url,
    AWS_REGION: "eu-west-1",
    AWS_ACCESS_KEY_ID: "AKID",
    AWS_SECRET_ACCESS_KEY: KEY,
    AWS_SESSION_TOKEN: "session-token",
  };
  const { ask, failure } = await startModels({ env });
  await ask(`bedrock/${CLAUDE}`, { parameters: { extra_body: { requestMetadata: { team: "a" } } } });
  const [{ path, headers, text, body }] = provider.requests;
  const credentials = { accessKeyId: "AKID", secretAccessKey: KEY, sessionToken: "session-token", region: "eu-west-1" };
  const signer = new AwsV4Signer({
    ...credentials,
    url: provider.url + path,
    body: text,
    service: "bedrock",
    datetime: headers["x-amz-date"],
  });
  expect(headers.authorization).toBe(await signer.authHeader());
  expect(body.requestMetadata).toEqual({ team: "a" });
  expect(JSON.stringify(provider.requests)).not.toContain(KEY);

  for (const [status, message, kind] of [
    [403, "The canonical string should have been x-amz-security-token:session-token", "bad_key"],
    [400, "The provided model identifier is invalid.", "unavailable"],
    [400, "Input is too long for requested model.", "overflow"],
    [429, "Too many tokens per day, please wait before trying again.", "quota"],
  ]) {
    provider.answer = () => ({ status, json: { message } });
    expect(await failure(`bedrock/${CLAUDE}`)).toMatchObject({
      kind,
      message: message.replace("session-token", "[key]"),
    });
  }
});

/** One message of AWS's binary event stream. */
function frame(type, payload) {
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const withChecksum = (bytes) => Buffer.concat([bytes, uint32(crc32(bytes))]);
  const header = (name, value) =>
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);
  const headers = Buffer.concat([header(":message-type", "event"), header(":event-type", type)]);
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = withChecksum(Buffer.concat([uint32(16 + headers.length + body.length), uint32(headers.length)]));
  return withChecksum(Buffer.concat([prelude, headers, body]));
}

test("Bedrock streams, caches where asked, and keeps earlier tool results where tools are forbidden", async () => {
  const page = Buffer.concat([
    frame("contentBlockDelta", { contentBlockIndex: 0, delta: { text: "Hi" } }),
    frame("contentBlockStop", { contentBlockIndex: 0 }),
    frame("messageStop", { stopReason: "end_turn" }),
    frame("metadata", { usage: { ...BEDROCK_USAGE, cacheReadInputTokens: 90 } }),
  ]);
  const { ask, provider } = await startWith("bedrock", () => ({
    page,
    headers: { "content-type": "application/vnd.amazon.eventstream" },
  }));
  const messages = [
    { role: "system", text: "Rules" },
    user("Go"),
    { role: "assistant", parts: [call("a")] },
    result("a"),
    user("Sum up"),
  ];
  const deltas = [];
  const reply = await ask(
    `bedrock/${CLAUDE}`,
    { messages, tools, toolChoice: "none", cache: true },
    { onDelta: ({ text }) => deltas.push(text) },
  );
  expect([deltas, reply.usage.input_tokens, reply.warnings]).toEqual([["Hi"], 100, []]);
  const cachePoint = { cachePoint: { type: "default" } };
  expect(sent(provider).system).toEqual([{ text: "Rules" }, cachePoint]);
  expect(sent(provider).messages.at(-1).content).toEqual([
    { text: "Result of look: Found" },
    { text: "Sum up" },
    cachePoint,
  ]);
});

test("Vertex signs in with the file that is named, for Gemini and Claude, and says what is wrong with it", async () => {
  const provider = await startProvider(({ path }) => {
    if (path === "/token") return { json: { access_token: "short-lived", expires_in: 3600 } };
    return path.includes("anthropic") ? claude() : gemini();
  });
  const [file, identity] = ["my credentials.json", "identity"].map((name) => join(tempDir(), name));
  const project = "/v1/projects/p/locations/global";
  const { ask, failure, spent } = await startModels({
    env: { GOOGLE_VERTEX_BASE_URL: provider.url + project, GOOGLE_APPLICATION_CREDENTIALS: file },
  });
  expect(await failure("vertex/gemini-2.5-flash")).toMatchObject({
    kind: "bad_key",
    message: expect.stringContaining("no such file"),
  });
  expect(await spent()).toBeUndefined();

  writeFileSync(identity, "identity");
  writeFileSync(
    file,
    JSON.stringify({
      type: "external_account",
      audience: "test",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${provider.url}/token`,
      credential_source: { file: identity },
    }),
  );
  await ask("vertex/gemini-2.5-flash");
  expect((await ask("vertex/claude-sonnet-4-5@20250929")).costUsd).toBeGreaterThan(0);
  expect(
    provider.requests.map(({ path, headers }) => [path, headers.authorization, headers["x-goog-api-key"]]),
  ).toEqual([
    ["/token", undefined, undefined],
    [`${project}/publishers/google/models/gemini-2.5-flash:generateContent`, "Bearer short-lived", undefined],
    ["/token", undefined, undefined],
    [`${project}/publishers/anthropic/models/claude-sonnet-4-5@20250929:rawPredict`, "Bearer short-lived", undefined],
  ]);
});

test("a server that the user added under a name that is now built in stays a compatible server", async () => {
  const provider = await startProvider(() => completion({ content: "Hi" }));
  const { app, ask, store } = await startModels();
  const row = { name: "bedrock", base_url: JSON.stringify(provider.url), max_concurrency: null };
  await store().write((tx) => tx.insertInto("providers").values(row).execute());
  expect(await app.call("save_provider", { name: "bedrock", max_concurrency: 2 })).toMatchObject({ built_in: false });
  expect(await app.call("save_provider", { name: "mistral", base_url: provider.url })).toMatchObject({
    built_in: false,
  });
  await Promise.all([ask("bedrock/m"), ask("mistral/m")]);
  expect(provider.requests.map(({ path }) => path)).toEqual(["/chat/completions", "/chat/completions"]);
});

test.for([
  ["bedrock", "/openai/v1"],
  ["vertex", "/v1/projects/p/locations/l/endpoints/openapi"],
])("a script that saves %s with its OpenAI-compatible address still gets a compatible server", async ([name, path]) => {
  const provider = await startProvider(() => completion({ content: "Hi" }));
  const { app, ask } = await startModels();
  await app.call("save_provider", { name, base_url: provider.url + path, api_key: "key" });
  expect((await ask(`${name}/m`)).text).toBe("Hi");
  expect(provider.requests.map((request) => request.path)).toEqual([`${path}/chat/completions`]);
});
