import { gzipSync } from "node:zlib";
import { stringify } from "csv-stringify/sync";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { allItems, allTraces, exchange, exportOf, modelCall, span } from "./support.ts";

const importTraces = (app, name: string, content) => app.call("import_traces", { name }, { file: new Blob([content]) });
const upload = async (app, name: string, content) =>
  (await app.call("upload_file", { name }, { file: new Blob([content]) })).id;
const lines = (rows: object[]) => rows.map((row) => JSON.stringify(row)).join("\r\n");

/** Twenty traces of two spans. */
const SPANS = Array.from({ length: 20 }, (_, n) => [span(n, 1, modelCall(`Prompt ${n}`, "Reply")), exchange(n)]).flat();

const TRACE = {
  id: "order/17",
  timestamp: "2026-01-05T10:00:00.000Z",
  name: "support",
  input: { args: [], kwargs: { question: "Where is my order?" } },
  output: "On its way.",
  sessionId: "chat-1",
  userId: "u1",
  metadata: {},
};
const GENERATION = {
  id: "g1",
  traceId: "order/17",
  type: "GENERATION",
  name: "reply",
  startTime: "2026-01-05T11:00:00.250+01:00",
  endTime: "2026-01-05T10:00:02Z",
  parentObservationId: null,
  model: "gpt-4o-mini",
  input: [{ role: "user", content: "Customer asks: Where is my order?" }],
  output: { role: "assistant", content: "On its way." },
  usageDetails: { input: 30, output: 5 },
  costDetails: { total: 0.002 },
};
const IN_BULK = {
  id: "g1",
  trace_id: "order/17",
  type: "GENERATION",
  start_time: "2026-01-05 10:00:00.250000",
  end_time: "2026-01-05 10:00:02.000000",
  parent_observation_id: "",
  provided_model_name: "gpt-4o-mini",
  input: JSON.stringify(GENERATION.input),
  output: JSON.stringify(GENERATION.output),
  usage_details: JSON.stringify(GENERATION.usageDetails),
  total_cost: "0.002",
};

test("an OTLP file gives the same traces as JSON, JSON Lines or gzip, and adds nothing the second time", async () => {
  const app = await startApp();
  const inLines = lines([exportOf(SPANS.slice(21)), exportOf(SPANS.slice(0, 21))]);
  expect(await importTraces(app, "a.json", inLines)).toMatchObject({ traces: 20, spans: 40, skipped: [] });
  expect((await allTraces(app))[0]).toMatchObject({ input: "Question 19", output: "Answer 19", span_count: 2 });
  for (const file of [`\uFEFF${JSON.stringify(exportOf(SPANS), null, 2)}`, gzipSync(inLines)]) {
    expect(await importTraces(app, "traces", file)).toMatchObject({ traces: 20, spans: 0, already_present: 40 });
  }
  expect((await app.call("list_uploads")).items).toEqual([]);
});

test("an export request in protobuf is read from a file", async () => {
  const app = await startApp();
  const field = (tag: number, bytes: Buffer) => Buffer.concat([Buffer.from([tag * 8 + 2, bytes.length]), bytes]);
  const good = Buffer.concat([
    field(1, Buffer.alloc(16, 1)),
    field(2, Buffer.alloc(8, 2)),
    field(5, Buffer.from("greet")),
  ]);
  const request = field(1, field(2, Buffer.concat([field(2, good), field(2, good.subarray(0, 9))])));
  expect(await importTraces(app, "export.pb", request)).toMatchObject({ spans: 1, skipped: [{ count: 1 }] });
  expect(await allTraces(app)).toMatchObject([{ id: "01".repeat(16), name: "greet" }]);
});

test("Langfuse's exports from its page, its API and its bulk export give the same trace", async () => {
  const csv = (row: object, delimiter = ",") => stringify([row], { header: true, delimiter });
  const exports = [
    [["trace.json", JSON.stringify({ trace: TRACE, observations: [GENERATION], scores: [] }, null, 1)]],
    [["api.json", JSON.stringify({ data: [{ ...TRACE, observations: [GENERATION] }], meta: { page: 1 } })]],
    [
      ["observations.jsonl", lines([IN_BULK])],
      ["traces.json", JSON.stringify([{ ...TRACE, observations: ["g1"] }])],
    ],
    [
      ["traces.csv", csv({ ...TRACE, output: JSON.stringify(TRACE.output) })],
      ["observations.csv", csv(IN_BULK, ";")],
    ],
  ];
  const app = await startApp();
  for (const files of exports) {
    for (const [name, content] of files) await importTraces(app, name, content);
    expect(await allTraces(app), files[0][0]).toMatchObject([
      {
        name: "support",
        input: { question: "Where is my order?" },
        output: "On its way.",
        session_id: "chat-1",
        started_at: Date.parse(TRACE.timestamp),
        duration_ms: 2000,
        span_count: 2,
        models: ["gpt-4o-mini"],
        input_tokens: 30,
        cost_usd: 0.002,
      },
    ]);
    await app.call("delete_traces", { filter: {} });
  }
});

test("LangSmith's nested runs keep LangChain's messages, and a project is not taken for a session", async () => {
  const app = await startApp();
  const message = (name: string, content: string) => ({
    lc: 1,
    type: "constructor",
    id: ["langchain", name],
    kwargs: { content },
  });
  const times = { start_time: "2026-01-05T10:00:00.000001", end_time: "2026-01-05T10:00:01", session_id: "a-project" };
  const usage = { prompt_tokens: 12, completion_tokens: 3, total_cost: "0.001" };
  const inputs = { messages: [[message("SystemMessage", "Be brief."), message("HumanMessage", "Hello")]] };
  const outputs = { generations: [[{ text: "Hi", message: message("AIMessage", "Hi") }]] };
  const child = { id: "b", name: "ChatOpenAI", run_type: "llm", inputs, outputs, ...times, ...usage };
  const root = {
    id: "a",
    name: "bot",
    run_type: "chain",
    inputs: { input: "Hello" },
    outputs: { output: "Hi" },
    ...times,
    ...usage,
  };
  const { skipped } = await importTraces(
    app,
    "runs.jsonl",
    lines([{ ...root, child_runs: [child] }, { ...root, start_time: "5/1/26" }, { ...root, total_cost: "0,5" }, {}]),
  );
  expect(skipped.map(({ message }) => message)).toEqual([
    expect.stringMatching(/start time/),
    expect.stringMatching(/total_cost/),
    expect.stringMatching(/not a span/),
  ]);
  expect(await allTraces(app)).toMatchObject([
    { input: "Hello", output: "Hi", session_id: null, input_tokens: 12, cost_usd: 0.001 },
  ]);
  expect(await app.call("get_span", { id: "a", span_id: "b" })).toMatchObject({
    parent_id: "a",
    input_messages: [{ role: "system" }, { role: "user", content: "Hello" }],
    output_messages: [{ role: "assistant", content: "Hi" }],
  });
});

test("a file that holds no traces, or is cut off, is refused with the cause", async () => {
  const app = await startApp();
  const whole = lines([exportOf(SPANS), exportOf(SPANS)]);
  for (const [name, content, message] of [
    ["a.csv", "question,answer\nA,B\n", /not an OTLP, Langfuse or LangSmith export/],
    ["a.json", "", /no rows/],
    ["a.jsonl", whole.slice(0, -5), /Line 2 of a.jsonl is not valid JSON/],
    ["a.json.gz", gzipSync(whole).subarray(0, 300), /cut-off gzip/],
    ["a.pb", "\n\u007f", /not an OTLP trace export/],
  ]) {
    expect((await app.refusal("import_traces", { name }, { file: new Blob([content]) })).message).toMatch(message);
  }
});

test("imported into a task, an OTLP file of 40 spans makes an item of each trace, as its preview says", async () => {
  const app = await startApp();
  const upload_id = await upload(app, "otlp.json", JSON.stringify(exportOf(SPANS)));
  const preview = await app.call("preview_import", { upload_id });
  expect(preview).toMatchObject({ counts: { total: 20 }, mapping: { expected: null, output: "output" } });
  expect(preview.rows[0].cells).toEqual(["Question 0", "Answer 0", ""]);
  const { task_id, counts } = await app.call("import_items", { upload_id, new_task: { name: "Support" } });
  expect(counts).toEqual(preview.counts);
  expect(await allTraces(app)).toHaveLength(20);
  expect(await app.call("import_items", { upload_id, task_id })).toMatchObject({ added: 0, already_present: 20 });

  expect((await app.asAgent("preview_import", { upload_id })).rows).toEqual([]);
  await expect(app.asAgent("preview_import", { upload_id, mapping: { input: ["scopeSpans"] } })).rejects.toThrow(
    /Leave out/,
  );
  expect((await app.asAgent("import_items", { upload_id, new_task: { name: "Again" } })).counts).toEqual(counts);
});

test("a Langfuse export's output is the logged one, unless a person has labelled it or maps its columns", async () => {
  const app = await startApp();
  const upload_id = await upload(app, "langfuse.jsonl", lines([TRACE]));
  const { task_id } = await app.call("import_items", { upload_id, new_task: { name: "Support" } });
  expect(await allItems(app, task_id)).toMatchObject([{ expected: null, output: "On its way.", group: "chat-1" }]);
  expect((await app.call("preview_import", { upload_id, mapping: { expected: "output" } })).columns).toContain(
    "userId",
  );
  const byPath = await app.call("preview_import", { upload_id, mapping: { input: ["input.kwargs.question"] } });
  expect(byPath.mapping).toMatchObject({ expected: null, output: "output" });
  const labelled = await upload(app, "labelled.jsonl", lines([{ ...TRACE, expected: "Tomorrow." }]));
  expect((await app.call("preview_import", { upload_id: labelled })).mapping.expected).toBe("expected");
});

test("an export of traces that is read as a plain table warns that it skips the masks and the hold-back", async () => {
  const app = await startApp();
  const warningsOf = ({ warnings }) => warnings.map(({ message }) => message).join(" ");
  const WARNING = /read as a plain table. The project's masks are not applied.*agents have read/;
  const upload_id = await upload(app, "langfuse.jsonl", lines([TRACE]));
  expect(warningsOf(await app.call("preview_import", { upload_id }))).not.toMatch(WARNING);

  const mapped = { upload_id, mapping: { input: ["input"], expected: "output", output: null } };
  const labelled = { upload_id: await upload(app, "labelled.jsonl", lines([{ ...TRACE, expected: "Tomorrow." }])) };
  const otlp = { upload_id: await upload(app, "otlp.json", JSON.stringify(exportOf(SPANS))), split: "train" };
  for (const [index, file] of [mapped, labelled, otlp].entries()) {
    expect(warningsOf(await app.call("preview_import", file))).toMatch(WARNING);
    expect(warningsOf(await app.call("import_items", { ...file, new_task: { name: `Task ${index}` } }))).toMatch(
      WARNING,
    );
  }

  const { synced } = await app.call("apply_eval", {
    task: { suite: { source: "/evals/whetstone.yaml", name: "Support" }, data: mapped },
    eval: { name: "Accuracy", judge: { type: "exact" } },
    run_configs: [{ kind: "logged" }],
    store_only: true,
  });
  expect(warningsOf(synced)).toMatch(WARNING);
});
