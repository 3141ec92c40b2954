import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { indexOf, makeEval } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { numberedItems } from "../support/workspace.ts";

const JUDGE = { type: "llm", model: "custom/judge", rubric: "Is it right?" };

/** Six logged outputs, the first four tagged `core`, and an eval whose judge passes the even ones. */
async function setUp() {
  const model = await startModel((request) =>
    JSON.stringify({ reasoning: "", correct: indexOf(request) % 2 ? "fail" : "pass" }),
  );
  const app = await startApp({ model });
  const items = numberedItems(6, (index) => ({ output: `Reply ${index}`, tags: index < 4 ? ["core"] : [] }));
  const suite = await makeEval(app, { items, judge: JUDGE });
  const { task_id, eval_id: accuracy } = suite.ids;
  return {
    ...{ app, model, task_id, accuracy },
    addEval: async (name, fields = {}) =>
      (await app.call("create_eval", { task_id, name, judge: JUDGE, ...fields })).id,
    press: (index, score, more = {}) => app.call("update_rating", { item_id: suite.items[index].id, score, ...more }),
    put: (index, scores, more = {}) => app.call("rate_output", { item_id: suite.items[index].id, scores, ...more }),
    figures: (eval_id = accuracy) => app.call("get_calibration", { eval_id }),
    async calibrate(eval_id = accuracy) {
      const { job_ids } = await app.call("calibrate_judges", { eval_id });
      return (await app.call("wait_for_jobs", { ids: job_ids })).jobs[0];
    },
  };
}

const ALL = [0, 1, 2, 3, 4, 5];
const agreeing = (index) => 1 - (index % 2);

describe("a rating's scale", () => {
  test("stars among passes and fails change none of them, and one star is no pass", async () => {
    const { press, calibrate, figures } = await setUp();
    for (const index of [0, 1, 2, 3])
      await press(index, { name: "overall", scale: "pass_fail", value: agreeing(index) });
    await press(4, { name: "overall", scale: "five_star", value: 4 });
    expect((await press(5, { name: "Overall rating", scale: "five_star", value: 1 })).values).toEqual([
      { key: "overall", name: "Overall rating", value: 1, scale: "five_star", eval: null },
    ]);
    await calibrate();
    expect(await figures()).toMatchObject({ rated: 6, rated_failing: 3, without_scale: 0, judges: [{ kappa: 1 }] });
  });

  test("a bare number keeps none until the person sets it, and a 1 that could be either is left out", async () => {
    const { app, task_id, put, figures } = await setUp();
    for (const [index, overall] of [1, 0, 1, 4].entries()) await put(index, { overall });
    expect(await figures()).toMatchObject({ rated: 2, without_scale: 4, left_out: 2 });
    const unscaled = async () => (await app.call("list_unscaled_ratings", { task_id })).items;
    expect(await unscaled()).toEqual([{ key: "overall", name: "overall", count: 4, lowest: 0, highest: 4 }]);
    const set = async (scale) => (await app.call("set_rating_scale", { task_id, name: "Overall", scale })).changed;
    expect([await set("pass_fail"), await set("five_star"), await unscaled()]).toEqual([3, 1, []]);
    expect(await figures()).toMatchObject({ rated: 4, rated_failing: 1, without_scale: 0, left_out: 0 });
  });

  test("what doesn't fit is refused, and the rating stays", async () => {
    const { accuracy, press, put } = await setUp();
    await put(0, { tone: 2 }, { scales: { tone: "five_star" }, note: "Curt" });
    await expect(put(0, { tone: 0 }, { scales: { tone: "five_star" } })).rejects.toThrow('"tone" takes 1 to 5');
    await expect(put(0, { tone: 2 }, { scales: { Tone: "five_star" } })).rejects.toThrow("Spell it the same");
    await expect(press(0, { name: "tone", value: 1 })).rejects.toThrow("Give the score's scale");
    await expect(press(0, { name: "Correct", eval_id: accuracy, value: 4 })).rejects.toThrow("takes 0 to 1");
    await expect(press(1, undefined, { note: "Why" })).rejects.toThrow("no rating yet");
    expect(await press(0, undefined)).toMatchObject({ values: [{ value: 2, scale: "five_star" }], note: "Curt" });
  });
});

describe("a rating's name", () => {
  test("a correction replaces another spelling", async () => {
    const { accuracy, press, put, figures } = await setUp();
    await put(0, { Correct: 1 });
    expect((await press(0, { name: "correct", eval_id: accuracy, value: 0 })).scores).toEqual({ Correct: 0 });
    expect((await put(1, { Correct: 1, correct: 0 })).scores).toEqual({ correct: 0 });
    expect(await figures()).toMatchObject({ rated: 2, rated_failing: 2 });
  });

  test("two evals with a score of one name keep their own ratings, also when pressed at once", async () => {
    const { app, task_id, accuracy, addEval, press, put, calibrate, figures } = await setUp();
    const politeness = await addEval("Politeness");
    await put(0, { correct: 1 });
    for (const index of ALL) {
      const forAccuracy = index > 0 && press(index, { name: "Correct", eval_id: accuracy, value: agreeing(index) });
      await Promise.all([forAccuracy, press(index, { name: "Correct", eval_id: politeness, value: 0 })]);
    }
    await calibrate();
    expect(await figures()).toMatchObject({ rated: 6, judges: [{ kappa: 1 }] });
    expect(await figures(politeness)).toMatchObject({ rated: 6, rated_failing: 6 });

    // A client that knows only `scores` can read and write them back.
    const [first] = (await app.call("list_ratings", { task_id })).items;
    expect(first.scores).toEqual({ correct: 1, "correct (Politeness)": 0 });
    expect((await put(0, first.scores)).values).toEqual(first.values);

    await app.call("delete_eval", { id: politeness });
    expect(await figures()).toMatchObject({ judges: [{ kappa: 1 }] });
    expect(await figures(await addEval("Politeness"))).toMatchObject({ rated: 6, rated_failing: 6 });
  });
});

test("a calibration pays only for the eval's own ratings, within its filter", async () => {
  const { app, model, accuracy, addEval, press, calibrate, figures } = await setUp();
  const core = await addEval("Core", { filter: { tags: ["core"] } });
  for (const index of ALL) await press(index, { name: "tone", scale: "five_star", value: 3 });
  await expect(calibrate(core)).rejects.toThrow(/has a rating for the eval "Core"/);
  await press(1, { name: "Correct", eval_id: accuracy, value: 1 });
  for (const index of [0, 4]) await press(index, { name: "Correct", eval_id: core, value: 1 });
  await press(5, { name: "overall", scale: "pass_fail", value: 1 });

  expect(await app.call("estimate_calibration", { eval_id: core })).toMatchObject({ calls: 1 });
  expect(await calibrate(core)).toMatchObject({ status: "succeeded", progress: { total: 1, success: 1 } });
  expect(model.requests.map(indexOf)).toEqual([0]);
  expect(await figures(core)).toMatchObject({ rated: 1, judges: [{ scored: 1 }] });
});
