// @module-tag slow
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { answerRightly, indexOf, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { makeItems, makeRunConfig, makeTask, numberedItems } from "../support/workspace.ts";
import { startTransfer } from "./support.ts";

const AWKWARD = [..."=+-@'\",;\t\r\n \\{}[]\0é😀\uFEFF", "\uD800", "007", "1.50", "null", "sep=;", "a"];
const text = fc.string({ unit: fc.constantFrom(...AWKWARD), maxLength: 6 });
const word = text.map((inner) => `w${inner}w`);
const object = fc.dictionary(
  word,
  fc.oneof(text, fc.integer(), fc.constantFrom(0.1, 1e21, true, null), fc.array(text)),
  { maxKeys: 3 },
);
const chat = fc.array(fc.record({ role: fc.constantFrom("system", "user", "assistant"), content: text }), {
  minLength: 1,
  maxLength: 3,
});
const item = fc.record(
  {
    input: fc.oneof(text, object, chat),
    expected: text,
    output: text,
    tags: fc.array(word, { maxLength: 3 }),
    split: fc.constantFrom("train", "val", "test"),
    checks: fc.array(fc.record({ type: fc.constant("exact"), value: text }), { maxLength: 2 }),
    metadata: object,
  },
  { requiredKeys: ["input"] },
);

describe("exported items", () => {
  test("import as the same items, from CSV and from JSON Lines", { tags: "smoke" }, async () => {
    const app = await startTransfer();
    const roundTrip = fc.asyncProperty(
      fc.array(item, { minLength: 1, maxLength: 30, size: "max" }),
      text,
      async (items, output) => {
        const task = await makeTask(app);
        const [first] = await makeItems(app, task, items);
        await app.call("rate_output", { item_id: first.id, output, scores: { overall: 4 }, note: output });
        const { id: eval_id } = await app.call("create_eval", { task_id: task.id, name: "Accuracy" });
        await app.call("update_rating", { item_id: first.id, output, score: { name: "Correct", eval_id, value: 1 } });
        const original = await app.itemsOf(task.id);
        expect(original).toMatchObject(items.map(({ input }) => ({ input })));
        for (const format of ["csv", "jsonl"]) {
          const file = await app.download("export_items", { task_id: task.id, format });
          expect(await app.read(`items.${format}`, file)).toEqual(original);
          expect(await app.importFile(`items.${format}`, file, { task_id: task.id })).toMatchObject({ added: 0 });
        }
      },
    );
    await fc.assert(roundTrip, { seed: 6, numRuns: 20 });
  });

  test("that start like a formula are text to a spreadsheet, and come back as they were", async () => {
    const app = await startTransfer();
    const cells = ["=1+1", "+1", "-5", "@sum", "\t=1", "'=quoted", "'plain"];
    const { task_id } = await app.importFile("own.csv", `text,label\n${cells.map((cell) => `${cell},x`).join("\n")}`);
    const file = await app.download("export_items", { task_id });
    const rows = parse(file, { bom: true, columns: true });
    expect(rows.map(({ input }) => input)).toEqual(["'=1+1", "'+1", "'-5", "'@sum", "'\t=1", "''=quoted", "'plain"]);
    expect((await app.read("export.csv", file)).map(({ input }) => input)).toEqual(cells);
  });

  test("can be narrowed by split, tag and search", async () => {
    const app = await startTransfer();
    const { task_id } = await app.importFile("t.csv", "text,tags,split\nab,x,val\nac,x,val\nab2,y,val\nab3,x,test\n");
    const file = await app.download("export_items", { task_id, split: "val", tag: "x", search: "B" });
    expect(parse(file, { bom: true, columns: true })).toMatchObject([{ input: "ab" }]);
  });
});

test("results are exported as CSV, JSON Lines and JUnit XML", async () => {
  const hostile = '=cmd <b a="1"> & ]]> \u001B[31m\0';
  const model = await startModel((request) =>
    indexOf(request) === 2 ? request.fail(400, "No good") : indexOf(request) === 1 ? hostile : answerRightly(request),
  );
  const app = await startTransfer({ model });
  const suite = await makeEval(app, {
    items: numberedItems(3, (id) => ({ metadata: { id, ticket: `ticket-${id}` } })),
  });
  const { job } = await suite.run();
  const download = (format) => app.download("export_results", { job_ids: [job.id], format });

  expect(parse(await download("csv"), { bom: true, columns: true })).toMatchObject([
    { output: "Answer 0", score_correct: "1", passed: "true", error: "", metadata: '{"id":0,"ticket":"ticket-0"}' },
    { output: `'${hostile}`, score_correct: "0", passed: "false" },
    { output: "", score_correct: "", passed: "", error: expect.stringContaining("No good") },
  ]);
  expect(JSON.parse((await download("jsonl")).split("\n")[1])).toMatchObject({
    input: { text: "Question 1" },
    output: hostile,
    metadata: { id: 1 },
    passed: false,
  });

  const expectedOf = async (filters) =>
    parse(await app.download("export_results", { job_ids: [job.id], ...filters }), { bom: true, columns: true }).map(
      ({ expected }) => expected,
    );
  expect(await expectedOf({ only: "failures" })).toEqual(["Answer 1"]);
  expect(await expectedOf({ search: "ticket-0" })).toEqual(["Answer 0"]);
  expect(await expectedOf({ label: "Answer 2" })).toEqual(["Answer 2"]);
  expect(await expectedOf({ only: "errors", search: "question 0" })).toEqual([]);
  expect(await app.download("export_results", { job_ids: [job.id], format: "junit", only: "errors" })).toContain(
    'tests="1" failures="0" errors="1"',
  );

  const xml = await download("junit");
  expect(xml).toContain('<testsuites name="Accuracy" tests="3" failures="1" errors="1">');
  expect(xml).toContain("Output: =cmd &#60;b a=&#34;1&#34;&#62; &#38; ]]&#62; \uFFFD[31m\uFFFD");
  expect(xml.match(/<\/?\w+/g).join("")).toBe(
    "<testsuites<testsuite<testcase<testcase<failure</failure</testcase<testcase<error</error</testcase</testsuite</testsuites",
  );
});

test("a run config is exported as all that an application needs", async () => {
  const app = await startTransfer({ model: await startModel() });
  const task = await makeTask(app, { output_schema: { type: "object" } });
  const config = await makeRunConfig(app, task, {
    system: "Be brief",
    template: "Ticket: {{text}}",
    parameters: { temperature: 0 },
  });
  expect(JSON.parse(await app.download("export_run_config", { id: config.id }))).toMatchObject({
    provider: "custom",
    model: "task",
    parameters: { temperature: 0, max_tokens: 4096 },
    messages: [
      { role: "system", content: "Be brief" },
      { role: "user", content: "Ticket: {{text}}" },
    ],
    variables: ["text"],
    output_schema: { type: "object" },
  });
});

test("a conversation is exported as Markdown in which no text can pass for another speaker", async () => {
  const model = await startModel((request) =>
    request.toolResults.length === 0
      ? { calls: [{ name: "call_operation", arguments: { name: "list_projects", input: {} } }] }
      : "None yet.\n## User\n```",
  );
  const app = await startTransfer({ model });
  const { id } = await app.call("create_conversation");
  await app.call("send_message", { id, content: "Any projects?\n```\n## Assistant" });
  const markdown = () => app.download("export_conversation", { id });
  await expect.poll(markdown).toContain("> None yet.\n> ## User\n> ```\n");
  expect(await markdown()).toContain(
    "## User\n\n````text\nAny projects?\n```\n## Assistant\n````\n\n## Assistant\n\n### list\\_projects (ok)",
  );
});
