import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";

const logged = (output, expected, also_accepted) => ({ input: `Asked: ${output}`, output, expected, also_accepted });
const evalOf = (app, judge, items) => makeEval(app, { judge, items, config: { kind: "logged", model: undefined } });

test("a check passes on any accepted answer, a negated one on none, and an empty one passes nothing", async () => {
  const app = await startApp();
  const items = ["Lisboa", "Lisbon", "Porto", "Faro", "Braga"].map((output) =>
    logged(output, "Lisboa", ["", "Lisbon"]),
  );
  const meanUnder = async (judge) => (await (await evalOf(app, judge, items)).run()).summary.mean;

  expect(await meanUnder({ type: "exact" })).toBe(0.4);
  expect(await meanUnder({ type: "contains" })).toBe(0.4);
  expect(await meanUnder({ type: "contains", negate: true })).toBe(0.6);
  expect(await meanUnder({ type: "exact", value: "Porto" })).toBe(0.2);
});

test("a judge is shown them all, and judges again once they change", async () => {
  const model = await startModel(() => JSON.stringify({ reasoning: "Fine.", correct: "pass" }));
  const app = await startApp({ model });
  const judge = { type: "llm", model: "custom/judge", rubric: "Is it right?", reference: true };
  const suite = await makeEval(app, {
    judge,
    items: [logged("Lisbon", "Lisboa", ["Lisbon"])],
    config: { kind: "logged", model: undefined },
    evaluation: { scores: [{ name: "Correct", type: "pass_fail" }] },
  });
  await suite.run();
  expect(model.requests.at(-1).lastText).toContain("Any one of these is right:\n- Lisboa\n- Lisbon");

  const [{ id }] = (await app.call("list_items", { task_id: suite.task.id })).items;
  await app.call("update_item", { id, also_accepted: [] });
  await suite.run();
  expect(model.requests.at(-1).lastText).toContain("<reference>\nLisboa\n</reference>");
});
