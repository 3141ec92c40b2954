import { expect, test } from "vitest";
import { call, gemini, replaying, result, sent, tools, user } from "./protocols.ts";
import { completion, KEY, startWith } from "./support.ts";

const refusal = (status, message, fields = {}) => ({ status, json: { error: { message, ...fields } } });
const hi = () => completion({ content: "Hi" });
const schema = { type: "object", properties: { label: { type: "string", description: "The intent" } } };
const system = { role: "system", text: "Rules" };
const afterCall = (...parts) => [user("Go"), { role: "assistant", parts: [...parts, call("a")] }, result("a")];
const tool_calls = [{ id: "c1", type: "function", function: { name: "look", arguments: "{}" } }];

const ollama =
  (shown, chat = hi) =>
  (request) => {
    if (request.path === "/api/ps") return { json: { models: [{ name: "qwen3:latest", context_length: 32_768 }] } };
    return request.path.startsWith("/api/") ? { json: shown } : chat(request);
  };

test("Gemini gets the results of parallel calls in one turn", async () => {
  const message =
    "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.";
  const { ask } = await startWith("google", ({ body }) =>
    body.contents[2].parts.length === 2 ? gemini() : refusal(400, message),
  );
  expect((await ask("google/gemini-2.5-flash", { tools, messages: [...afterCall(call("b")), result("b")] })).text).toBe(
    "Hi",
  );
});

test.each([
  [
    "google/gemini-2.5-flash",
    ({ body }) =>
      body.generationConfig.responseMimeType
        ? refusal(400, "Function calling with a response mime type: 'application/json' is unsupported")
        : gemini([{ functionCall: { name: "look", args: {} } }]),
  ],
  [
    "groq/llama-3.3-70b-versatile",
    ({ body }) =>
      body.response_format
        ? refusal(400, "json mode cannot be combined with tool/function calling")
        : completion({}, { choices: [{ index: 0, message: { tool_calls }, finish_reason: "tool_calls" }] }),
  ],
  ["ollama/qwen3", ollama({}, ({ body }) => completion(body.response_format ? { content: "{}" } : { tool_calls }))],
])("%s can call a tool where there is also a schema, which it is shown once", async (model, answer) => {
  const { ask, provider } = await startWith(model.split("/")[0], answer);
  expect((await ask(model, { tools, schema })).toolCalls).toMatchObject([{ name: "look" }]);
  expect(provider.requests.at(-1).text.match(/The intent/g)).toHaveLength(1);
});

test("a local model is shown its schema, in the one system message, as well as held to it", async () => {
  const { ask, provider } = await startWith("ollama", ollama({}));
  await ask("ollama/qwen3", { schema, messages: [system, user("Go")] });
  expect(sent(provider)).toMatchObject({
    messages: [{ role: "system", content: expect.stringMatching(/^Rules\n\n.*The intent/) }, { role: "user" }],
    response_format: { json_schema: { schema } },
  });
});

test("Ollama gets the Modelfile's sampling where none is set, and earlier reasoning in the field that it reads", async () => {
  const parameters =
    'stop                           "<|im_end|>"\ntemperature                    0.6\ntop_p                          0.95';
  const { ask, provider } = await startWith("ollama", ollama({ parameters }));
  await ask("ollama/qwen3", { tools, messages: afterCall({ type: "reasoning", text: "Hm" }) });
  expect(sent(provider)).toMatchObject({ temperature: 0.6, top_p: 0.95 });
  expect(sent(provider).messages[1]).toEqual({
    role: "assistant",
    content: null,
    reasoning: "Hm",
    tool_calls: expect.anything(),
  });
  await ask("ollama/qwen3", { temperature: 0 });
  expect(sent(provider).temperature).toBe(0);
});

test("an Ollama cloud model, which is never loaded, has its full window, under any name", async () => {
  const shown = { remote_host: "https://ollama.com:443", model_info: { "gptoss.context_length": 131_072 } };
  const { models, provider } = await startWith("ollama", ollama(shown));
  expect(await models().window({ model: "ollama/gpt-oss:120b-cloud" })).toBe(131_072);
  expect(provider.requests.map(({ path }) => path)).toEqual(["/api/show"]);
  expect(await models().window({ model: "ollama/my-copy" })).toBe(131_072);
});

test("OpenRouter is asked to cache Claude's prefix, or a whole conversation, and no other model's", async () => {
  const { ask, provider } = await startWith("openrouter", hi);
  const marked = async (model, cache) => {
    await ask(`openrouter/${model}`, { cache, tools, messages: [system, ...afterCall()] });
    return sent(provider).messages.flatMap(({ content }) => (content?.[0].cache_control ? content[0].text : []));
  };
  expect(await marked("anthropic/claude-sonnet-4.5", true)).toEqual(["Rules", "Found"]);
  expect(await marked("anthropic/claude-sonnet-4.5", "prefix")).toEqual(["Rules"]);
  expect(await marked("anthropic/claude-sonnet-4.5", undefined)).toEqual([]);
  expect(await marked("openai/gpt-5", true)).toEqual([]);
});

test("OpenRouter's own cost is what is spent, a fee is reserved for from then on, and its variants have prices", async () => {
  const usage = {
    prompt_tokens: 10,
    completion_tokens: 5,
    cost: 0.02,
    prompt_tokens_details: { cache_write_tokens: 8 },
  };
  const { ask, failure, models, grant } = await startWith("openrouter", () => completion({ content: "Hi" }, { usage }));
  const model = "openrouter/anthropic/claude-sonnet-4.5";
  const grantId = await grant({ usd: 0.05 });
  for (const _ of [1, 2]) {
    expect(await ask(`${model}:online`, {}, { grantId })).toMatchObject({
      costUsd: 0.02,
      usage: { cache_write_tokens: 8 },
    });
  }
  expect((await failure(`${model}:online`, {}, { grantId })).kind).toBe("budget");
  expect((await models().describe({ model: `${model}:nitro` })).price).toMatchObject({ input: 3, output: 15 });
  expect((await models().describe({ model: "openrouter/any/model:free" })).price).toEqual({ input: 0, output: 0 });
});

test("Gemini at OpenRouter stays at the host that signed its thoughts, and goes on without them if that fails", async () => {
  const format = "google-gemini-v1";
  const signed = { type: "reasoning.encrypted", data: "sig", format };
  const reasoning_details = [{ type: "reasoning.text", text: "Hm", format }, signed];
  const { ask, provider } = await startWith("openrouter", () =>
    completion({ reasoning_details, tool_calls }, { provider: "Google AI Studio" }),
  );
  const model = "openrouter/google/gemini-3-flash-preview";
  const next = replaying(await ask(model, { tools }));
  await ask(model, next);
  expect(sent(provider).provider).toEqual({ order: ["google-ai-studio"], allow_fallbacks: false });
  expect(sent(provider).messages[1].reasoning_details).toEqual([signed]);

  const raw = '{"error":{"code":400,"message":"Corrupted thought signature.","status":"INVALID_ARGUMENT"}}';
  provider.answer = ({ body }) =>
    body.messages[1].reasoning_details ? refusal(400, "Provider returned error", { metadata: { raw } }) : hi();
  expect((await ask(model, next)).text).toBe("Hi");
});

test.each(["deepseek-v4-flash", "deepseek-reasoner"])(
  "%s gets JSON mode, and reasoning with a reply that lost its own",
  async (name) => {
    const { ask, provider } = await startWith("deepseek", ({ body }) => {
      if (body.response_format?.type === "json_schema")
        return refusal(400, "This response_format type is unavailable now");
      const lacks = body.messages.some((message) => message.role === "assistant" && !("reasoning_content" in message));
      return lacks
        ? refusal(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        : hi();
    });
    await ask(`deepseek/${name}`, { tools, messages: afterCall() });
    expect((await ask(`deepseek/${name}`, { schema })).warnings).toEqual([]);
    expect(sent(provider).response_format).toEqual({ type: "json_object" });
    expect(JSON.stringify(sent(provider).messages)).toContain("The intent");
    expect(provider.requests).toHaveLength(2);
  },
);

test("Groq gets no reasoning_content, and its 413 is a limit of tokens a minute that counts the output limit", async () => {
  const { ask, failure, provider } = await startWith("groq", ({ body, text }) => {
    if (!body) return { json: { data: [] } };
    if (text.includes("reasoning_content")) return refusal(400, "property 'reasoning_content' is unsupported");
    const requested = Math.ceil(text.length / 10) + body.max_tokens;
    const message = `Request too large for model \`m\` in organization \`org\` service tier \`on_demand\` on tokens per minute (TPM): Limit 8000, Requested ${requested}, please reduce your message size and try again.`;
    if (requested > 8000) return refusal(413, message, { type: "tokens", code: "rate_limit_exceeded" });
    return completion({}, { choices: [{ index: 0, message: { content: "Hi" }, finish_reason: "stop" }] });
  });
  const model = "groq/openai/gpt-oss-120b";
  const request = {
    tools,
    messages: afterCall({ type: "reasoning", text: "Hm" }),
    maxOutputTokens: 29_000,
    minOutputTokens: 1000,
  };
  expect((await ask(model, request)).outputLimit).toBeGreaterThan(7900);
  await ask(model, request);
  expect(provider.requests.filter(({ body }) => body)).toHaveLength(3);

  expect(await failure(model, { maxOutputTokens: 29_000 })).toMatchObject({
    needsUser: true,
    message: expect.stringMatching(/Lower it to 7,9\d\d/),
  });
  expect(await failure(model, { messages: [user("word ".repeat(20_000))] })).toMatchObject({ kind: "bad_request" });
});

test("a compatible server's address may have Azure's api-version, and no other query", async () => {
  const { app, ask, provider } = await startWith("lab", hi);
  const path = "/openai/deployments/d/chat/completions?api-version=2024-10-21";
  await app.call("save_provider", { name: "lab", base_url: provider.url + path, api_key: KEY });
  await ask("lab/d");
  expect(provider.requests).toMatchObject([{ path, headers: { "api-key": KEY } }]);
  expect((await app.refusal("save_provider", { name: "lab", base_url: `${provider.url}?key=secret` })).status).toBe(
    400,
  );
});
