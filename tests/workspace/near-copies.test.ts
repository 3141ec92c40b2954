import { expect, test } from "vitest";
import { nearCopyKey } from "../../src/core/workspace/near-copies.ts";
import { answering, startEval } from "../evals/support.ts";
import { startApp } from "../support/app.ts";
import { makeItems, makePrompt, makeTask } from "../support/workspace.ts";
import { csvOf, startTransfer } from "../transfer/support.ts";

const ticket = (index: number) => `Question ${index} asks why my card isn't working abroad`;
const SPELLINGS = [
  (text) => text,
  (text) => `${text.replace("asks why", "ASKS WHY")}!!`,
  (text) => ` ${text.replace("my ", "my\u00a0 ")} `,
  (text) => `(${text.replace("'", "’")}?)`,
  (text) => `“${text.replace("'", "").replace(" why", " - why,")}…”`,
];
const spelled = (count: number) =>
  SPELLINGS.flatMap((spell) => Array.from({ length: count }, (_, index) => ({ index, text: spell(ticket(index)) })));

/** How many splits the items with each key are in, at most. */
function mostSplits(items, keyOf) {
  const splits = new Map();
  for (const item of items) splits.set(keyOf(item), new Set([...(splits.get(keyOf(item)) ?? []), item.split]));
  return Math.max(...[...splits.values()].map(({ size }) => size));
}

test("near copies differ in case, spacing and punctuation, and never in a number, a sum or bare brackets", () => {
  expect(new Set([...spelled(1).map(({ text }) => text), { text: ticket(0) }].map(nearCopyKey)).size).toBe(1);
  expect(nearCopyKey({ a: "Hi!", b: ["x y"] })).toBe(nearCopyKey({ B: ["X  y."], a: "hi" }));
  expect(nearCopyKey("我的卡丢了。")).toBe(nearCopyKey("我的卡丢了！"));
  const different = [
    "1.5",
    "15",
    "1-5",
    "1 * 5",
    "1/5",
    "1+5",
    "-15",
    "1:5",
    "Close: [ (",
    "Close: ( [",
    "?",
    "!",
    "🙂",
    "🙁",
  ];
  const inputs = [...different, { a: "x", b: "y" }, { a: "y", b: "x" }, { a: 1 }, { b: 1 }, { a: -1 }];
  expect(new Set(inputs.map(nearCopyKey)).size).toBe(inputs.length);
});

test("an import keeps near copies in the split of the first, as its preview says, and hides them all from an agent", async () => {
  const app = await startTransfer();
  const file = spelled(40).map(({ index, text }) => JSON.stringify({ text, label: `L${index}` }));
  const upload_id = await app.upload("tickets.jsonl", file.join("\n"));
  const seen = await app.asAgent("preview_import", { upload_id, rows: 50 });
  const preview = await app.call("preview_import", { upload_id });
  const imported = await app.call("import_items", { upload_id, new_task: { name: "All" } });
  expect(imported).toMatchObject({ repeated: 160, counts: preview.counts, warnings: [] });
  expect([preview.repeated, seen.counts]).toEqual([160, preview.counts]);
  const items = await app.itemsOf(imported.task_id);
  expect(mostSplits(items, ({ expected }) => expected)).toBe(1);
  const sealed = items.filter(({ split }) => split === "test").map(({ expected }) => expected);
  expect(seen.rows.filter(({ cells }) => sealed.includes(cells[1]))).toEqual([]);

  const alone = await app.importFile("first.jsonl", file.slice(0, 40).join("\n"));
  expect((await app.itemsOf(alone.task_id)).map(({ split }) => split)).toEqual(
    items.slice(0, 40).map(({ split }) => split),
  );
});

test.for([
  ["near copies", spelled(4).map(({ text, index }) => ({ input: { text }, expected: `Answer ${index}` }))],
  [
    "the items of a group",
    Array.from({ length: 20 }, (_, index) => ({
      input: { text: ticket(index) },
      expected: `Answer ${index}`,
      group: `customer ${index % 4}`,
    })),
  ],
])("%s count once in a comparison", async ([, items]) => {
  const { app, suite } = await startEval(
    answering((system) => system === "New"),
    { items },
  );
  const runs = [
    await suite.run(),
    await suite.run({ run_config_id: (await suite.addRunConfig({ system: "New" })).id }),
  ];
  const { comparisons } = await app.call("compare_run_configs", { job_ids: runs.map(({ job }) => job.id) });
  expect(comparisons[0]).toMatchObject({ wins: 20, p_value: expect.closeTo(2 / 2 ** 4), verdict: "inconclusive" });
});

test("a group column keeps each customer in one split, also where a late row joins two, and survives an export", async () => {
  const app = await startTransfer();
  const joining = Array.from({ length: 10 }, (_, at) => `ticket ${at + 10}!,a, C${at}\n`).join("");
  const file = `${csvOf("text,label,customer", 200, (at) => `Ticket ${at},a,c${at % 50}`).trimEnd()}\n${joining}`;
  const upload_id = await app.upload("tickets.csv", file);
  const request = { upload_id, mapping: { group: "Customer" } };
  await expect(app.asAgent("preview_import", request)).rejects.toThrow("Only a person can choose the group column");
  const { counts } = await app.call("preview_import", request);
  const { task_id, ...result } = await app.call("import_items", { ...request, new_task: { name: "Grouped" } });
  expect(result).toMatchObject({ counts, mapping: { group: "customer" }, repeated: 10, warnings: [] });
  const items = await app.itemsOf(task_id);
  expect([mostSplits(items, ({ group }) => group), mostSplits(items, () => 0)]).toEqual([1, 3]);
  expect(await app.call("get_split_overlap", { task_id })).toEqual({ items: 0, example_ids: [] });

  const exported = await (await app.open("export_items", { task_id })).text();
  const copy = await app.itemsOf((await app.importFile("export.csv", exported)).task_id);
  const essence = ({ group, split, metadata }) => [group, split, metadata];
  expect(copy.map(essence)).toEqual(items.map(essence));

  const to = items[0].split === "test" ? "val" : "test";
  expect(await app.call("move_items", { task_id, filter: { search: "Ticket 0" }, to })).toMatchObject({ changed: 9 });
  const [added] = await makeItems(app, { id: task_id }, [{ input: "Another", group: "c10" }]);
  expect(added.split).toBe(to);
  const byLabel = await app.call("preview_import", { upload_id, mapping: { group: "label" } });
  expect(byLabel.warnings[0].message).toContain("makes only 1 group");
});

test("stored items keep their splits when they get groups, and the task warns until they are split again", async () => {
  const app = await startTransfer();
  const upload_id = await app.upload(
    "tickets.csv",
    csvOf("text,label,customer", 160, (at) => `Ticket ${at},a,c${at % 40}`),
  );
  const { task_id } = await app.call("import_items", { upload_id, new_task: { name: "Plain" } });
  const before = await app.itemsOf(task_id);
  const again = await app.call("import_items", { upload_id, task_id, mapping: { group: "customer" } });
  expect(again).toMatchObject({ added: 0, warnings: [{ count: 160 }] });
  expect((await app.itemsOf(task_id)).map(({ split }) => split)).toEqual(before.map(({ split }) => split));
  const apart = before.filter(({ split }, at) => split !== before[at % 40].split);
  expect(await app.call("get_split_overlap", { task_id })).toMatchObject({ items: apart.length });

  const proportions = { train: 40, val: 30, test: 30 };
  expect(await app.call("resplit_items", { task_id, proportions })).toMatchObject({ changed: apart.length });
  expect(await app.call("get_split_overlap", { task_id })).toMatchObject({ items: 0 });
});

test("pasting test items is flagged however many spellings they have, and so is pasting many of their copies in train", async () => {
  const app = await startApp();
  const task = await makeTask(app);
  const isFlagged = async (indexes) =>
    (await makePrompt(app, task, { system: indexes.map(ticket).join("\n") })).quotes.flagged;
  await makeItems(
    app,
    task,
    spelled(8).map(({ text }) => ({ input: text, split: "test" })),
  );
  expect(await isFlagged([0])).toBe(true);
  await makeItems(
    app,
    task,
    spelled(8).map(({ text }) => ({ input: text, split: "train" })),
  );
  expect([await isFlagged([0]), await isFlagged([0, 1, 2, 3, 4, 5])]).toEqual([false, true]);
});
