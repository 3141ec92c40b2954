import { expect, test } from "vitest";
import { answerRightly, indexOf } from "../support/evals.ts";
import { numberedItems } from "../support/workspace.ts";
import { startEval } from "./support.ts";

/** `scripts` say, for an item's index and which of its calls this is, "right", "wrong" or "error". */
async function compareOnTest(count: number, scripts, { repeats = 1, margin = undefined } = {}) {
  const calls = new Map<string, number>();
  function script(request) {
    const key = `${request.system} ${indexOf(request)}`;
    calls.set(key, (calls.get(key) ?? 0) + 1);
    const result = scripts[request.system](indexOf(request), calls.get(key));
    if (result === "error") return request.fail(400, "Rejected");
    return result === "right" ? answerRightly(request) : "No idea";
  }
  const items = numberedItems(count, () => ({ split: "test" }));
  const { app, suite, eval_id } = await startEval(script, { items, config: { system: "old" } });
  const ids = [suite.config.id, (await suite.addRunConfig({ system: "new" })).id];
  await suite.run();
  await suite.run({ run_config_id: ids[1], repeats });
  const compare = async ([baseline_id, id]) =>
    (await app.call("compare_run_configs", { eval_id, baseline_id, candidate_ids: [id], split: "test", margin }))
      .comparisons[0];
  return { forwards: await compare(ids), backwards: await compare(ids.toReversed()) };
}

test("a candidate that is right on 128 with 20 errors doesn't beat a baseline that is right on 140", async () => {
  const { forwards, backwards } = await compareOnTest(
    200,
    {
      old: (index) => (index % 10 < 7 ? "right" : "wrong"),
      new: (index) =>
        index % 10 === 6 ? "error" : index % 10 < 7 || (index % 10 === 7 && index < 80) ? "right" : "wrong",
    },
    { margin: 0.05 },
  );
  expect(forwards).toMatchObject({
    wins: 8,
    losses: 0,
    verdict: "inconclusive",
    gain_confirmed: false,
    as_good: false,
  });
  expect(forwards.note).toMatch(/^It scores better on the calls that succeeded.* Retry the errors\./);
  expect(backwards).toMatchObject({
    verdict: "inconclusive",
    note: expect.stringMatching(/^The baseline scores better/),
  });
});

test("failed repeats count call by call, though every item has a score", async () => {
  const { forwards } = await compareOnTest(
    50,
    { old: (index) => (index % 10 < 7 ? "right" : "wrong"), new: (_, call) => (call % 2 ? "right" : "error") },
    { repeats: 4 },
  );
  expect(forwards).toMatchObject({ missing: 0, difference: expect.closeTo(0.3), verdict: "inconclusive", p_value: 1 });
});

test("a few stray errors on both sides don't block a clear gain", async () => {
  const { forwards, backwards } = await compareOnTest(60, {
    old: (index) => (index === 7 ? "error" : index % 2 ? "right" : "wrong"),
    new: (index) => ([9, 31].includes(index) ? "error" : "right"),
  });
  expect([forwards.gain_confirmed, backwards.verdict]).toEqual([true, "worse"]);
});

test("a fresh run replaces all of the old repeats, unless every one of its calls fails", async () => {
  const { app, model, suite, eval_id } = await startEval(answerRightly, { items: 6 });
  const latest = async () => (await app.call("get_results", { eval_id })).results[0];
  await suite.run({ repeats: 3 });

  model.script = (request) => request.fail(400, "Rejected");
  const failed = await suite.run({ fresh: true });
  expect(failed.summary).toMatchObject({ mean: null, errors: 6 });
  expect(await latest()).toMatchObject({ mean: 1, outputs: 18, errors: 0 });

  model.script = (request) => (indexOf(request) === 0 ? request.fail(400, "Rejected") : "No idea");
  await suite.run({ fresh: true });
  expect(await latest()).toMatchObject({ mean: 0, outputs: 5, errors: 1 });
  const grid = await app.call("list_item_results", { eval_id });
  expect(grid.items.map(({ cells }) => cells[0].repeats)).toEqual(Array(6).fill(1));
});

test("repeats of an older request don't stand in for a changed one whose call failed", async () => {
  const { app, model, suite, eval_id } = await startEval(answerRightly, { items: 2 });
  await suite.run({ repeats: 3 });
  await app.call("update_task", { id: suite.task.id, output_schema: { type: "object" } });
  model.script = (request) => (indexOf(request) === 0 ? request.fail(400, "Rejected") : "{}");
  await suite.run();
  expect((await app.call("get_results", { eval_id })).results[0]).toMatchObject({ mean: 0, outputs: 1, errors: 1 });
});

test("a split that was never run is refused, and doesn't read as having no losses or failures", async () => {
  const items = numberedItems(8, (index) => ({ split: index < 4 ? "train" : "val" }));
  const { app, suite, eval_id } = await startEval(answerRightly, { items });
  const candidate = await suite.addRunConfig({ name: "Terse", system: "Be terse" });
  await suite.run();
  await suite.run({ run_config_id: candidate.id, split: "train" });
  const pair = { eval_id, baseline_id: suite.config.id, candidate_id: candidate.id };
  const refusal = '"Terse" has not been run on val';
  await expect(app.asAgent("get_wins_and_losses", pair)).rejects.toThrow(refusal);
  await expect(app.call("get_failure_digest", { eval_id, run_config_id: candidate.id, split: "val" })).rejects.toThrow(
    refusal,
  );
  expect(await app.asAgent("get_wins_and_losses", { ...pair, split: "train" })).toMatchObject({ pairs: 4 });
});
