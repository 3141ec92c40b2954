// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hanna, hannaStories } from "../support/hanna.ts";
import { startModel } from "../support/model.ts";
import { publicData } from "../support/requirements.ts";
import { jsonLines, startTransfer } from "../transfer/support.ts";
import { startEval } from "./support.ts";

const near = (values: number[], digits = 5) => values.map((value) => expect.closeTo(value, digits));
const gsm8k = publicData("gsm8k");

test.skipIf(!gsm8k)("GSM8K replayed through jobs gives the known counts, intervals and p-values", async () => {
  const lines = (file: string) =>
    readFileSync(join(gsm8k, file), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const recorded = new Map(lines("example_model_solutions.jsonl").map((row) => [row.question, row]));
  const items = lines("test.jsonl").map(({ question, answer }, index) => ({
    input: { text: question },
    expected: answer,
    split: index < 100 ? "val" : "train",
  }));
  const { app, suite, eval_id } = await startEval((request) => recorded.get(request.lastText)[request.model].solution, {
    items,
    judge: { type: "numeric" },
  });

  const known = {
    "6b_finetuning": [286, 0.195431, 0.239875],
    "6b_verification": [515, 0.364474, 0.417057],
    "175b_finetuning": [458, 0.322017, 0.373336],
    "175b_verification": [742, 0.535633, 0.589099],
  };
  const ids = {};
  for (const [name, figures] of Object.entries(known)) {
    ids[name] = (await suite.addRunConfig({ model: `custom/${name}` })).id;
    const { summary } = await suite.run({ run_config_id: ids[name], concurrency: 32 });
    expect([summary.mean * summary.scored, ...summary.ci95]).toEqual(near(figures));
  }

  const pair = { eval_id, baseline_id: ids["175b_finetuning"], candidate_ids: [ids["6b_verification"]] };
  const [all] = (await app.call("compare_run_configs", pair)).comparisons;
  expect(all).toMatchObject({ wins: 209, losses: 152, test: "mcnemar", verdict: "better" });
  expect([all.difference, ...all.ci95]).toEqual(near([0.043215, 0.015042, 0.071388]));
  expect(all.p_value).toBeCloseTo(0.00315066, 8);
  const [first] = (await app.call("compare_run_configs", { ...pair, split: "val" })).comparisons;
  expect(first).toMatchObject({ wins: 13, losses: 13, difference: 0, p_value: 1, verdict: "inconclusive" });
  expect(first.ci95).toEqual(near([-0.101685, 0.101685]));
});

/** A G-Eval token whose two nearest ratings average to `mean`. */
function ratingToken(mean: number) {
  const low = Math.floor(mean);
  const odds = Object.entries({ [low]: 1 - (mean - low), [low + 1]: mean - low }).filter(([, chance]) => chance > 0);
  const top_logprobs = odds.map(([token, chance]) => ({ token, logprob: Math.log(chance) }));
  return { ...top_logprobs[0], top_logprobs };
}

test.skipIf(!hanna)("HANNA's ratings and judges, replayed through a calibration, agree as SciPy says", async () => {
  const stories = hannaStories();
  const model = await startModel((request) => {
    const story = stories[request.lastText.match(/Story (\d+)/)[1]];
    const plain = (token: string) => ({ token, logprob: 0, top_logprobs: [] });
    const content = [
      plain('{"reasoning": "", "relevance": '),
      ratingToken(Number(story.ChatGPT_RE)),
      plain(', "complexity": '),
      ratingToken(Number(story["Beluga-13B_CX"])),
      plain("}"),
    ];
    return { text: content.map(({ token }) => token).join(""), logprobs: { content } };
  });
  const app = await startTransfer({ model });
  const items = stories.map(({ human_mean_RE, human_mean_CX }, index) => ({
    ...{ input: `Story ${index}`, expected: null, output: null, tags: [], split: "train", checks: [], metadata: {} },
    ratings: [{ output: "Text", scores: { relevance: Number(human_mean_RE), complexity: Number(human_mean_CX) } }],
  }));
  const { task_id } = await app.importFile("hanna.jsonl", jsonLines(items));
  const known = {
    relevance: [0.128285, 0.193052, 0.152482, 1.256771],
    complexity: [0.420757, 0.416317, 0.31825, 0.664931],
  };
  const { id: eval_id } = await app.call("create_eval", {
    task_id,
    name: "Stories",
    scores: Object.keys(known).map((name) => ({ name, type: "five_star" })),
    judge: { type: "g_eval", model: "custom/judge", rubric: "Rate the story." },
  });
  const { job_ids } = await app.call("calibrate_judges", { eval_id, concurrency: 32 });
  await app.call("wait_for_jobs", { ids: job_ids });

  for (const [score, figures] of Object.entries(known)) {
    const [judge] = (await app.call("get_calibration", { eval_id, score })).judges;
    const { scored, pearson, spearman, kendall, mean_absolute_error } = judge;
    expect([scored, pearson, spearman, kendall, mean_absolute_error]).toEqual(near([960, ...figures]));
  }
});
