// @module-tag slow
import { expect, test } from "vitest";
import { verdict } from "../evals/support.ts";
import { startModel } from "../support/model.ts";
import { repository } from "./support.ts";

test("a suite compares two logged columns with a pairwise judge, beside the judges for RAG", async () => {
  const model = await startModel(({ lastText, body }) => {
    if (lastText.includes("<output_a>")) return verdict({ winner: lastText.includes("<output_a>\nNew") ? "A" : "B" });
    if (lastText.includes("<claims>"))
      return JSON.stringify({ 1: { reason: "Seen.", supported: lastText.includes("1. New") } });
    return JSON.stringify({ claims: [body.messages[1].content.match(/<output>\n(.*)/)[1]] });
  });
  const judging = `model: custom/judge, base_url: "${model.url}"`;
  const { run, whetstone } = repository({
    "answers.csv": `question,context,relevant,old,new\n${[..."abcdefg"].map((n) => `Topic ${n},Passage ${n},Passage ${n},Old ${n},New ${n}\n`).join("")}`,
    "whetstone.yaml": `
      data: answers.csv
      targets: [{ logged: old }, { logged: new }]
      judges:
        - { name: wins, type: pairwise, rubric: The newer one, ${judging} }
        - { name: grounded, type: faithfulness, ${judging} }
        - { name: found, type: retrieval_recall }
      gates: [{ score: wins, target: new, min: 0.9 }]`,
  });
  const { code, stderr, json } = await run();
  expect(code, stderr).toBe(0);
  expect(json.results.map(({ scores }) => Object.values(scores).map(({ mean }) => mean))).toEqual([
    [0.5, 0, 1],
    [1, 1, 1],
  ]);
  expect(json.comparisons).toMatchObject([{ verdict: "better", wins: 7, position_agreement: 1 }]);

  const exported = await whetstone("export", "--eval", "wins, grounded, found", "-o", "again.eval.yaml");
  expect(exported.code, exported.stderr).toBe(0);
  expect((await run("again.eval.yaml")).json.comparisons).toMatchObject([{ verdict: "better", wins: 7 }]);
});
