import { describe, expect, test } from "vitest";
import { csvOf, jsonLines, startTransfer } from "./support.ts";

const tickets = (count) => csvOf("text,category", count, (at) => `ticket ${at},c${at % 7}`);
const finding = (words, lines) => ({ message: expect.stringContaining(words), lines });

describe("importing again", () => {
  test("adds nothing of the same file, and only the new rows of one that grew", async () => {
    const app = await startTransfer();
    const file = `${tickets(10)}ticket 0,c0\nticket 0,c0\n`;
    const first = await app.importFile("t.csv", file);
    const again = (content) => app.importFile("again.csv", content, { task_id: first.task_id });
    expect(first).toMatchObject({ added: 12, repeated: 2 });
    expect(await again(file)).toMatchObject({ added: 0, already_present: 12 });
    expect(await again(file.replaceAll(",", ";"))).toMatchObject({ added: 0, already_present: 12 });
    expect(await again(`${file}ticket 0,c0\nnew,c1\n`)).toMatchObject({ added: 2, already_present: 12 });
    const copies = (await app.itemsOf(first.task_id)).filter(({ input }) => input === "ticket 0");
    expect(copies).toEqual(Array(4).fill(copies[0]));
  });

  test("says so where it doubles rows, or leaves out those whose items have changed", async () => {
    const app = await startTransfer();
    const file = "text,said,mark\na,x,pass\nb,y,fail\n";
    const { task_id } = await app.importFile("t.csv", file, { mapping: { output: "said" } });
    const again = (content, mapping = { output: "said" }) => app.importFile("t.csv", content, { task_id, mapping });
    const [, second] = (await app.call("list_items", { task_id })).items;
    await app.call("delete_items", { task_id, ids: [second.id] });
    expect(await again(file)).toMatchObject({ added: 0, warnings: [finding("changed or deleted", [3])] });
    expect(await again("text,said,mark\na,z,pass\n")).toMatchObject({ added: 1, warnings: [finding("Both", [2])] });
    expect(await again(file, { expected: "said" })).toMatchObject({ added: 2, warnings: [finding("there twice", [])] });
  });

  test("an empty cell is kept as metadata, and a new column changes only the rows that fill it", async () => {
    const app = await startTransfer();
    const { task_id } = await app.importFile("t.csv", "text,label,tone\na,x,\nb,y,\nc,z,dry\n");
    await app.call("delete_items", { task_id, filter: { search: "z" } });
    await app.importFile("t.csv", "text,label,tone,note\na,x,,\nb,y,,new\nc,z,dry,\n", { task_id });
    expect((await app.itemsOf(task_id)).map(({ input, metadata }) => [input, metadata])).toEqual([
      ["a", { tone: "" }],
      ["b", { tone: "" }],
      ["b", { tone: "", note: "new" }],
    ]);
  });

  test("a file that once added nothing adds its rows when they are gone", async () => {
    const app = await startTransfer();
    const { task_id } = await app.importFile("t.csv", tickets(3));
    const copy = () => app.importFile("copy.csv", tickets(3).replaceAll(",", ";"), { task_id });
    expect(await copy()).toMatchObject({ added: 0 });
    await app.call("delete_items", { task_id, filter: {} });
    await app.call("add_items", { task_id, items: [{ input: "by hand" }] });
    expect(await copy()).toMatchObject({ added: 3 });
  });

  test("a file that grew leaves out the rows whose items were deleted, edited or moved, and says so", async () => {
    const app = await startTransfer();
    const log = (count) => csvOf("text,category,split", count, (at) => `ticket ${Math.max(at, 1)},c,val`);
    const { task_id } = await app.importFile("t.csv", log(6));
    const items = async () => (await app.call("list_items", { task_id })).items;
    const grow = (count) => app.importFile(`day ${count}.csv`, log(count), { task_id });
    const [copy, , reworded, relabelled, moved] = await items();
    await app.call("delete_items", { task_id, ids: [copy.id] });
    await app.call("update_item", { id: reworded.id, input: "reworded" });
    await app.call("update_item", { id: relabelled.id, expected: "d" });
    await app.call("move_items", { task_id, ids: [moved.id], to: "test" });
    const curated = await items();
    expect(await grow(7)).toMatchObject({ added: 1, warnings: [finding("changed or deleted", [3, 4, 5, 6])] });

    await app.call("delete_items", { task_id, ids: [(await items()).at(-1).id] });
    const upload_id = await app.upload("t.csv", log(8));
    await app.asAgent("import_items", { upload_id, task_id });
    expect(await items()).toMatchObject([...curated, { input: "ticket 7" }]);
  });

  test("a file whose items were all deleted is added anew, and is then remembered again", async () => {
    const app = await startTransfer();
    const { task_id } = await app.importFile("other.csv", "text,category\nother,c\n");
    const again = (count) => app.importFile("t.csv", tickets(count), { task_id, tags: ["new"] });
    await again(3);
    await app.call("delete_items", { task_id, filter: { tag: "new" } });
    expect(await again(3)).toMatchObject({ added: 3 });
    await app.call("delete_items", { task_id, filter: { search: "ticket 0" } });
    expect(await again(4)).toMatchObject({ added: 1 });
  });

  test("at the same moment adds the rows once", async () => {
    const app = await startTransfer();
    const { id: task_id } = await app.call("create_task", { name: "Triage" });
    const upload_id = await app.upload("t.csv", tickets(1200));
    const results = await Promise.all([1, 2].map(() => app.call("import_items", { upload_id, task_id })));
    expect(results.map(({ added }) => added).sort()).toEqual([0, 1200]);
  });
});

describe("ratings in a file that is imported again", () => {
  const rated = (...marks) =>
    csvOf("text,response,split,rating", marks.length, (at) => `q${at},r${at},val,${marks[at]}`);

  async function start(file, input = {}) {
    const app = await startTransfer();
    const { task_id } = await app.importFile("t.csv", file, input);
    const { items } = await app.call("list_items", { task_id });
    return {
      app,
      task_id,
      items,
      again: (content, more = {}) => app.importFile("t.csv", content, { task_id, ...more }),
      overall: async () => (await app.itemsOf(task_id)).map(({ ratings }) => ratings[0]?.scores.overall),
    };
  }

  test("are added or replace the old, which stay in the note, and an empty cell removes none", async () => {
    const { app, task_id, items, again, overall } = await start(rated(2, "", 3, 4));
    await app.call("rate_output", { item_id: items[0].id, scores: { overall: 2, tone: 1 }, note: "Curt" });
    const file = rated(5, "１", "", 4, 3);
    expect(await again(file)).toMatchObject({
      added: 1,
      already_present: 4,
      warnings: [finding("another rating", [2]), finding("rating was added", [3])],
    });
    expect(await overall()).toEqual([5, 1, 3, 4, 3]);
    expect(await again(file)).toMatchObject({ added: 0, warnings: [] });
    expect((await app.itemsOf(task_id))[0].ratings).toEqual([
      { output: "r0", scores: { overall: 5, tone: 1 }, note: "Curt\nBefore an import: overall 2." },
    ]);
  });

  test("don't undo what a person has rated or unrated since, until the row itself changes", async () => {
    const { app, task_id, items, again, overall } = await start(rated(2, 3));
    await app.call("rate_output", { item_id: items[0].id, scores: { overall: 4 } });
    await app.call("delete_rating", { id: (await app.call("list_ratings", { task_id })).items[1].id });
    for (const file of [rated(2, 3), rated(2, 3, 5)]) {
      expect((await again(file)).warnings).toMatchObject([finding("was kept", [2, 3])]);
    }
    expect(await overall()).toEqual([4, undefined, 5]);
    await again(rated(1, 3, 5));
    expect(await overall()).toEqual([1, undefined, 5]);
    await again(rated(2, 3));
    expect(await overall()).toEqual([1, undefined, 5]);
  });

  test("come from a column that is new, or that was metadata, and equal rows each keep their own", async () => {
    const unrated = await start("text,response,split\nq0,r0,val\nq1,r1,val\nq2,r2,val\n");
    await unrated.app.call("delete_items", { task_id: unrated.task_id, ids: [unrated.items[2].id] });
    expect(await unrated.again(rated(1, 5, 3))).toMatchObject({ added: 0 });
    expect(await unrated.overall()).toEqual([1, 5]);

    const file = "text,said,mark\na,x,pass\na,x,fail\n";
    const { again, overall } = await start(file, { mapping: { output: "said" } });
    const mapping = { output: "said", rating: "mark" };
    expect(await again(file, { mapping })).toMatchObject({ added: 0 });
    expect(await overall()).toEqual([1, 0]);
    expect(await again(file.replace("fail", "pass"), { mapping })).toMatchObject({ added: 0 });
    expect(await overall()).toEqual([1, 1]);
  });

  test("come from a column that is added to an export", async () => {
    const { app, task_id, overall } = await start(rated(2));
    const row = JSON.parse(await app.download("export_items", { task_id, format: "jsonl" }));
    expect(await app.importFile("t.jsonl", jsonLines([{ ...row, rating: 4 }]), { task_id })).toMatchObject({
      added: 0,
    });
    expect(await overall()).toEqual([4]);
  });

  test("change nothing when an agent imports it", async () => {
    const { app, task_id, overall } = await start(rated(2, ""));
    const upload_id = await app.upload("t.csv", rated(5, 5));
    expect(await app.asAgent("import_items", { upload_id, task_id })).toMatchObject({
      added: 0,
      warnings: [finding("ask the user", [])],
    });
    expect(await overall()).toEqual([2, undefined]);
    await app.call("import_items", { upload_id, task_id });
    expect(await overall()).toEqual([5, 5]);
  });
});
