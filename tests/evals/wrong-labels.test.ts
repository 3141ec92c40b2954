import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";

/** Each input is what the two run configs answer. */
const ITEMS = [
  ["cat | Cat.", "dog", "train"],
  ["owl | owl", "dog", "val"],
  ["cat | cow", "dog", "train"],
  ["cat | dog", "dog", "val"],
  ["Dog. | Dog.", "dog", "train"],
  ["hen | hen", "dog", "test"],
].map(([text, expected, split]) => ({ input: { text }, expected, split }));

test("the suspects are the train and val items on which all give one other answer, until a person decides", async () => {
  const model = await startModel(({ system, lastText }) => lastText.split(" | ")[system === "Second" ? 1 : 0]);
  const app = await startApp({ model });
  const suite = await makeEval(app, { items: ITEMS });
  const find = (more = {}) => app.call("find_wrong_labels", { eval_id: suite.ids.eval_id, ...more });
  await suite.run();
  expect(await find()).toMatchObject({ items: [], compared: 0 });

  await suite.run({ run_config_id: (await suite.addRunConfig({ system: "Second" })).id });
  const { items, ...counts } = await find();
  expect(items).toMatchObject([{ answer: "cat", expected: "dog", run_configs: 2, models: 1 }, { answer: "owl" }]);
  expect(counts).toMatchObject({ total: 2, compared: 5 });
  expect((await find({ cursor: (await find({ limit: 1 })).next_cursor })).items).toEqual([items[1]]);

  const [kept, corrected] = items.map(({ item_id: id, revision: if_revision }) => ({
    id,
    if_revision,
    confirmed: true,
  }));
  await app.call("update_item", kept);
  await app.call("update_item", { ...corrected, expected: "owl" });
  expect((await find()).total).toBe(0);
  expect((await app.refusal("update_item", { ...corrected, expected: "dog" })).status).toBe(409);
  expect(await app.call("update_item", { id: kept.id, expected: "fox" })).toMatchObject({ confirmed: false });
});
