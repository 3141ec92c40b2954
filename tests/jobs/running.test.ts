import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { answerRightly, indexOf, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";

test("an eval job scores every item, and the same job again calls nothing", async () => {
  const model = await startModel((request) => (indexOf(request) < 10 ? "No idea" : answerRightly(request)));
  const app = await startApp({ model });
  const suite = await makeEval(app, { items: 50 });

  const first = await suite.run();
  expect(first.job).toMatchObject({ status: "succeeded", progress: { total: 50, success: 50, error: 0 } });
  expect(first.summary).toMatchObject({ total: 50, scored: 50, errors: 0, mean: 0.8 });

  const again = await suite.run();
  expect(again.job).toMatchObject({ progress: { total: 50, success: 50 }, spent: { tokens: 0 } });
  expect(again.summary).toEqual(first.summary);
  expect(model.requests).toHaveLength(50);
});
