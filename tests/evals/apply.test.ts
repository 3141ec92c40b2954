import { expect, test } from "vitest";
import { answerRightly, waitForJob } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { startTransfer } from "../transfer/support.ts";
import { funded, startEval } from "./support.ts";

async function setUp() {
  const model = await startModel(answerRightly);
  const app = await startTransfer({ model });
  const upload_id = await app.upload("quiz.csv", "text,answer\nQuestion 1,Answer 1\nQuestion 2,Answer 2\n");
  const definition = {
    task: { name: "Quiz", upload_id },
    eval: { name: "Accuracy", judge: { type: "exact" } },
    run_configs: [
      { model: "custom/task", template: "{{input}}" },
      { model: "custom/task", template: "{{input}}!" },
    ],
  };
  return { model, app, definition };
}

test("one call imports, defines and starts an eval, and the same call again makes and pays for nothing", async () => {
  const { model, app, definition } = await setUp();
  const apply = async () => {
    const { imported, jobs } = await app.call("apply_eval", definition);
    return { imported, jobs: await Promise.all(jobs.map(({ id }) => waitForJob(app, id))) };
  };
  const first = await apply();
  expect(first).toMatchObject({ imported: { added: 2 }, jobs: Array(2).fill({ status: "succeeded", reused: 0 }) });
  const { results } = await app.call("get_results", { job_ids: first.jobs.map(({ id }) => id) });
  expect(results.map(({ mean }) => mean)).toEqual([1, 0]);

  const again = await apply();
  expect(again).toMatchObject({
    imported: null,
    jobs: first.jobs.map(({ properties }) => ({ properties, reused: 2 })),
  });
  expect(model.requests).toHaveLength(4);
});

test("a mistake in the last run config starts no job and keeps no task, and neither does a dry run", async () => {
  const { model, app, definition } = await setUp();
  const run_configs = [...definition.run_configs, { model: "openai/gpt-5-mini" }];
  expect((await app.refusal("apply_eval", { ...definition, run_configs })).message).toContain("OPENAI_API_KEY");
  const { estimates } = await app.call("apply_eval", { ...definition, run_configs, dry_run: true });
  expect(estimates).toMatchObject(Array(3).fill({ items: 2, calls: 2 }));
  expect([(await app.call("list_tasks")).items, (await app.call("list_jobs")).items, model.requests]).toEqual([
    [],
    [],
    [],
  ]);
});

test("a template that never sends the input is refused, whoever runs it", async () => {
  const { app, model, suite } = await startEval(answerRightly, { config: { template: "Answer the question." } });
  expect((await app.refusal("run_eval", suite.ids)).message).toContain("no item's input would reach the model");
  await expect(app.asAgent("run_eval", suite.ids, await funded(app))).rejects.toThrow("has no {{column}}");
  expect(model.requests).toEqual([]);
});
