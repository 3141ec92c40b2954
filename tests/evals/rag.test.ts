import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { startModel } from "../support/model.ts";
import { judgeLogged, startEval, verdict } from "./support.ts";

const framed = (request, name: string) =>
  request.userTexts[0].match(new RegExp(`<${name}>\\n([^]*)\\n</${name}>`))?.[1];

/** Takes each sentence for a claim, and finds it supported if the passages hold it. */
function literalJudge(request) {
  if (framed(request, "claims") === undefined)
    return JSON.stringify({ claims: framed(request, "output").match(/\S[^.]*\./g) ?? [] });
  const entries = [...framed(request, "claims").matchAll(/^(\d+)\. (.*)$/gm)].map(([, number, claim]) => [
    number,
    { reason: "Looked it up.", supported: framed(request, "context").includes(claim) },
  ]);
  return JSON.stringify(Object.fromEntries(entries));
}

describe("faithfulness", () => {
  const FAITHFUL = { type: "faithfulness", model: "custom/judge" };
  const context = ["The pool opens at 7.", "It has a sauna."];

  test("is the share of claims that the passages support, and names the others", async () => {
    const model = await startModel(literalJudge);
    const long = Array.from({ length: 20 }, (_, lane) => `Lane ${lane} is open.`);
    const items = [
      { input: { question: "When?", context }, output: "The pool opens at 7. It has a sauna. It is free." },
      { metadata: { Contexts: "['The pool opens at 7.', \"It's warm.\"]" }, output: "It's warm." },
      { metadata: { context }, output: "Sorry, no idea" },
      { metadata: { context: [] }, output: "It is free." },
      { metadata: { context: long.slice(0, 17).join(" ") }, output: long.join(" ") },
      { output: "It is free." },
    ];
    const { cells, detail } = await judgeLogged(await startApp({ model }), FAITHFUL, items);
    expect(cells.map(({ score }) => score)).toEqual([2 / 3, 1, 1, 0, 0.85, null]);
    expect(cells[0]).toMatchObject({
      failed: true,
      reason: "The passages support 2 of 3 claims.\nUnsupported: It is free. (Looked it up.)",
    });
    expect((await detail(0)).details.claims.map(({ supported }) => supported)).toEqual([true, true, false]);
    expect(cells[5].error).toContain("There are no passages");
    // The model that writes the claims must not be able to copy them from the passages.
    expect(model.requests.map((request) => framed(request, "input"))).toContain("When?");
  });

  test("covers a conversation's earlier answers, even where the last is empty", async () => {
    const { suite } = await startEval(
      (request) =>
        request.model === "judge" ? literalJudge(request) : request.lastText === "Bye" ? " " : "It is free.",
      { items: [{ input: { text: "How much?" }, metadata: { context, user_turns: ["Bye"] } }], judge: FAITHFUL },
    );
    expect((await suite.run()).summary).toMatchObject({ scored: 1, mean: 0 });
  });

  test.each([
    ["gives no claims", () => "They all look fine."],
    [
      "leaves a claim unchecked",
      (request) => (framed(request, "claims") ? '{"1": {"reason": "Yes.", "supported": true}}' : literalJudge(request)),
    ],
  ])("is an error where the judge %s", async (_, script) => {
    const app = await startApp({ model: await startModel(script) });
    const { cells } = await judgeLogged(app, FAITHFUL, [
      { metadata: { context }, output: "It has a sauna. It is free." },
    ]);
    expect(cells).toMatchObject([{ score: null, error: expect.stringContaining("could not be read, twice") }]);
  });
});

test("relevance sees the question, correctness the reference too, and neither the passages", async () => {
  const model = await startModel((request) =>
    verdict({ relevant: "pass", right: framed(request, "reference") === framed(request, "output") ? "pass" : "fail" }),
  );
  const judges = [
    { name: "Relevant", judge: { type: "answer_relevance", model: "custom/judge" } },
    { name: "Right", judge: { type: "answer_correctness", model: "custom/judge" } },
  ];
  const items = ["At 7", "At 9"].map((output) => ({
    input: { question: "When?", context: "A passage" },
    output,
    expected: "At 7",
  }));
  const { summary } = await judgeLogged(await startApp({ model }), { type: "panel", judges }, items);
  expect(summary).toMatchObject({ mean: 1, other_scores: [{ key: "right", mean: 0.5 }] });
  expect(model.requests.filter((request) => framed(request, "reference"))).toHaveLength(2);
  expect(model.requests.filter(({ lastText }) => lastText.includes("A passage"))).toEqual([]);
});

test("recall, precision and reciprocal rank find passages by id or text, however a file lists them", async () => {
  const kinds = { Recall: "retrieval_recall", Precision: "retrieval_precision", Rank: "reciprocal_rank" };
  const judges = [
    ...Object.entries(kinds).map(([name, type]) => ({ name, judge: { type } })),
    { name: "Top two", judge: { type: "retrieval_recall", k: 2 } },
    { name: "Snippet", judge: { type: "reciprocal_rank", match: "contains" } },
  ];
  const context = ["d10", "d1", "d7", "d3"].map((id) => ({ id, text: `About ${id}, in brief` }));
  const byId = { recall: 2 / 3, precision: 0.5, rank: 0.5, top_two: 1 / 3, snippet: 1 };
  const cases = [
    ...[["d1", "d3", "d9"], '["d1", "d3", "d9"]', "['d1', 'd3', 'd9']", "d1, D3; d9,"].map((relevant) => [
      { context, relevant },
      byId,
    ]),
    [
      { context, relevant: "about  d7, in brief" },
      { recall: 1, precision: 0.25, rank: 1 / 3, top_two: 0, snippet: 1 / 3 },
    ],
    [
      { context, relevant: "d3, in brief" },
      { recall: 0, precision: 0, rank: 0, top_two: 0, snippet: 0.25 },
    ],
    [
      { context: "", relevant: "d1" },
      { recall: 0, precision: 0, rank: 0, top_two: 0, snippet: 0 },
    ],
    [{ context, relevant: "" }, null],
  ];
  const items = cases.map(([metadata]) => ({ metadata, output: "An answer" }));
  const { detail } = await judgeLogged(await startApp(), { type: "panel", judges }, items);
  for (const [index, [, scores]] of cases.entries())
    expect((await detail(index)).scores, `Item ${index}`).toEqual(scores);
  expect((await detail(0)).reasons.recall).toBe('Retrieved 2 of 3 relevant passages. Missed "d9".');
});
