import { describe, expect, test } from "vitest";
import { waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { makeRunConfig } from "../support/workspace.ts";
import { csvOf, jsonLines, startTransfer } from "./support.ts";

const tickets = (count) => csvOf("text,category", count, (at) => `ticket ${at},c${at % 7}`);

describe("a preview", () => {
  test("shows the first rows, a mapping, and what will be skipped and why", async () => {
    const app = await startTransfer();
    const file =
      'Report\nId,Question,Best Answer,Response,Rating,Tags,Split,Source\n1,Q1,A1,R1,4,"a, b",Dev,web\n2,,A2,R2,5,,test,web\n3,Q3,,R3,great,,later,\n';
    const preview = await app.preview("t.csv", file);
    expect(preview).toMatchObject({
      format: "csv",
      mapping: {
        input: ["Question"],
        expected: "Best Answer",
        output: "Response",
        rating: "Rating",
        tags: "Tags",
        split: "Split",
      },
      counts: { total: 2 },
      rows: [{ line: 3, split: "val", cells: ["1", "Q1", "A1", "R1", "4", "a, b", "Dev", "web"] }, { line: 5 }],
      skipped: [{ message: "The input is empty.", count: 1, lines: [4] }],
    });
    expect(preview.warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining("header is on line 2"),
      "The expected output is empty.",
      expect.stringContaining("The rating was left out"),
      expect.stringContaining("The split is not train, val or test"),
    ]);
    const items = await app.read("t.csv", file);
    expect(items.map(({ split }) => split)).toEqual(preview.rows.map(({ split }) => split));
    expect(items[0]).toEqual({
      input: "Q1",
      expected: "A1",
      output: "R1",
      tags: ["a", "b"],
      split: "val",
      ratings: [{ output: "R1", scores: { overall: 4 }, note: "" }],
      checks: [],
      metadata: { Id: "1", Source: "web" },
    });
  });

  test("of the start gives the columns without reading on", async () => {
    const app = await startTransfer();
    const preview = await app.preview("t.csv", `${tickets(20_000)}a,b,c\n`, { scan: "start" });
    expect(preview).toMatchObject({ columns: ["text", "category"], counts: null });
  });
});

test("a label that is spelled in two ways is kept as typed, with a warning", async () => {
  const app = await startTransfer();
  const { warnings } = await app.importFile("t.csv", "text,label\na,card\nb, card\nc,Card\nd,card.\ne,cards\n");
  expect(warnings).toMatchObject([{ message: expect.stringContaining("another case"), lines: [4, 5] }]);
});

test("expected dates in several forms get a warning", async () => {
  const app = await startTransfer();
  const file = "text;answer\na;2024-03-01\nb;02.03.2024\nc;2024-03-03\nd;March 4, 2024\ne;none\n";
  const { warnings } = await app.importFile("t.csv", file);
  expect(warnings).toMatchObject([{ message: expect.stringContaining("a date in another form"), lines: [3, 5] }]);
});

describe("a mapping", () => {
  test("takes no verdict on an output for the right answer, and warns of an answer in the input", async () => {
    const app = await startTransfer();
    const file = "article,summary,verdict\nA,Short.,Pass\nB,Wrong.,fail\n";
    expect((await app.preview("t.csv", file, { mapping: { output: "summary" } })).mapping.expected).toBe(null);
    const leaking = await app.preview("t.csv", file, {
      mapping: { input: ["article", "summary"], expected: "summary" },
    });
    expect(leaking.warnings).toMatchObject([{ message: expect.stringContaining("is shown the answer") }]);
  });

  test("takes a rated answer for a logged one, and reads thumbs as ratings", async () => {
    const app = await startTransfer();
    const thumbs = ["thumbs_up", "Down.", "👎🏽", "like", null];
    const log = thumbs.map((feedback, at) => ({ ts: at, request: `q${at}`, completion: "Go away", feedback }));
    const items = await app.read("log.jsonl", jsonLines(log));
    expect(items[0]).toMatchObject({ input: "q0", expected: null, output: "Go away" });
    expect(items.map(({ ratings }) => ratings[0]?.scores.overall)).toEqual([1, 0, 0, 1, undefined]);
    expect(items[0].ratings[0].values).toMatchObject([{ scale: "pass_fail" }]);
    const [starred] = await app.read("stars.csv", "question,response,stars\nq,r,1\n");
    expect(starred.ratings[0].values).toMatchObject([{ value: 1, scale: "five_star" }]);

    const mappings = {
      "question,answer,rating\nq,a,1": { expected: null, output: "answer", rating: "rating" },
      "question,answer,completion,stars\nq,a,b,1": { expected: "answer", output: "completion", rating: "stars" },
      "question,answer,thumbs\nq,a,up\nr,b,?\ns,c,down": { expected: null, output: "answer", rating: "thumbs" },
      "question,answer,rating\nq,a,hard": { expected: "answer", output: null, rating: null },
      "question,answer,feedback\nq,a,Too long": { expected: "answer", output: null, rating: null },
      "review,label,stars\nr,angry,1": { expected: "label", output: null, rating: null },
    };
    for (const [file, mapping] of Object.entries(mappings)) {
      expect((await app.preview("t.csv", file)).mapping, file).toMatchObject(mapping);
    }
  });

  test("of one column makes a text, which fills a prompt's only variable, and one with more is told what to write", async () => {
    const app = await startTransfer();
    const { task_id } = await app.importFile("t.csv", "text,label\na,x\n");
    expect(await app.call("create_prompt", { task_id, template: "{{text}}" })).toMatchObject({ template: "{{text}}" });
    await expect(app.call("create_prompt", { task_id, template: "{{text}} {{label}}" })).rejects.toThrow(
      "write {{input}} instead",
    );
    await expect(app.call("create_prompt", { task_id, template: "Say {input}" })).rejects.toThrow("Write {{input}}");
  });

  test("has a question's choices in the input, and warns of a list of answers", async () => {
    const app = await startTransfer();
    const row = { question: "Which?", A: "1", B: "2", C: "3", why: "So", answer: ["A", "B"] };
    expect(await app.preview("q.jsonl", jsonLines([row]))).toMatchObject({
      mapping: { input: ["question", "A", "B", "C"], expected: "answer" },
      warnings: [{ message: expect.stringContaining("holds lists") }],
    });
  });

  test("names columns in any case, and a missing one lists those that there are", async () => {
    const app = await startTransfer();
    const [item] = await app.read("tickets.csv", tickets(1), { mapping: { input: [" CATEGORY "], expected: "Text" } });
    expect(item).toMatchObject({ input: "c0", expected: "ticket 0" });
    await expect(app.read("tickets.csv", tickets(1), { mapping: { expected: "label" } })).rejects.toThrow(
      'tickets.csv has no column "label". Its columns are: text, category.',
    );
  });

  test("as columns keeps every row, and every column that has no role, in the input", async () => {
    const app = await startTransfer();
    const items = await app.read("t.csv", "id,text,tone,response,expected\n1,a,x,w,y\n,,,w,z\n", {
      mapping: { input_as: "columns" },
    });
    expect(items.map(({ input, expected, output }) => [input, expected, output])).toEqual([
      [{ id: "1", text: "a", tone: "x" }, "y", "w"],
      [{ id: "", text: "", tone: "" }, "z", "w"],
    ]);
  });
});

describe("a task's input schema", () => {
  const input_schema = {
    type: "object",
    properties: { topic: { type: "string" }, age: { type: "integer" }, urgent: { type: "boolean" } },
    required: ["topic"],
    additionalProperties: false,
  };

  test("names the input columns, takes cells for what they spell, and skips the rows that don't fit", async () => {
    const app = await startTransfer();
    const { id: task_id } = await app.call("create_task", { name: "Jokes", input_schema });
    const file = "Topic,age,urgent,text,label\ncats,7,TRUE,x,a\ndogs,,,x,b\nfish,old,false,x,c\n";
    expect(await app.importFile("a.csv", file, { task_id })).toMatchObject({
      added: 2,
      mapping: { input: ["Topic", "age", "urgent"], expected: "label" },
      skipped: [{ message: expect.stringContaining("age must be a whole number"), lines: [4] }],
    });
    await app.importFile("b.csv", "topic,label\nbirds,d\n", { task_id });
    expect((await app.itemsOf(task_id)).map(({ input }) => input)).toEqual([
      { Topic: "cats", age: "7", urgent: "TRUE" },
      { Topic: "dogs", age: "", urgent: "" },
      { topic: "birds" },
    ]);

    await app.call("update_task", {
      id: task_id,
      input_schema: { ...input_schema, properties: { topic: {}, age: {}, urgent: {} } },
    });
    expect(await app.importFile("a.csv", file, { task_id })).toMatchObject({ added: 1, already_present: 2 });
  });

  test("counts every skipped row, however many reasons there are", async () => {
    const app = await startTransfer();
    const { id: task_id } = await app.call("create_task", { name: "Jokes", input_schema });
    const rows = Array.from({ length: 40 }, (_, at) => ({ input: { topic: "cats", [`extra${at}`]: 1 } }));
    const { skipped } = await app.preview("a.jsonl", jsonLines(rows), { task_id });
    expect(skipped.reduce((sum, { count }) => sum + count, 0)).toBe(40);
  });

  test("that no row fits refuses the file, and tells an agent nothing of the test rows", async () => {
    const app = await startTransfer();
    const upload_id = await app.upload("c.csv", "text,label,split\nopen,a,train\nsecret,b,test\n");
    const { id: task_id } = await app.call("create_task", { name: "Jokes", input_schema });
    for (const call of [app.call, app.asAgent]) {
      await expect(call("import_items", { upload_id, task_id })).rejects.toThrow("input schema: it must be an object");
    }
    await app.call("update_task", { id: task_id, input_schema: { type: "string", pattern: "^o" } });
    expect(await app.asAgent("preview_import", { upload_id, task_id })).toMatchObject({ skipped: [] });
  });
});

describe("splits", () => {
  test("are about 40/30/30, and don't depend on the order of rows or on other columns", async () => {
    const app = await startTransfer();
    const { task_id, counts } = await app.importFile("t.csv", tickets(2000));
    expect([counts.train, counts.val, counts.test].map((count) => Math.round(count / 200))).toEqual([4, 3, 3]);
    const reversed = await app.read(
      "r.csv",
      csvOf("id,TEXT,label", 50, (at) => `${at},ticket ${49 - at},x`),
    );
    const splitsOf = (items) => items.map(({ input, split }) => [input, split]);
    expect(splitsOf(reversed.toReversed())).toEqual(splitsOf((await app.itemsOf(task_id)).slice(0, 50)));
  });

  test("are dealt by the other columns where all rows share one instruction", async () => {
    const app = await startTransfer();
    const file = csvOf("instruction,story,label", 100, (at) => `Summarise,story ${at},x`);
    const { counts } = await app.importFile("t.csv", file, { mapping: { input: ["instruction", "story"] } });
    expect(Math.min(counts.train, counts.val, counts.test)).toBeGreaterThan(15);
  });

  test("change only at their boundaries when made anew, with a warning where test gains open items", async () => {
    const app = await startTransfer();
    const file = csvOf("subject,body,label", 200, (at) => `s${at},b${at},l`);
    const { task_id, counts } = await app.importFile("mail.csv", file);
    await app.asAgent("add_items", {
      task_id,
      items: Array.from({ length: 20 }, (_, at) => ({ input: `mine ${at}` })),
    });
    const resplit = (train, val, test) => app.call("resplit_items", { task_id, proportions: { train, val, test } });

    expect(await resplit(40, 30, 30)).toMatchObject({ changed: 0, warning: null });
    expect(await resplit(60, 20, 20)).toMatchObject({ warning: null });
    const smaller = (await app.call("get_task", { id: task_id })).dataset.counts.test;
    expect((await resplit(40, 30, 30)).warning).toContain(
      `${counts.test - smaller} items went from train or val to test`,
    );
  });

  test("that separate equal inputs are kept, with a warning", async () => {
    const app = await startTransfer();
    const file = "text,label,split\nsame,a,train\nsame,a,TEST\n";
    for (const outcome of [await app.preview("t.csv", file), await app.importFile("t.csv", file)]) {
      expect(outcome.counts).toEqual({ total: 2, train: 1, val: 0, test: 1 });
      expect(outcome.warnings).toMatchObject([{ message: expect.stringContaining("another split"), count: 1 }]);
    }
  });
});

test("digits, braces, $& and NUL reach the model, the judge and an export unchanged", async () => {
  const model = await startModel((request) =>
    request.model === "task" ? "An answer" : '{"reasoning": "", "correct": "pass"}',
  );
  const app = await startTransfer({ model });
  const cells = ["007", "123456", "9007199254740993", "{{name}}", "{# x", "$& $1", "a\0b"];
  const { task_id } = await app.importFile(
    "t.csv",
    csvOf("text,name", cells.length, (at) => `"${cells[at]}",n`),
    {
      mapping: { input: ["text"], input_as: "columns" },
    },
  );
  const config = await makeRunConfig(app, { id: task_id }, { template: "<{{text}}>" });
  const judge = { type: "llm", model: "custom/judge", rubric: "Is it polite?" };
  const evaluation = await app.call("create_eval", { task_id, name: "Polite", judge });
  await waitForJob(app, (await app.call("run_eval", { eval_id: evaluation.id, run_config_id: config.id })).job_id);

  const textsTo = (name) =>
    model.requests.filter((request) => request.model === name).map(({ userTexts }) => userTexts.join());
  expect(textsTo("task").sort()).toEqual(cells.map((cell) => `<${cell}>`).sort());
  for (const cell of cells) expect(textsTo("judge")).toContainEqual(expect.stringContaining(cell));
  expect((await app.itemsOf(task_id)).map(({ input }) => input.text)).toEqual(cells);
});
