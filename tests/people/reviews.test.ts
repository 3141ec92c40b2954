// @module-tag slow
import { expect, test } from "vitest";
import { verdict } from "../evals/support.ts";
import { addPerson } from "../support/api.ts";
import { lastResult, operation, startChat } from "../support/chat.ts";
import { makeEval } from "../support/evals.ts";
import { biasedJudge, fairly, rateQueue, runBiasedEval } from "./support.ts";

async function start(count: number, split?: string) {
  const started = await startChat(biasedJudge);
  return { ...started, suite: await runBiasedEval(started.app, count, split) };
}

test("two raters share a blind queue, and the judge's gain is shown to be its taste", { tags: "smoke" }, async () => {
  const { app, suite } = await start(60);
  const [ada, bob, cy] = [
    await addPerson(app, "Ada", "rater"),
    await addPerson(app, "Bob", "rater"),
    await addPerson(app, "Cy", "rater"),
  ];
  const { id: comparison_id, comparisons } = await app.call("compare_run_configs", suite.pair);
  expect(comparisons[0]).toMatchObject({ gain_confirmed: true, difference: 0.5, people: { status: "unchecked" } });
  const request = { comparison_id, size: 40, rater_ids: [ada.person.id, bob.person.id] };
  const { id } = await app.call("create_review_queue", request);
  const people = async () => (await app.call("get_comparison", { id: comparison_id })).comparisons[0].people;
  expect((await app.refusal("create_review_queue", request)).message).toContain(id);
  expect((await cy.call("list_my_queues")).items).toEqual([]);
  expect((await cy.refusal("take_review_entry", { id })).status).toBe(403);
  expect((await ada.refusal("get_review_entry", { id, number: 3 })).status).toBe(403);

  const early = await rateQueue(ada, id, fairly, 5);
  expect(await app.call("get_review_queue", { id })).toMatchObject({ status: "open", rated: 5, result: null });
  expect(await people()).toMatchObject({ status: "waiting" });
  const shown = JSON.stringify([await ada.call("list_my_queues"), await ada.call("take_review_entry", { id }), early]);
  expect(shown).toContain("The answer is right.");
  expect(shown).not.toMatch(/Terse|Padded|Secret|run_config|item_|judge/);

  const seen = [early, ...(await Promise.all([rateQueue(ada, id), rateQueue(bob, id)]))].flat();
  const drawn = new Set(seen.map(({ input }) => Number(input.text.split(" ")[1])));
  expect([drawn.size, Math.max(...drawn) >= 40]).toEqual([40, true]);
  expect(new Set(seen.map(({ outputs }) => outputs[0].text.includes("length"))).size).toBe(2);
  expect((await app.call("list_ratings", { task_id: suite.task.id, limit: 100 })).items).toHaveLength(2 * seen.length);

  expect(await people()).toMatchObject({
    status: "judges_taste",
    verdict: "inconclusive",
    difference: 0,
    queue_id: id,
  });
  const board = await app.call("get_leaderboard", { eval_id: suite.evaluation.id, split: "test" });
  expect(board.comparisons[0].people.note).toMatch(/the judge finds \+50.0 points.*judge's taste/);
  const padded = board.results.find(({ run_config_id }) => run_config_id === suite.padded.id);
  const rightAmongDrawn = [...drawn].filter((index) => index % 2 === 0).length / 40;
  expect(padded).toMatchObject({ mean: 1, people: { rated: 40, mean: expect.closeTo(rightAmongDrawn) } });
  expect((await app.asAgent("list_review_queues", { task_id: suite.task.id })).items).toEqual([]);
});

test("skipped, unfinished and deleted items widen the interval, and an extension is another look", async () => {
  const { app, suite } = await start(50);
  const { eval_id, baseline_id } = suite.pair;
  const request = { eval_id, baseline_id, run_config_id: suite.padded.id, size: 20 };
  const { id } = await app.call("create_review_queue", request);
  const likesPadding = ({ outputs }) => outputs.map(({ text }) => ({ value: Number(text.includes("length")) }));
  const [rated] = await rateQueue(app, id, likesPadding, 8);
  await rateQueue(app, id, () => null, 4);
  const { entry } = await app.call("take_review_entry", { id });
  const doomed = suite.items.find(({ input }) => input.text === entry.input.text);
  const ada = await addPerson(app, "Ada", "rater");
  const { entry: onScreen } = await ada.call("take_review_entry", { id });
  await app.call("delete_items", { task_id: suite.task.id, ids: [doomed.id] });
  expect((await app.refusal("rate_review_entry", { id, number: entry.number, ratings: fairly(entry) })).status).toBe(
    409,
  );
  expect((await app.refusal("extend_review_queue", { id, more: 10 })).message).toMatch(/still being rated/);

  const { result } = await app.call("finish_review_queue", { id });
  expect(result.comparison).toMatchObject({ difference: 1, verdict: "inconclusive", status: "open" });
  expect(result.note).toMatch(/12 of the 20 items were skipped or left unrated/);

  expect(await app.call("extend_review_queue", { id, more: 10 })).toMatchObject({ size: 30, look: 2, status: "open" });
  const change = { id, number: rated.number, ratings: [{ value: 0 }, { value: 0 }] };
  expect(await app.call("rate_review_entry", change)).toEqual({ counted: false });
  const late = { id, number: onScreen.number, ratings: likesPadding(onScreen) };
  expect(await ada.call("rate_review_entry", late)).toEqual({ counted: true });
  expect(await rateQueue(app, id, likesPadding)).toHaveLength(20);
  const done = await app.call("get_review_queue", { id });
  expect(done).toMatchObject({
    status: "done",
    rated: 29,
    skipped: 1,
    result: { comparison: { status: "confirmed", difference: 1 } },
  });
  expect(done.result.note).toMatch(/look 2 by people, and its p-value is multiplied by 4/);
  expect((await app.call("create_review_queue", request)).look).toBe(3);
});

test("each item can have two raters, who can go back, and a bad rating stores nothing", async () => {
  const { app, suite } = await start(6, "val");
  const { eval_id } = suite.pair;
  const request = { eval_id, run_config_id: suite.config.id, raters_per_item: 2 };
  expect((await app.refusal("create_review_queue", request)).message).toMatch(/only 1 may rate/);
  const ada = await addPerson(app, "Ada", "rater");
  const { id, size } = await app.call("create_review_queue", request);
  const [{ number }] = await rateQueue(ada, id, () => [{ value: 1, note: "Kind" }]);
  await ada.call("rate_review_entry", { id, number, ratings: [{ value: 1, note: "Kinder" }] });
  expect((await ada.call("get_review_entry", { id, number })).outputs).toMatchObject([{ value: 1, note: "Kinder" }]);
  expect((await ada.refusal("rate_review_entry", { id, number, ratings: [{ value: 4 }] })).message).toMatch(
    /takes 0 to 1/,
  );
  expect([size, (await ada.call("list_my_queues")).items]).toEqual([6, []]);

  await app.restart();
  expect(JSON.stringify(await rateQueue(app, id))).not.toContain("Kind");
  expect((await app.call("get_results", { eval_id, run_config_ids: [suite.config.id] })).results[0]).toMatchObject({
    mean: 0.5,
    people: { mean: 0.75, rated: 6 },
  });
  expect((await app.call("get_calibration", { eval_id })).raters).toMatchObject({ count: 2, shared: 6, unsettled: 3 });
});

test("the assistant asks for a queue on test, is woken with its overall figure, and can't adopt the judge's taste", async () => {
  const { app, model, chat, suite } = await start(30);
  const { candidate_ids, ...pair } = suite.pair;
  const request = { ...pair, run_config_id: candidate_ids[0] };
  await expect(app.asAgent("create_review_queue", request)).rejects.toThrow("have not been counted as a look");
  const { id: comparison_id } = await app.asAgent("compare_run_configs", suite.pair);

  model.script = undefined;
  await chat.send("Is the gain real?");
  (await model.nextRequest()).reply(operation("create_review_queue", { comparison_id, size: 20 }));
  await chat.approve();
  const asked = await model.nextRequest();
  const { id } = lastResult(asked);
  asked.reply("I have asked people to rate it.");
  await chat.becomes("idle");
  await expect(app.asAgent("take_review_entry", { id })).rejects.toThrow("Only a person");

  await app.restart();
  await rateQueue(app, id);
  const woken = await model.nextRequest();
  expect(woken.lastText).toMatch(/^<review_notice.*By 20 rated pairs.*judge's taste/s);
  const told = [
    woken.lastText,
    await app.asAgent("get_review_queue", { id }),
    await app.asAgent("list_ratings", { task_id: suite.task.id }),
  ];
  expect(JSON.stringify(told)).not.toMatch(/Question \d|Right \d|item_/);
  woken.reply("It is not.");
  const adopt = { id: suite.task.id, run_config_id: suite.padded.id };
  await expect(app.asAgent("set_default_run_config", adopt, { approved: false, autonomous: true })).rejects.toThrow(
    "only they can approve",
  );
});

test("a pairwise judge's win rate is checked by which output people rate higher", async () => {
  const prefersPadding = (request) =>
    verdict({ winner: /<output_a>\n.*length/.test(request.userTexts[0]) ? "A" : "B" });
  const { app } = await startChat((request) => (request.model === "judge" ? prefersPadding : biasedJudge)(request));
  const suite = await makeEval(app, {
    items: 30,
    judge: { type: "pairwise", model: "custom/judge", rubric: "Better." },
  });
  const { id: run_config_id } = await suite.addRunConfig({ system: "Pad it." });
  for (const options of [{}, { run_config_id }]) await suite.run(options);
  const pair = { eval_id: suite.evaluation.id, baseline_id: suite.config.id, candidate_ids: [run_config_id] };
  const { id } = await app.call("create_review_queue", {
    comparison_id: (await app.call("compare_run_configs", pair)).id,
  });
  await rateQueue(app, id, ({ outputs }) => outputs.map(({ text }) => ({ value: text.includes("length") ? 2 : 4 })));
  const { result } = await app.call("get_review_queue", { id });
  expect(result).toMatchObject({ means: [{}, { mean: 0 }], comparison: { status: "judges_taste", verdict: "worse" } });
});
