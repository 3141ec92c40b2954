import { expect, test } from "vitest";
import { waitForJob } from "../support/evals.ts";
import { csvOf, startTransfer } from "./support.ts";

const ROWS = 48;
const FILE = csvOf("id,text,label,remark", ROWS, (at) => `${at},café #${at}#,c${at % 3},aside #${at}#`);

const rowsIn = (value) => new Set([...JSON.stringify(value).matchAll(/#(\d+)#/g)].map(([, number]) => Number(number)));
const attempt = (promise) => promise.catch((error) => error.message);

async function setUp(content = FILE) {
  const app = await startTransfer();
  const upload_id = await app.upload("tickets.csv", content);
  const importAnew = (input = {}) => app.asAgent("import_items", { upload_id, new_task: { name: "Copy" }, ...input });

  /** The rows that show in anything that an agent gets by previewing, importing and reading with these options. */
  async function seenWith(input = {}) {
    const preview = await attempt(app.asAgent("preview_import", { upload_id, rows: 50, ...input }));
    const result = await attempt(importAnew(input));
    const { task_id } = result;
    const reads = task_id
      ? [
          app.asAgent("list_items", { task_id }),
          app.asAgent("list_tags", { task_id }),
          app.asAgent("get_task", { id: task_id }),
        ]
      : [];
    return rowsIn([preview, result, await Promise.all(reads)]);
  }
  const testRowsOf = async (task_id) => rowsIn((await app.itemsOf(task_id)).filter(({ split }) => split === "test"));
  return { app, upload_id, importAnew, seenWith, testRowsOf };
}

const common = (a, b) => [...a].filter((row) => b.has(row));

test("no mapping, option or second task shows an agent a test row", async () => {
  const { seenWith } = await setUp();
  const open = await seenWith();
  expect(open.size).toBeGreaterThan(ROWS / 2);
  expect(open.size).toBeLessThan(ROWS - 5);
  const attempts = [
    { mapping: { input: ["remark"] } },
    { mapping: { input: ["id", "text"] } },
    { mapping: { input: ["id"], expected: "text" } },
    { mapping: { input_as: "columns" } },
    { mapping: { input: ["id"], tags: "text", output: "remark" } },
    { mapping: { input: ["label"], expected: "text" } },
    { mapping: { split: "text" } },
    { mapping: { rating: "text", output: "remark" } },
    { encoding: "windows-1252" },
    { encoding: "utf-16le" },
    { separator: "|" },
    { header_row: 0 },
    { header_row: 7 },
    { split: "train" },
  ];
  for (const input of attempts) {
    expect(
      [...(await seenWith(input))].filter((row) => !open.has(row)),
      JSON.stringify(input),
    ).toEqual([]);
  }
  expect(await seenWith()).toEqual(open);
});

test("what an agent saw stays out of test when a person imports with another mapping", async () => {
  const { app, seenWith, testRowsOf } = await setUp();
  const open = await seenWith();
  const { task_id } = await app.importFile("tickets.csv", FILE, { mapping: { input: ["remark", "id"] } });
  const tested = await testRowsOf(task_id);
  expect(common(open, tested)).toEqual([]);
  expect(open.size + tested.size).toBe(ROWS);
});

test("rows that a person has put in test since are sealed too, in any copy of the file", async () => {
  const { app, seenWith } = await setUp();
  const open = await seenWith();
  const copy = FILE.replaceAll(",", ";").replace("remark", "Remark");
  const { task_id } = await app.importFile("copy.csv", copy, { mapping: { input: ["remark"] } });
  const moved = (await app.call("list_items", { task_id, split: "train", limit: 5 })).items;
  await app.call("move_items", { task_id, ids: moved.map(({ id }) => id), to: "test" });
  const seen = await seenWith({ mapping: { input: ["id", "text"] } });
  expect(common(seen, rowsIn(moved))).toEqual([]);
  expect(seen.size).toBe(open.size - 5);
});

test("a file's own split column holds, whatever an agent makes of it", async () => {
  const { seenWith, importAnew } = await setUp(
    csvOf("text,label,split", 9, (at) => `#${at}#,a,${at < 6 ? "train" : "test"}`),
  );
  await expect(importAnew({ mapping: { split: null } })).rejects.toMatchObject({ code: "forbidden" });
  for (const mapping of [{}, { tags: "split" }, { input: ["split", "text"] }]) {
    expect(await seenWith({ mapping })).toEqual(new Set([0, 1, 2, 3, 4, 5]));
  }
});

test("equal inputs share a split in an agent's import too", async () => {
  const { app, importAnew } = await setUp(csvOf("subject,body,label", 40, (at) => `s${at},body ${at % 20},a`));
  const items = await app.itemsOf((await importAnew({ mapping: { input: ["body"] } })).task_id);
  const splits = items.map(({ split }) => split);
  expect(splits.slice(0, 20)).toEqual(splits.slice(20));
  expect(new Set(splits).size).toBe(3);
});

test("an agent can name the encoding of a file that isn't UTF-8, once", async () => {
  const { app, upload_id, seenWith } = await setUp(Buffer.from(FILE, "latin1"));
  await expect(app.asAgent("preview_import", { upload_id })).rejects.toThrow("not UTF-8");
  expect(await seenWith({ encoding: "utf-16le" })).toEqual(new Set());
  const open = await seenWith({ encoding: "windows-1252" });
  expect(open.size).toBeGreaterThan(ROWS / 2);
  expect(await seenWith({ encoding: "koi8-r" })).toEqual(open);
});

test("errors and warnings quote no row", async () => {
  for (const content of [
    'text,label\n#1#,a\n"#2#,a\n',
    "text,label\n#1#,a\n#2#,b,#3#\n",
    '{"text": "a"}\n{"text": #2#}\n',
  ]) {
    const { app, upload_id } = await setUp(content);
    const message = await attempt(app.asAgent("preview_import", { upload_id }));
    expect(message).toMatch(/^Line \d of tickets\.csv [^#]+$/);
  }
  const { app, upload_id } = await setUp("text,label,split\na,,test\nb,,val\n");
  expect((await app.asAgent("preview_import", { upload_id })).warnings).toMatchObject([{ count: 1, lines: [3] }]);
});

test("an agent can't add a file to its task again with other expected outputs", async () => {
  const { app, upload_id, importAnew } = await setUp();
  const { task_id } = await importAnew();
  expect(await app.asAgent("import_items", { upload_id, task_id })).toMatchObject({ added: 0 });
  await expect(app.asAgent("import_items", { upload_id, task_id, mapping: { expected: "id" } })).rejects.toThrow(
    "under another mapping",
  );
});

test("an agent can't export, or name a path on the server", async () => {
  const { app } = await setUp();
  for (const name of ["export_items", "export_results", "import_kiln_project"]) {
    await expect(app.asAgent(name)).rejects.toMatchObject({ code: "forbidden" });
  }
});

test("a second task with the same file gives an agent no fresh looks at test", async () => {
  const { app, importAnew } = await setUp();
  async function look({ task_id }) {
    const { id: run_config_id } = await app.asAgent("create_run_config", { task_id, kind: "logged" });
    const { id: eval_id } = await app.asAgent("create_eval", { task_id, name: "Exact", judge: { type: "exact" } });
    await waitForJob(app, (await app.call("run_eval", { eval_id, run_config_id })).job_id);
    return app.asAgent("get_results", { eval_id, run_config_ids: [run_config_id], split: "test" });
  }
  const copy = () => importAnew({ mapping: { output: "remark" } });
  const [first, second] = [await copy(), await copy()];
  await look(first);
  await expect(look(second)).rejects.toThrow("same file");
});

test("a file that was saved again gives no fresh looks under another mapping, and no second set of answers", async () => {
  const { app, importAnew } = await setUp();
  const upload_id = await app.upload("tickets.csv", `${FILE}48,one more,c0,aside\n\n`);
  async function look({ task_id }) {
    const { id: run_config_id } = await app.asAgent("create_run_config", { task_id, kind: "logged" });
    const { id: eval_id } = await app.asAgent("create_eval", { task_id, name: "Exact", judge: { type: "exact" } });
    return app.asAgent("run_eval", { eval_id, run_config_id, split: "test" });
  }
  const first = await importAnew({ mapping: { output: "remark" } });
  await waitForJob(app, (await look(first)).job_id);
  const mapping = { input: ["remark", "id"], expected: "label", output: "text" };
  await expect(look(await importAnew({ upload_id, mapping }))).rejects.toThrow("same file");

  const again = { upload_id, task_id: first.task_id };
  await expect(app.asAgent("import_items", { ...again, mapping: { expected: "id" } })).rejects.toThrow(
    "under another mapping",
  );
  expect(await app.asAgent("import_items", { ...again, mapping: { output: "remark" } })).toMatchObject({ added: 1 });
});

test("an attached export of results shows an agent no test item, in any format", async () => {
  const { app, importAnew, testRowsOf } = await setUp();
  const { task_id } = await importAnew({ mapping: { output: "remark" } });
  const { id: run_config_id } = await app.call("create_run_config", { task_id, kind: "logged" });
  const { id: eval_id } = await app.call("create_eval", { task_id, name: "Exact", judge: { type: "exact" } });
  await waitForJob(app, (await app.call("run_eval", { eval_id, run_config_id })).job_id);
  const answers = [];
  for (const format of ["junit", "csv", "jsonl"]) {
    const upload_id = await app.upload("results.txt", await app.download("export_results", { eval_id, format }));
    answers.push(await attempt(app.asAgent("preview_import", { upload_id, rows: 50 })));
  }
  expect(answers[0]).toContain("results.txt is XML");
  expect(rowsIn(answers).size).toBeGreaterThan(ROWS / 2);
  expect(common(rowsIn(answers), await testRowsOf(task_id))).toEqual([]);
});
