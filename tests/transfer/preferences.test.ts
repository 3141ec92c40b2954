import { expect, test } from "vitest";
import { startTransfer } from "./support.ts";

const winnersIn = (items) => items.map(({ preferences }) => preferences?.[0]?.winner ?? null);
const file = (header: string, winners: string[]) =>
  `${header}\n${winners.map((winner, n) => [`Topic ${n}`, `Old ${n}`, `New ${n}`, winner].join()).join("\n")}\n`;

test.each([
  ["question,output_a,output_b,winner", ["A", "b", "tie", ""]],
  ["topic,Response 1,Response 2,Preferred", ["1", "2.0", "Equal", " "]],
  ["prompt,response_a,response_b,winner", ["model_a", "model_b", "tie (bothbad)", "?"]],
  ["topic,old,new,Winner", ["Old", "new", "both", ""]],
  ["question,A,B,better", ["Old 0", "New 1", "=", ""]],
])("a file with the columns %s imports as preferences", async (header, winners) => {
  const app = await startTransfer();
  const items = await app.read("pairs.csv", file(header, winners));
  expect(winnersIn(items)).toEqual(["a", "b", "tie", null]);
  expect(items[0]).toMatchObject({
    input: "Topic 0",
    expected: null,
    preferences: [{ output_a: "Old 0", output_b: "New 0" }],
  });
});

test("winners that are numbered from 0 could mean either side, so they are named and left out", async () => {
  const app = await startTransfer();
  const { task_id, warnings } = await app.importFile(
    "pairs.csv",
    file("question,output_1,output_2,winner", ["0", "1"]),
  );
  expect(warnings).toMatchObject([
    { message: expect.stringContaining("Write A for output_1, B for output_2, or tie"), count: 2 },
  ]);
  expect(winnersIn(await app.itemsOf(task_id))).toEqual([null, null]);
});

test("a file of pairs with no column for the question says that an output stands in for it", async () => {
  const app = await startTransfer();
  const { warnings } = await app.importFile("pairs.csv", "output_a,output_b,winner\nYes.,No.,A\n");
  expect(warnings).toMatchObject([{ message: expect.stringContaining("output_a is in the input and is one of the") }]);
});

test("preferences survive an export, are added once, and are not an agent's to name", async () => {
  const app = await startTransfer();
  const content = file("question,output_a,output_b,winner", ["A", "B"]);
  const { task_id } = await app.importFile("pairs.csv", content, {
    mapping: { winner: null, compared: ["output_a", "output_b"] },
  });
  for (const _ of ["added", "there already"]) {
    expect(await app.importFile("pairs.csv", content, { task_id })).toMatchObject({ added: 0 });
    expect((await app.itemsOf(task_id)).map(({ preferences }) => preferences.length)).toEqual([1, 1]);
  }
  const exported = await app.download("export_items", { task_id, format: "csv" });
  expect(await app.read("again.csv", exported)).toEqual(await app.itemsOf(task_id));

  const upload_id = await app.upload("other.csv", file("question,output_a,output_b,guess", ["A", "B"]));
  await expect(app.asAgent("preview_import", { upload_id, mapping: { winner: "guess" } })).rejects.toThrow(
    /Only a person/,
  );
});
