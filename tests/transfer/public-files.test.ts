// @module-tag slow
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { csvOf, jsonLines, startTransfer, workbook } from "./support.ts";

const messagesOf = ({ warnings }) => warnings.map(({ message }) => message).join("\n");
const csv = (...rows) => rows.map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join()).join("\n");
const asked = "Largest city of Portugal?";
const lisbon = { expected: "Lisboa", also_accepted: ["Lisbon"] };
const chat = [{ role: "user", content: asked }];

describe("a public file", () => {
  const article = {
    title: "Portugal",
    paragraphs: [
      {
        context: "Lisboa, or Lisbon, is large.",
        qas: [
          {
            id: "q1",
            question: asked,
            answers: ["Lisboa", "Lisbon", "Lisboa"].map((text) => ({ text, answer_start: 0 })),
          },
        ],
      },
    ],
  };
  const squadItem = { input: { context: "Lisboa, or Lisbon, is large.", question: asked }, ...lisbon };
  const choices = ["Porto", "Lisbon", "Faro"];
  const langfuse = { id: "a", status: "ACTIVE", datasetName: "cities", sourceTraceId: "" };
  const ragItem = { input: asked, expected: "Lisbon", output: "Porto" };

  // biome-ignore format: one shape on each line
  const SHAPES = {
    "Natural Questions": [[{ question: asked, answer: ["Lisboa", "Lisbon"] }], { input: asked, ...lisbon }],
    "OpenAI evals": [[{ input: chat, ideal: ["Lisboa", "Lisbon"] }], { input: chat, ...lisbon }],
    "a list that pandas saved": [csv(["question", "answers"], [asked, "['Lisboa', 'Lisbon']"]), lisbon],
    "a list that is the answer": [[{ text: "Ana in Porto", entities: ["Ana", "Porto"] }], { expected: '["Ana","Porto"]' }],
    ShareGPT: [[{ id: "1", system: "Be brief.", conversations: [{ from: "human", value: asked }, { from: "gpt", value: "Lisbon" }] }], { input: [{ role: "system", content: "Be brief." }, ...chat], expected: "Lisbon" }],
    "flat SQuAD": [[{ ...squadItem.input, answers: { text: ["Lisboa", "Lisbon"], answer_start: [0, 11] } }], squadItem],
    "nested SQuAD": [JSON.stringify({ version: "1.1", data: [article] }), { ...squadItem, metadata: { id: "q1", title: "Portugal" } }],
    "choices by index": [[{ question: asked, choices, answer: 1 }], { input: { question: asked, choices }, expected: "Lisbon" }],
    "an index that pandas saved": [csv(["question", "choices", "answer"], [asked, JSON.stringify(choices), "1.0"]), { expected: "Lisbon" }],
    "choices counted from 1": [[{ question: asked, choices, answer: 3 }], { expected: "Faro" }],
    "choices that are numbers": [[{ question: "1 + 1?", choices: ["2", "1", "0"], answer: "2" }], { expected: "2" }],
    "a RAG test set": [[{ question: asked, contexts: ["A passage"], answer: "Porto", ground_truth: "Lisbon" }], { ...ragItem, metadata: { contexts: ["A passage"] } }],
    Ragas: [[{ user_input: asked, retrieved_contexts: ["A passage"], response: "Porto", reference: "Lisbon" }], ragItem],
    "Ragas without references": [[{ user_input: asked, retrieved_contexts: ["A passage"], response: "Porto" }], { ...ragItem, expected: null }],
    "a Ragas chat": [[{ user_input: [{ type: "human", content: asked }], reference: "Lisbon" }], { input: chat, expected: "Lisbon" }],
    DeepEval: [csv(["input", "actual_output", "expected_output", "retrieval_context", "context"], [asked, "Porto", "Lisbon", "One|Two", "Lisbon is largest"]), { ...ragItem, metadata: { retrieval_context: ["One", "Two"] } }],
    "DeepEval in camel case": [[{ input: asked, actualOutput: "Porto", expectedOutput: "Lisbon", retrievalContext: ["One"] }], ragItem],
    Langfuse: [[{ ...langfuse, input: { question: asked }, expectedOutput: "Lisbon" }, { ...langfuse, id: "b", status: "ARCHIVED", input: "Old" }], { input: { question: asked }, expected: "Lisbon" }],
    "Langfuse's CSV": [csv([...Object.keys(langfuse), "input", "expectedOutput"], [...Object.values(langfuse), JSON.stringify({ question: asked }), '"Lisbon"']), { input: { question: asked }, expected: "Lisbon" }],
    Braintrust: [csv(["id", "_xact_id", "input", "expected", "metadata", "tags"], ["a", "1", JSON.stringify({ question: asked }), "Lisbon", '{"kind":"geo"}', '["easy"]']), { input: { question: asked }, expected: "Lisbon", tags: ["easy"], metadata: { kind: "geo" } }],
    LangSmith: [[{ inputs: { question: asked }, outputs: { answer: "Lisbon" }, metadata: { dataset_split: ["test"] } }], { input: { question: asked }, expected: "Lisbon", split: "test" }],
    "a LangSmith chat": [[{ inputs: { input: [{ type: "human", data: { content: asked } }] }, outputs: { output: { type: "ai", data: { content: "Lisbon" } } } }], { input: chat, expected: "Lisbon" }],
    "LangSmith's CSV": [csv(["input_topic", "input_question", "output_answer"], ["geo", asked, "Lisbon"]), { input: { input_topic: "geo", input_question: asked }, expected: "Lisbon" }],
    "Excel's Unicode Text": [Buffer.from(`\uFEFFquestion\tanswer\r\n${asked}\tLisboa é\r\n`, "utf16le"), { input: asked, expected: "Lisboa é" }],
  };

  test("is read as its makers mean it, with no option", async () => {
    const app = await startTransfer();
    for (const [shape, [content, item]] of Object.entries(SHAPES)) {
      const items = await app.read(shape, Array.isArray(content) ? jsonLines(content) : content);
      expect.soft(items, shape).toMatchObject([item]);
      expect.soft(items[0].input, shape).toEqual(item.input ?? items[0].input);
    }
  });

  test("whose list could mean two things says so, and the option that it names settles it", async () => {
    const app = await startTransfer();
    const file = jsonLines([{ question: asked, target: ["Lisboa", "Lisbon"] }]);
    expect(messagesOf(await app.preview("a.jsonl", file))).toContain("--expected-as any_of");
    expect(await app.read("a.jsonl", file, { mapping: { expected_as: "any_of" } })).toMatchObject([lisbon]);
    expect(messagesOf(await app.preview("b.jsonl", jsonLines(SHAPES["a list that is the answer"][0])))).toBe("");

    const answers = jsonLines(SHAPES["Natural Questions"][0]);
    const [whole] = await app.read("c.jsonl", answers, { mapping: { expected_as: "whole" } });
    expect(whole.expected).toBe('["Lisboa","Lisbon"]');
  });

  test("in Parquet gives what JSON Lines would, and a damaged one is named", async () => {
    const app = await startTransfer();
    // Written by PyArrow, in three row groups and with three codecs.
    const file = readFileSync(new URL("../fixtures/files/questions.parquet", import.meta.url));
    const lines = [0, 1, 2, 3, 4].map(
      (n) =>
        `{"id":${9007199254740993n + BigInt(n)},"question":"Où est la ville ${n}?","answers":{"text":["ici ${n}","là ${n}"],"answer_start":[0,4]},"weight":0.5,"hard":${n % 2 === 0},"note":null}`,
    );
    expect(await app.read("q.parquet", file)).toEqual(await app.read("q.jsonl", lines.join("\n")));
    await expect(app.read("cut.parquet", file.subarray(0, 300))).rejects.toThrow("cut.parquet is a damaged");
  });

  test("keeps a workbook's durations as durations", async () => {
    const app = await startTransfer();
    const rows = [26.5 / 24, 100].map((value) => ["x", { value, type: Number, format: "[h]:mm" }]);
    const items = await app.read("d.xlsx", await workbook(["Sheet", [["text", "label"], ...rows]]));
    expect(items.map(({ expected }) => expected)).toEqual(["26:30:00", "2400:00:00"]);
  });
});

describe("nested values", () => {
  const row = (n) => ({
    data: { userText: `Question ${n}`, label: `L${n}`, lang: "en" },
    log: [{ said: `Said ${n}` }],
  });
  const file = jsonLines([1, 2, 3].map(row));

  test("are mapped by paths, which the preview lists and shows", async () => {
    const app = await startTransfer();
    const mapping = { input: ["Data.user_text", "data.lang"], expected: "data.label", output: "log[-1].said" };
    expect((await app.preview("a.jsonl", file)).paths).toEqual(["data.userText", "data.label", "data.lang"]);
    const { columns, rows } = await app.preview("a.jsonl", file, { mapping });
    expect(rows[0].cells[columns.indexOf("log[-1].said")]).toBe("Said 1");

    const wanted = { input: { user_text: "Question 1", lang: "en" }, expected: "L1", output: "Said 1" };
    expect((await app.read("a.jsonl", file, { mapping }))[0]).toMatchObject(wanted);
    const asCsv = csv(
      ["data", "log"],
      Object.values(row(1)).map((value) => JSON.stringify(value)),
    );
    expect(await app.read("a.csv", asCsv, { mapping })).toMatchObject([wanted]);
    await expect(app.read("a.jsonl", file, { mapping: { expected: "data.lable" } })).rejects.toThrow(
      /nothing at "data.lable".*data.label/,
    );
  });

  test("that hold the answer get a warning, which choices and chance don't", async () => {
    const app = await startTransfer();
    const leaking = await app.preview("a.jsonl", file, { mapping: { input: ["data"], expected: "data.label" } });
    expect(leaking.warnings).toMatchObject([{ message: expect.stringContaining("in the field label"), count: 3 }]);

    const copied = csvOf("text,subject,label", 5, (n) => `Text ${n},L${n},L${n}`);
    expect(messagesOf(await app.preview("b.csv", copied))).toContain("in the field subject");
    const byChance = csvOf("question,A,B,C,subject,answer", 5, (n) => `Q${n},x${n},y,z,x0,x${n}`);
    expect(messagesOf(await app.preview("c.csv", byChance))).toBe("");
  });
});

describe("a corrected file", () => {
  const file = (changes = {}) => csvOf("id,text,label", 6, (n) => `${n},${changes[n] ?? `Text ${n},L${n}`}`);
  async function imported() {
    const app = await startTransfer();
    const { task_id } = await app.importFile("a.csv", file());
    const list = async (id = task_id) => (await app.call("list_items", { task_id: id })).items;
    return { app, list, again: (content, mapping?) => app.importFile("a.csv", content, { task_id, mapping }) };
  }

  test("updates the items that have its ids, also back to what they were", async () => {
    const { list, again } = await imported();
    const before = await list();
    const corrected = file({ 1: "Text 1,Right", 2: "Text two,L2", 3: "Text 3,L3\n9,New,L9" });
    expect(await again(corrected)).toMatchObject({ added: 1, updated: 2, already_present: 4 });
    const after = await list();
    expect(after.slice(1, 3)).toMatchObject([
      { id: before[1].id, split: before[1].split, expected: "Right", revision: 2 },
      { id: before[2].id, input: "Text two" },
    ]);
    expect(await again(corrected)).toMatchObject({ added: 0, updated: 0 });
    expect(await again(file())).toMatchObject({ added: 0, updated: 2 });
    expect((await list())[1].expected).toBe("L1");
  });

  test("leaves an edit alone where its row is unchanged, and sets it aside where not", async () => {
    const { app, list, again } = await imported();
    const [first, second] = await list();
    for (const { id } of [first, second]) await app.call("update_item", { id, expected: "Mine" });
    expect(await again(file({ 1: "Text 1,Theirs" }))).toMatchObject({ added: 0, updated: 1 });
    expect((await list()).slice(0, 2).map(({ expected }) => expected)).toEqual(["Mine", "Theirs"]);
    const aside = (await app.call("list_tasks")).items.find(({ name }) => name === "a.csv (set aside)");
    expect(await list(aside.id)).toMatchObject([{ input: "Text 1", expected: "Mine" }]);
  });

  test("is not another file that numbers its rows alike, unless its id column is chosen", async () => {
    const other = csvOf("id,text,label", 6, (n) => `${n},Other ${n},M${n}`);
    const unasked = await (await imported()).again(other);
    expect(unasked).toMatchObject({ added: 6, updated: 0 });
    expect(messagesOf(unasked)).toContain("--id-column");

    const { again } = await imported();
    await expect(again(`${other}5,Twice,M`, { id: "id" })).rejects.toThrow('"5" is on both line 7 and line 8');
    expect(await again(other, { id: "id" })).toMatchObject({ added: 0, updated: 6 });
  });
});

test("items come back whole from a workbook, and one that no cell can hold is refused", async () => {
  const app = await startTransfer();
  const { id: task_id } = await app.call("create_task", { name: "Odd" });
  const texts = ["=1+1", "'=1", " 007 ", "a\r\nb", "bell\u0007", "_x000D_", "\ud83d", "🙂 <&>", " "];
  const items = texts.map((text, n) => ({
    input: { n, text },
    expected: text,
    also_accepted: [text, "b"],
    tags: ["t"],
  }));
  const added = await app.call("add_items", { task_id, items });
  await app.call("confirm_items", { task_id, ids: [added.items[0].id] });
  const exported = () => app.open("export_items", { task_id, format: "xlsx" });

  const file = Buffer.from(await (await exported()).arrayBuffer());
  expect(await app.read("Odd.xlsx", file)).toEqual(await app.itemsOf(task_id));

  await app.call("add_items", { task_id, items: [{ input: "x".repeat(40_000) }] });
  await expect(exported()).rejects.toThrow("The input of row 10 has over 32,767 characters");
});
