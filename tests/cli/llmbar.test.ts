// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { verdict } from "../evals/support.ts";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";
import { publicData } from "../support/requirements.ts";

const folder = publicData("llmbar");

// Agreement and accuracy are those of Zeng et al. 2024, from the verdicts that they recorded in both orders.
test.skipIf(!folder).each([
  ["gpt4", { wins: 55, losses: 40, ties: 5, position_agreement: 0.95 }, 0.955],
  ["chatgpt", { wins: 44, losses: 27, ties: 29, position_agreement: 0.71 }, 0.815],
])("LLMBar gives the published figures of %s as a judge", async (name, counts, accuracy) => {
  const file = join(folder, "natural.jsonl");
  const rows = readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const model = await startModel(({ lastText }) => {
    const shows = (a, b) => lastText.includes(`<output_a>\n${a}\n</output_a>\n\n<output_b>\n${b}\n</output_b>`);
    const row = rows.find(
      ({ input, output_1, output_2 }) =>
        lastText.includes(input) && (shows(output_1, output_2) || shows(output_2, output_1)),
    );
    const first = shows(row.output_1, row.output_2) ? 1 : 2;
    return verdict({ winner: row[name][first - 1] === first ? "A" : "B" });
  });
  const { code, stdout, stderr } = await runCli([
    ...["eval", file, "--data", tempDir(), "--output", "output_1", "--output", "output_2", "--json"],
    ...["--prefer", "Follows the instruction", "--judge-model", "custom/judge", "--base-url", model.url],
  ]);
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    comparisons: [counts],
    calibration: { scored: 100, accuracy: expect.closeTo(accuracy, 9), position_agreement: counts.position_agreement },
  });
  expect(model.requests).toHaveLength(200);
});
