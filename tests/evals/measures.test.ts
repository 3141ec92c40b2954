import { describe, expect, test } from "vitest";
import { startProvider } from "../models/support.ts";
import { startApp } from "../support/app.ts";
import { indexOf, makeEval } from "../support/evals.ts";
import { judgeLogged, LOGGED, startEval } from "./support.ts";

const scoresOf = async (judge, items) =>
  (await judgeLogged(await startApp(), judge, items)).cells.map(({ score }) => score);
const closeTo = (values: number[]) => values.map((value) => expect.closeTo(value, 5));

describe("similarity of texts", () => {
  // From rouge-score's rougeL, scikit-learn's f1_score over SQuAD's tokens, and RapidFuzz's normalized_similarity.
  const KNOWN = [
    ["The cat sat on the mat.", "the cat was found under the bed", 0.461538, 0.222222, 0.483871],
    ["Police killed the gunman.", "The gunman was killed by police, at 3:45pm.", 0.307692, 0.6, 0.255814],
    ["to be or not to be", "Be, or be not: that's it", 0.461538, 0.666667, 0.375],
    ["kitten", "sitting", 0, 0, 0.571429],
    ["Paris", "Lyon", 0, 0, 0],
  ] as const;

  test.for([
    ["rouge_l", 2],
    ["token_f1", 3],
    ["edit_similarity", 4],
  ] as const)("%s gives the reference values", async ([type, column]) => {
    const items = KNOWN.map(([expected, output]) => ({ expected, output }));
    expect(await scoresOf({ type }, items)).toEqual(closeTo(KNOWN.map((row) => row[column])));
  });

  test("reads any script, takes the nearest right answer, and refuses what it can't measure", async () => {
    const items = [
      { expected: "猫が座った", output: "猫が寝た" },
      { expected: "Zürich", also_accepted: ["in Zurich"], output: "Answer: Zurich" },
      { expected: "Yes", output: "" },
      { expected: "?!", output: "?!" },
      { expected: "word", output: "word ".repeat(20_001) },
    ];
    expect(await scoresOf({ type: "rouge_l" }, items)).toEqual([...closeTo([6 / 9, 0.5, 0]), null, null]);
    expect(await scoresOf({ type: "edit_similarity" }, [{ expected: "a👍", output: "a👎" }])).toEqual([0.5]);
  });
});

describe("extraction", () => {
  test("field_f1 counts each value at its path, and a null as not extracted", async () => {
    const expected = JSON.stringify({ name: "Ann", address: { city: "Oslo" }, tags: ["a", "b"], phone: null });
    const outputs = [
      '```json\n{"tags": ["b", "a"], "name": "Ann ", "address": {"city": "Oslo"}}\n```',
      '{"name": "Ann", "address": {"city": "Rome"}, "tags": ["a"], "phone": "1", "age": 3}',
      "Ann of Oslo",
    ];
    const items = outputs.map((output) => ({ expected, output }));
    const { cells } = await judgeLogged(await startApp(), { type: "field_f1" }, items);
    // Two right, of five given and four expected.
    expect(cells.map(({ score }) => score)).toEqual([1, 4 / 9, 0]);
    expect(cells[1].reason).toContain('Missing: address.city = "Oslo"; tags[] = "b"');
    expect(await scoresOf({ type: "field_f1", fields: ["name", "address.city"] }, items)).toEqual([1, 0.5, 0]);
  });

  test("list_f1 compares sets, however the list is written", async () => {
    const outputs = ['["red", "blue"]', "- Blue\n- red\n- red", "red, green, pink", "['red']", "", '{"red": 1}'];
    const items = outputs.map((output) => ({ expected: "red; blue", output }));
    expect(await scoresOf({ type: "list_f1", ignore_case: true }, items)).toEqual([1, 1, 0.4, 2 / 3, 0, 0]);
    const nested = [
      { expected: '{"ids": [1, 2]}', output: '{"ids": [2, 3]}' },
      { expected: "[]", output: '{"ids": []}' },
    ];
    expect(await scoresOf({ type: "list_f1", field: "ids" }, nested)).toEqual([0.5, 1]);
  });
});

describe("similarity by embeddings", () => {
  const VECTORS = { cat: [1, 2, 3], dog: [2, 0, 1], void: [-1, -2, -3], broken: [0, 0, 0] };
  const items = ["dog", "void", "", "broken"].map((output) => ({ expected: "cat", output }));
  const startEmbedder = () =>
    startProvider(({ body }) => ({
      json: {
        data: [{ index: 0, embedding: VECTORS[body.input[0]] }],
        usage: { prompt_tokens: 1000, total_tokens: 1000 },
      },
    }));

  test("is their cosine, at the catalogue's price", async () => {
    const provider = await startEmbedder();
    const app = await startApp({ env: { OPENAI_API_KEY: "sk-test", OPENAI_BASE_URL: provider.url } });
    const judge = { type: "embedding_similarity", model: "openai/text-embedding-3-small" };
    const { cells, summary } = await judgeLogged(app, judge, items);
    // From scikit-learn's cosine_similarity.
    expect(cells.map(({ score }) => score)).toEqual([expect.closeTo(0.5976143, 6), 0, 0, null]);
    expect(provider.requests[0].path).toMatch(/\/embeddings$/);
    expect(summary.judge_cost_usd).toBeCloseTo((4 * 1000 * 0.02) / 1e6, 9);
  });

  test("stays under the ceiling on any compatible server, and is stored", async () => {
    const provider = await startEmbedder();
    const judge = { type: "embedding_similarity", model: "custom/embedder", base_url: provider.url };
    const suite = await makeEval(await startApp(), { judge, config: LOGGED, items: [{ input: "Pet?", ...items[0] }] });
    expect((await suite.run({ budget: { calls: 1 } })).job.status).toBe("paused");
    expect(provider.requests).toHaveLength(1);
    for (const _ of [1, 2]) expect((await suite.run()).summary.mean).toBeCloseTo(0.5976143);
    expect(provider.requests).toHaveLength(3);
  });
});

describe("the form of an exact match", () => {
  const pairs = [
    ["card_arrival", "**Card arrival.**"],
    ['{"a": 1}', '```json\n{"a":1}\n```'],
    ["A", "(A)"],
    ["1.5", "15"],
    ["-4", "4"],
    ["C#", "C"],
    ["] )", ") ]"],
    ["[1, [2]]", "[[1], 2]"],
  ];
  const items = pairs.map(([expected, output]) => ({ expected, output }));

  test("can be overlooked, but never a sign, a decimal point or a structure", async () => {
    const judge = { type: "exact", ignore_case: true, ignore_punctuation: true, ignore_code_fence: true };
    expect(await scoresOf(judge, items)).toEqual([1, 1, 1, 0, 0, 0, 0, 0]);
  });

  test("is named in the summary only where it explains most failures", async () => {
    const app = await startApp();
    expect((await judgeLogged(app, { type: "exact" }, items.slice(1, 4))).summary.form_failures).toEqual({
      failures: 3,
      of_form: 2,
      options: ["ignore_punctuation", "ignore_code_fence"],
    });
    expect((await judgeLogged(app, { type: "exact" }, items)).summary.form_failures).toBeUndefined();
  });
});

test("repeats give the shares of items that pass every time and at least once, of those without an error", async () => {
  const asked = [0, 0, 0, 0, 0];
  const { suite } = await startEval(
    (request) => {
      const [item, time] = [indexOf(request), asked[indexOf(request)]++];
      if (item === 4 && time === 0) return request.fail(400);
      return time < item ? `Answer ${item}` : "No idea";
    },
    { items: 5 },
  );
  expect((await suite.run({ repeats: 3 })).summary.repeats).toMatchObject({
    count: 3,
    items: 4,
    pass_every_time: { mean: 0.25, ci95: closeTo([0.045587, 0.699358]) },
    pass_at_least_once: { mean: 0.75 },
  });
});

describe("the report by label", () => {
  const MATRIX = {
    billing: { Billing: 38, bug: 6, other: 4, "no idea": 2 },
    bug: { billing: 3, bug: 24, other: 3 },
    other: { billing: 7, BUG: 2, other: 6 },
    spam: { other: 5 },
  };
  const items = Object.entries(MATRIX)
    .flatMap(([expected, row]) => Object.entries(row).flatMap(([said, count]) => Array(count).fill({ expected, said })))
    .map(({ expected, said }, index) => ({ input: `Ticket ${index}`, expected, output: `Label: ${said}` }));

  test("has scikit-learn's figures and SciPy's interval, and each cell opens its items", async () => {
    const app = await startApp();
    const judge = { type: "exact", ignore_case: true, extract: "Label: (.*)" };
    const suite = await makeEval(app, { judge, config: LOGGED, items });
    await suite.run();
    const eval_id = suite.evaluation.id;
    const [result] = (await app.call("get_label_report", { eval_id })).results;
    expect(result.labels.map(({ precision, recall, f1 }) => [precision, recall, f1])).toEqual(
      [
        [0.791667, 0.76, 0.77551],
        [0.75, 0.8, 0.774194],
        [0.333333, 0.4, 0.363636],
        [0, 0, 0],
      ].map(closeTo),
    );
    expect(result.macro_f1).toBeCloseTo(0.478335, 6);
    // The percentile bootstrap of scipy.stats, with 20,000 resamples.
    expect(result.ci95).toEqual([expect.closeTo(0.4012, 2), expect.closeTo(0.5531, 2)]);
    expect(result.matrix[0]).toEqual({ expected: "other", answered: "billing", count: 7 });
    expect(result.matrix).toContainEqual({ expected: "billing", answered: "(no label)", count: 2 });
    for (const { expected: label, answered, count } of result.matrix) {
      expect((await app.call("list_item_results", { eval_id, label, answered, limit: 100 })).items).toHaveLength(count);
    }
    await expect(app.asAgent("get_label_report", { eval_id, split: "test" })).rejects.toThrow(/test/);
  });

  test("claims no certainty from a few right answers", async () => {
    const app = await startApp();
    const right = ["a", "b", "a", "b"].map((label, index) => ({ input: `Q${index}`, expected: label, output: label }));
    const suite = await makeEval(app, { config: LOGGED, items: right });
    await suite.run();
    const [{ macro_f1, ci95 }] = (await app.call("get_label_report", { eval_id: suite.evaluation.id })).results;
    expect([macro_f1, ci95]).toEqual([1, closeTo([0.025 ** (1 / 4), 1])]);
  });
});
