// @module-tag slow
import { expect, test } from "vitest";
import { tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";
import { python } from "./support.ts";

const BOTS = ["rag-typescript/bot.ts", ...(python ? ["rag-python/bot.py"] : [])];
const EVAL = ["eval", "examples/data/questions.csv", "--expected", "answer", "--judge", "contains", "--json"];

test.for(BOTS)("%s runs with no key, and a better prompt scores as its README says", async (bot) => {
  const better = tempFile("better.md", 'Skip archived passages. If none answers the question, say "I don\'t know".');
  const prompts = [`examples/${bot.split("/")[0]}/answer.md`, better].flatMap((it) => [
    "--target-prompt",
    `answer=${it}`,
  ]);
  const { stdout, stderr } = await runCli([...EVAL, "--target", `examples/${bot}:answer`, ...prompts]);
  expect(stdout, stderr).not.toBe("");
  const { results, comparisons } = JSON.parse(stdout);
  expect(results.map(({ mean }) => Math.round(mean * 100))).toEqual([43, 94]);
  expect(comparisons).toMatchObject([{ verdict: "better" }]);
});

test("each suite passes its gate", async () => {
  const suites = BOTS.map((bot) => `examples/${bot.split("/")[0]}/whetstone.yaml`);
  const { code, stdout, stderr } = await runCli(["run", ...suites]);
  expect([code, stdout.match(/96 of 96/g)?.length], stderr).toEqual([0, suites.length]);
});

test("with BOT_MODEL, each sends its prompt and its passages to that model", async () => {
  const model = await startModel(() => "45 days");
  const targets = BOTS.flatMap((bot) => ["--target", `examples/${bot}:answer`]);
  const { code } = await runCli([...EVAL, ...targets, "--sample", "1"], { BOT_MODEL: "real", BOT_BASE_URL: model.url });
  const sent = [{ content: expect.stringContaining("bike shop") }, { content: expect.stringMatching(/^\[.+\] /) }];
  expect([code, model.requests.map(({ body }) => body.messages)]).toMatchObject([0, BOTS.map(() => sent)]);
});
