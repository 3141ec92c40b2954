import { expect, test } from "vitest";
import { krippendorffAlpha } from "../../src/core/statistics/agreement.ts";
import { LOGGED } from "../evals/support.ts";
import { addPerson } from "../support/api.ts";
import { makeEval, waitForJob } from "../support/evals.ts";
import { hanna, hannaStories } from "../support/hanna.ts";
import { startTransfer } from "../transfer/support.ts";

const ratingsIn = async (app, task_id) =>
  (await app.call("list_ratings", { task_id })).items
    .map(({ output, rater, scores, note }) => `${output} ${rater?.name} ${scores.overall} ${note}`.trim())
    .sort();

test("each rater keeps their own rating, and what they disagree on can be settled", async () => {
  const app = await startTransfer();
  const items = [0, 1, 2, 3].map((n) => ({ input: `Question ${n}`, expected: "Yes", output: n < 2 ? "Yes" : "No" }));
  const suite = await makeEval(app, { items, config: LOGGED });
  const eval_id = suite.evaluation.id;
  const ada = await addPerson(app, "Ada", "member");
  const rate = (who, index, value, more = {}) =>
    who.call("update_rating", { item_id: suite.items[index].id, score: { name: "Correct", eval_id, value }, ...more });
  for (const [index, value] of [1, 1, 0, 0].entries()) await rate(app, index, value, { note: "Mine" });
  await waitForJob(app, (await app.call("calibrate_judges", { eval_id })).job_ids[0]);
  for (const [index, value] of [1, 1, 1, 0].entries()) await rate(ada, index, value, { note: "Hers" });

  const { ratings } = await app.call("get_item", { id: suite.items[2].id });
  expect(ratings.map(({ rater, note }) => [rater?.name, note])).toEqual([
    [undefined, "Mine"],
    ["Ada", "Hers"],
  ]);
  expect((await ada.refusal("delete_rating", { id: ratings[0].id })).message).toMatch(/Owner's rating/);
  const before = await app.call("get_calibration", { eval_id });
  // From the krippendorff package.
  expect(before).toMatchObject({
    rated: 4,
    raters: { count: 2, shared: 4, alpha: expect.closeTo(0.533333, 5), unsettled: 1 },
  });
  expect(before.judges[0]).toMatchObject({ scored: 4, mean_absolute_error: 0.125, alpha: expect.closeTo(0.761905, 5) });
  const { items: open } = await ada.call("list_rater_disagreements", { eval_id });
  expect(open).toMatchObject([
    { item_id: suite.items[2].id, votes: [{ value: 0 }, { value: 1, rater: { name: "Ada" } }] },
  ]);

  await rate(ada, 2, 0, { settle: true });
  const after = await app.call("get_calibration", { eval_id });
  expect(after.raters).toEqual({ ...before.raters, unsettled: 0 });
  expect(after.judges[0].mean_absolute_error).toBe(0);
  const unrated = { task_id: suite.task.id, rated: false, rater_id: "person_nobody" };
  expect((await app.call("list_items", unrated)).items).toHaveLength(4);
});

test("a file with a row for each rater makes each item once, also when it grows", async () => {
  const app = await startTransfer();
  const ada = await addPerson(app, "Ada", "rater");
  const rows = [
    "Question;Response;Annotator;Rating;Comment;Topic",
    "Q1;A1;ada;5;Clear;maths",
    "Q2;A2;Ada;1;;art",
    "q1 ;A1 ;Bob;4;;maths",
  ];
  const first = await app.importFile("ratings.csv", rows.join("\n"));
  expect(first).toMatchObject({ added: 2, repeated: 0, mapping: { rater: "Annotator", rating: "Rating" } });
  const { task_id } = first;
  expect((await app.call("list_items", { task_id })).items[0].metadata).toEqual({ Topic: "maths" });
  expect((await app.call("list_ratings", { task_id })).items.map(({ rater }) => rater.id)).toContain(ada.person.id);

  const grown = await app.importFile(
    "ratings.csv",
    [...rows, "Q2;A2;BOB;2;Vague;history", "Q2;A2;Cy;great;;art"].join("\n"),
    {
      task_id,
    },
  );
  expect(grown).toMatchObject({ added: 0, skipped: [{ lines: [6] }] });
  const all = ["A1 Ada 5 Clear", "A1 Bob 4", "A2 Ada 1 Topic: art", "A2 Bob 2 Vague\nTopic: history"];
  expect(await ratingsIn(app, task_id)).toEqual(all);

  const exported = await (await app.open("export_items", { task_id, format: "jsonl" })).text();
  expect(await ratingsIn(app, (await app.importFile("items.jsonl", exported)).task_id)).toEqual(all);
});

test("a file with a column for each rater is recognised, and columns of other names can be chosen", async () => {
  const app = await startTransfer();
  const found = await app.importFile("ratings.csv", "question,answer,Rater 1,Rater 2\nQ1,A1,pass,fail\nQ2,A2,,pass");
  expect(found.mapping).toMatchObject({ output: "answer", rating: null, rater_columns: ["Rater 1", "Rater 2"] });
  expect(await ratingsIn(app, found.task_id)).toEqual(["A1 Rater 1 1", "A1 Rater 2 0", "A2 Rater 2 1"]);
  const chosen = await app.importFile("ratings.csv", "input,output,Ada,Bob\nQ,A,2,3", {
    mapping: { rater_columns: ["ada", "bob"] },
  });
  expect(await ratingsIn(app, chosen.task_id)).toEqual(["A Ada 2", "A Bob 3"]);
  const unrated = await app.importFile(
    "ratings.csv",
    "text,reviewer,label\nGood film,Ada,positive\nGood film,Bob,positive",
  );
  expect([unrated.added, unrated.mapping.rater]).toEqual([2, undefined]);
});

test.skipIf(!hanna).each([
  ["RE", 0.024253],
  ["CX", 0.174367],
])("alpha on HANNA's %s is the published %d", async (criterion, alpha) => {
  const app = await startTransfer();
  const columns = [1, 2, 3].map((rater) => `human${rater}_${criterion}`);
  const rows = hannaStories().map((story) => [
    `Story ${story.story_id}`,
    "Text",
    ...columns.map((name) => story[name]),
  ]);
  const file = [["input", "output", ...columns], ...rows].join("\n");
  const { task_id } = await app.importFile("ratings.csv", file, { mapping: { rater_columns: columns } });
  const { id } = await app.call("create_eval", {
    task_id,
    name: "Stories",
    scores: [{ name: "Stars", type: "five_star" }],
  });
  await app.call("set_rating_scale", { task_id, name: "overall", scale: "five_star" });
  const { raters } = await app.call("get_calibration", { eval_id: id });
  expect(raters).toMatchObject({ count: 3, shared: 960, alpha: expect.closeTo(alpha, 5) });
});

test("alpha allows for missing ratings, and is undefined where nobody differs from anybody", () => {
  // From the krippendorff package.
  expect(krippendorffAlpha([[1, 2, 2], [4, 5], [3], [1, 1, 3, 2]])).toBeCloseTo(0.685185, 6);
  expect(krippendorffAlpha([[1, 1], [1, 1], [0]])).toBeNull();
});
