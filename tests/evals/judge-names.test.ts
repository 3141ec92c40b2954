import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";

test("an edited judge keeps a name that was chosen for it, and a standard name follows its kind", async () => {
  const suite = await makeEval(await startApp({ model: await startModel() }), { items: 1 });
  const contains = (word, more) => suite.addJudge({ type: "contains", values: [word] }, more);
  const first = await contains("a", { name: "Greets 2" });
  const second = await contains("b", { parent_id: first.id });
  const third = await contains("c", { parent_id: second.id });
  const ofStandard = await contains("d", { parent_id: suite.ids.eval_config_id });
  expect([second.name, third.name, ofStandard.name]).toEqual(["Greets 2 (v2)", "Greets 2 (v3)", "Contains"]);
});
