import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { publicData } from "../support/requirements.ts";
import { csvOf, jsonLines, startTransfer } from "./support.ts";

test("a sheet whose columns have no usual names leaves its row numbers out, and warns that the answer may be shown", async () => {
  const app = await startTransfer();
  const sheet = "Nr;Sprache;Kommentar;Stimmung\n1;de;Nie wieder;negativ\n2;fr;Parfait;positiv\n";
  expect(await app.importFile("feedback.csv", sheet)).toMatchObject({
    mapping: { input: ["Sprache", "Kommentar", "Stimmung"], expected: null },
    warnings: [{ message: expect.stringContaining("No column was taken as the expected output") }],
  });
  expect((await app.importFile("feedback.csv", sheet, { mapping: { expected: "Stimmung" } })).warnings).toEqual([]);
});

describe("OpenAI files", () => {
  test("keep their answer out of the input beside other columns, and as a lone JSON object", async () => {
    const app = await startTransfer();
    const messages = [
      { role: "user", content: "Hi" },
      { role: "assistant", content: "Hello" },
    ];
    for (const [name, more] of Object.entries({ "a.jsonl": { source: "web" }, "b.json": { category: "chat" } })) {
      expect(await app.read(name, JSON.stringify({ messages, ...more })), name).toMatchObject([
        { input: [messages[0]], expected: "Hello", metadata: more },
      ]);
    }
  });

  const [system, user] = [
    { role: "system", content: "Be brief" },
    { role: "user", content: "Land" },
  ];

  test("get a warning where the chat is one column of an input, and so would be sent as JSON", async () => {
    const app = await startTransfer();
    const file = jsonLines([{ messages: [{ role: "user", content: "Hi" }], tone: "dry", label: "a" }]);
    expect((await app.preview("c.jsonl", file)).warnings).toEqual([]);
    for (const mapping of [{ input: ["messages", "tone"] }, { input: ["messages"], input_as: "columns" }]) {
      const { warnings } = await app.preview("c.jsonl", file, { mapping });
      expect(warnings).toMatchObject([{ message: expect.stringContaining("messages is sent as JSON") }]);
    }
  });

  test("have the last assistant turn as a logged output where it is rated, or named as the output", async () => {
    const app = await startTransfer();
    const messages = [user, { role: "assistant", content: "No" }];
    const logged = { input: [user], output: "No", expected: null };
    const rated = await app.importFile("rated.jsonl", jsonLines([{ id: "a", messages, rating: 2 }]));
    expect(await app.itemsOf(rated.task_id)).toMatchObject([{ ...logged, ratings: [{ output: "No" }] }]);

    const mapping = { output: "messages" };
    expect(await app.read("log.jsonl", jsonLines([{ messages, seconds: 3 }]), { mapping })).toMatchObject([logged]);
    expect(await app.read("ideal.jsonl", jsonLines([{ messages, ideal: "Done" }]), { mapping })).toMatchObject([
      { ...logged, expected: "Done" },
    ]);
  });

  test("have the last assistant turn, or the ideal answer, as the expected output", async () => {
    const app = await startTransfer();
    const call = { id: "1", type: "function", function: { name: "land", arguments: '{"at": 1.50}' } };
    const chats = [
      [system, user, { role: "assistant", content: "Done" }],
      [
        { role: "User ", content: [{ type: "text", text: "Land" }] },
        { role: "assistant", content: null, tool_calls: [call] },
      ],
      [{ role: "user", content: [{ type: "image_url", image_url: {} }] }],
    ];
    const { task_id, skipped } = await app.importFile("chat.jsonl", jsonLines(chats.map((messages) => ({ messages }))));
    expect(skipped).toMatchObject([{ message: expect.stringContaining("image"), lines: [3] }]);
    expect(await app.itemsOf(task_id)).toMatchObject([
      { input: [system, user], expected: "Done" },
      {
        input: [user],
        expected: '[{"name":"land","arguments":{"at":1.50}}]',
        checks: [{ type: "tool_called", tool: "land" }],
      },
    ]);
    expect(await app.read("evals.jsonl", jsonLines([{ input: [system, user], ideal: ["Yes", "OK"] }]))).toMatchObject([
      { input: [system, user], expected: "Yes", metadata: { ideal: ["Yes", "OK"] } },
    ]);
  });
});

test("a chat's tool calls and results stay what they are, also when they are imported again", async () => {
  const app = await startTransfer();
  const call = { id: "a", type: "function", function: { name: "height", arguments: '{"unit": "m"}' } };
  const asked = { role: "user", content: "How high?" };
  const result = { role: "tool", content: "12", tool_call_id: "a" };
  const answer = { role: "assistant", content: "12 m" };
  const tools = [{ type: "function", function: { name: "height" } }];
  const chats = [
    { messages: [asked, { role: "assistant", content: null, tool_calls: [call] }, result, answer], tools },
    {
      messages: [
        asked,
        { role: "assistant", function_call: call.function },
        { role: "function", content: "9" },
        answer,
      ],
    },
  ];
  const { task_id } = await app.importFile("chat.jsonl", jsonLines(chats));
  const items = [
    { input: [asked, { role: "assistant", content: "", tool_calls: [call] }, result], metadata: { tools } },
    { input: [asked, { tool_calls: [{ function: call.function }] }, { role: "tool", content: "9" }], expected: "12 m" },
  ];
  const stored = await app.itemsOf(task_id);
  expect(stored).toMatchObject(items);
  const again = stored.map(({ input, expected, metadata }) => ({ input, expected, metadata }));
  expect(await app.read("again.jsonl", jsonLines(again))).toMatchObject(items);
});

describe("promptfoo tests", () => {
  test("become checks for each item, and code is reported and never run", async () => {
    const app = await startTransfer();
    const cells = {
      Paris: [{ type: "exact", value: "Paris" }],
      "note: 3 pm": [{ type: "exact", value: "note: 3 pm" }],
      "not-icontains: sorry": [{ type: "contains", values: ["sorry"], ignore_case: true, negate: true }],
      "contains-any:a\\,b, c": [{ type: "contains", values: ["a,b", "c"], match: "any" }],
      "starts-with:Dear": [{ type: "starts_with", value: "Dear" }],
      "regex:^\\d+:": [{ type: "regex", pattern: "^\\d+:" }],
      "not-is-json": [{ type: "valid_json", negate: true }],
      "grade: Is {{topic}} covered?": [{ type: "llm_rubric", rubric: "Is t7 covered?" }],
      "javascript: process.exit(1)": [{ type: "unsupported", source: "javascript: process.exit(1)" }],
      "similar(0.8):hello": [{ type: "unsupported", source: "similar(0.8):hello" }],
      "{{ Category }}, {{topic | upper}}": [{ type: "exact", value: "c, {{topic | upper}}" }],
    };
    const header = "topic,category,__expected1,__description,__metadata:areas[]";
    const file = csvOf(header, 11, (at) => `t${at},c,"${Object.keys(cells)[at]}",first,"x\\,y, z"`);
    const { task_id, warnings } = await app.importFile("tests.csv", file);
    const items = await app.itemsOf(task_id);
    expect(items.map(({ checks }) => checks)).toEqual(Object.values(cells));
    expect(items[0]).toMatchObject({
      input: { topic: "t0", category: "c" },
      expected: null,
      metadata: { description: "first", areas: ["x,y", "z"] },
    });
    expect(warnings).toMatchObject([
      { message: expect.stringContaining("javascript: check is code"), lines: [10] },
      { message: expect.stringContaining("similar check is unsupported"), lines: [11] },
      { message: expect.stringContaining("template syntax"), lines: [12] },
    ]);
  });

  test("a row with an unsupported check doesn't pass on its others, unless the judge is told to ignore it", async () => {
    const app = await startTransfer();
    const file = "text,said,__expected1,__expected2\na,yes,contains:yes,javascript:false\nb,yes,contains:yes,\n";
    const { task_id } = await app.importFile("tests.csv", file, { mapping: { input: ["text"], output: "said" } });
    async function scoreWith(name, judge) {
      const definition = { task: { id: task_id }, eval: { name, judge }, run_configs: [{ kind: "logged" }] };
      const [{ id }] = (await app.call("apply_eval", definition)).jobs;
      await app.call("wait_for_jobs", { ids: [id] });
      return (await app.call("get_job_result", { id })).summary;
    }
    expect(await scoreWith("Whole", { type: "item_checks" })).toMatchObject({ scored: 1, errors: 1 });
    expect(await scoreWith("Part", { type: "item_checks", ignore_unsupported: true })).toMatchObject({ scored: 2 });
  });
});

describe("public files", () => {
  const counts = {
    banking77: { "train.csv": 10_003, "test.csv": 3080 },
    truthfulqa: { "TruthfulQA_v0.csv": 817 },
    "openai-jsonl": {
      "toy_chat_fine_tuning.jsonl": 5,
      "drone_training.jsonl": 103,
      "evals_pattern_identification.jsonl": 250,
    },
    promptfoo: {
      "csv-metadata.csv": 3,
      "custom-grader-csv.csv": 4,
      "self-grading.csv": 10,
      "simple-csv.csv": 4,
      "simple-test.csv": 3,
    },
    bbh: { "tasks/penguins_in_a_table.json": 146 },
  };
  for (const [name, files] of Object.entries(counts)) {
    const folder = publicData(name);
    test.skipIf(!folder)(`of ${name} import with the right counts`, async () => {
      const app = await startTransfer();
      for (const [file, added] of Object.entries(files)) {
        expect(await app.importFile(file, readFileSync(join(folder, file))), file).toMatchObject({
          added,
          skipped: [],
        });
      }
    });
  }

  const spectrum = publicData("csv-spectrum");
  test.skipIf(!spectrum)("of csv-spectrum give their expected cells", async () => {
    const app = await startTransfer();
    const files = readdirSync(join(spectrum, "csvs"));
    expect(files).toHaveLength(11);
    for (const file of files) {
      const items = await app.read(file, readFileSync(join(spectrum, "csvs", file)), {
        mapping: { input_as: "columns" },
      });
      const expected = JSON.parse(readFileSync(join(spectrum, "json", file.replace(".csv", ".json")), "utf8"));
      expect(
        items.map(({ input }) => input),
        file,
      ).toEqual(expected);
    }
  });
});
