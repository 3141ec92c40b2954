import { expect, test } from "vitest";
import { makeAppEval, startEndpoint, startWorkbench } from "./support.ts";

const AWKWARD = 'a "quote", a \\ and\n{{secrets.key}} & ?x=1#é/';
const answerRightly = ({ json }) => ({ output: json().input.text.replace("Question", "Answer") });

async function setUp(answer, program: object = {}, more = {}) {
  const endpoint = await startEndpoint(answer);
  const workbench = await startWorkbench();
  const definition = { program: { type: "http", ...program, url: endpoint.url + (program.url ?? "/ask") }, ...more };
  const suite = await makeAppEval(workbench, definition);
  const ask = async (input) => (await workbench.call("try_app", { id: suite.app.id, input })).output;
  return { ...suite, endpoint, workbench, ask };
}

test("by default an endpoint is sent the input and the prompts, and nothing else of the item", async () => {
  const { run, endpoint } = await setUp(answerRightly, {}, { prompts: { answer: "Be {{brief}}." } });
  expect((await run({ concurrency: 1 })).summary.mean).toBe(1);
  expect(endpoint.requests[0]).toMatchObject({ method: "POST", headers: { "content-type": "application/json" } });
  expect(endpoint.requests[0].text).toBe('{"input":{"text":"Question 0"},"prompts":{"answer":"Be {{brief}}."}}');
});

test("values go into JSON as JSON and into an address encoded, and paths read the endpoint's own answer", async () => {
  const reply = { choices: [{ message: { content: "Hi" } }], sources: [{ text: "A" }, { text: "B" }], context: 7 };
  const { ask, endpoint } = await setUp(
    () => reply,
    {
      url: "/users/{{q}}/ask?q={{Q}}",
      method: "PUT",
      body: '{"q": {{q}}, "n": {{n}}, "said": ["Asked: {{q}}"], "system": "{{prompts.answer}}"}',
      answer: { output: "choices[-1].message.content", context: "$.sources[*].text" },
    },
    { prompts: { answer: "Be brief." }, secrets: { key: "never-sent" } },
  );
  expect(await ask({ q: AWKWARD, n: 3 })).toMatchObject({ text: "Hi", context: ["A", "B"] });
  const [{ url, text, method }] = endpoint.requests;
  expect([method, url]).toEqual(["PUT", `/users/${encodeURIComponent(AWKWARD)}/ask?q=${encodeURIComponent(AWKWARD)}`]);
  expect(JSON.parse(text)).toEqual({ q: AWKWARD, n: 3, said: [`Asked: ${AWKWARD}`], system: "Be brief." });

  await expect(ask({ q: "..", n: 1 })).rejects.toThrow('can\'t be "." or ".."');
  await expect(ask({ q: "x", m: 1 })).rejects.toThrow("uses {{n}}, which this input lacks. Its columns are: q, m.");
  expect(endpoint.requests).toHaveLength(1);
});

test("a form is encoded as a form", async () => {
  const headers = { "Content-Type": "application/x-www-form-urlencoded" };
  const { ask } = await setUp(({ text }) => new URLSearchParams(text).get("q"), { headers, body: { q: "{{input}}" } });
  expect((await ask(AWKWARD)).text).toBe(AWKWARD);
});

test("headers that were copied from a browser arrive as typed, but for those that describe the other request's body", async () => {
  const { ask, endpoint } = await setUp(() => ({ output: "Hi" }), {
    headers: { "X-Team": "Zürich", "Content-Length": "7", "Transfer-Encoding": "identity", Expect: "100-continue" },
  });
  expect((await ask("Grüße")).text).toBe("Hi");
  const [{ headers, text }] = endpoint.requests;
  expect(JSON.parse(text).input).toBe("Grüße");
  expect(headers).toMatchObject({ "x-team": "Zürich", "content-length": String(Buffer.byteLength(text)) });
});

test("a file name with an accent arrives as typed", async () => {
  const headers = { "content-disposition": 'attachment; filename="café.txt"' };
  const { ask, endpoint } = await setUp(() => ({ output: "Hi" }), { headers });
  await ask("x");
  expect(endpoint.requests[0].headers).toMatchObject(headers);
});

const EVENTS = 'data: {"delta":"Hel"}\n\ndata: {"delta":"lo"}\n\ndata: {"sources":["A"]}\n\ndata: [DONE]\n\n';

test.for([
  ["text/plain", "4.50", {}, { text: "4.50" }],
  ["text/plain", '{"a": 1}', {}, { text: '{"a": 1}' }],
  ["application/json", '\ufeff{"output": {"a": 1}}', {}, { text: '{"a":1}' }],
  ["application/json", '{"a": 1}', { output: "$" }, { text: '{"a":1}' }],
  ["text/event-stream", EVENTS, { output: "delta", context: "sources" }, { text: "Hello", context: ["A"] }],
  ["text/event-stream", `${EVENTS}event: error\ndata: Overloaded\n\n`, { output: "delta" }, "error: Overloaded"],
  ["application/json", '{"answer": "Hi", "id": 1}', {}, 'nothing at "output". Its fields are: answer, id.'],
  ["application/json", '{"output": "Hi', {}, "is not JSON"],
  ["application/json", '{"output": "Hi", "cost_usd": -1}', {}, "cost_usd"],
  ["text/html", "<!doctype html><p>Sign in", {}, "answered with a web page"],
])("an answer as %s: %s", async ([type, body, answer, expected]) => {
  const { ask } = await setUp((_, response) => response.writeHead(200, { "content-type": type }).end(body), { answer });
  if (typeof expected === "string") await expect(ask("x")).rejects.toThrow(expected);
  else expect(await ask("x")).toMatchObject(expected);
});

test("a credential in a header or the query is sent, never shown, and doesn't follow a new address", async () => {
  const { app, endpoint, workbench, run } = await setUp(
    ({ headers, url }, response) => response.writeHead(401).end(`Unknown: ${headers.authorization.slice(7)} ${url}`),
    { url: "/ask?api_key=query%2Bsecret", headers: { Authorization: "Bearer header-secret" } },
  );
  const { job } = await run();
  expect(job).toMatchObject({ status: "paused", message: expect.stringContaining("Update its secrets") });
  expect(endpoint.requests[0]).toMatchObject({
    url: "/ask?api_key=query%2Bsecret",
    headers: { authorization: "Bearer header-secret" },
  });
  expect(JSON.stringify([app, job, workbench.logs])).not.toMatch(/header-secret|query(\+|%2B)secret/);

  const elsewhere = await startEndpoint(answerRightly);
  const program = { ...app.program, url: app.program.url.replace(endpoint.url, elsewhere.url) };
  expect((await workbench.refusal("update_app", { id: app.id, program })).message).toContain("Enter these again");
});

test("a redirect is not followed", async () => {
  const elsewhere = await startEndpoint(answerRightly);
  const { run } = await setUp((_, response) => response.writeHead(307, { location: elsewhere.url }).end());
  expect((await run()).job).toMatchObject({ status: "paused", cause: expect.stringContaining("redirects to") });
  expect(elsewhere.requests).toEqual([]);
});

test("a 429 or a passing 500 is tried again, and a 400 or a time-out is the item's error", async () => {
  const statuses = { "Question 0": [429, 429], "Question 1": [500], "Question 2": [400] };
  const { run } = await setUp(
    (request, response) => {
      const { text } = request.json().input;
      const status = statuses[text]?.shift();
      if (status) response.writeHead(status, { "retry-after": "1" }).end("Not now");
      else return text === "Question 3" ? undefined : answerRightly(request);
    },
    { timeout_seconds: 1 },
  );
  const { summary, errors } = await run();
  expect(summary).toMatchObject({ mean: 1, scored: 4 });
  expect(errors).toEqual([expect.stringMatching(/status 400: Not now$/), expect.stringContaining("within 1 s")]);
});

test("an endpoint that is down pauses the job, and two jobs together keep to its limit", async () => {
  let [inFlight, most] = [0, 0];
  const { run, start, outcome, endpoint, workbench } = await setUp(
    async (request) => {
      most = Math.max(most, ++inFlight);
      await new Promise((wake) => setTimeout(wake, 20));
      inFlight--;
      return answerRightly(request);
    },
    { max_concurrency: 2 },
  );
  await endpoint.stop();
  const { job, errors } = await run();
  expect([job.status, job.cause, errors]).toEqual(["paused", expect.stringContaining("Could not connect"), []]);
  await endpoint.restart();
  await workbench.call("resume_job", { id: job.id });
  const both = await Promise.all([job.id, await start()].map(outcome));
  expect([both.map(({ summary }) => summary.mean), most]).toEqual([[1, 1], 2]);
});

test.for([
  [{ body: { q: "fixed" } }, "no item would reach the app"],
  [{ body: { q: "{{input}}" } }, 'The prompt "answer" would never reach the app'],
  [{ body: { q: "{{input}} {{prompts.other}}" } }, 'no prompt named "other"'],
  [{ headers: { "X-Key": "{{secrets.key}}" } }, 'no secret named "key"'],
  [{ body: "q={{input}}" }, "The body is not JSON"],
  [{ method: "GET", body: {} }, "A GET request has no body"],
  [{ url: "http://{{input}}/ask" }, "no placeholder in its host"],
])("%j is refused when the app is set up", async ([fields, message]) => {
  const workbench = await startWorkbench();
  const definition = { program: { type: "http", url: workbench.url(), ...fields }, prompts: { answer: "Hi" } };
  expect((await workbench.refusal("create_app", definition)).message).toContain(message);
});
