// @module-tag slow
import { expect, test } from "vitest";
import { biasedJudge, rateQueue } from "../people/support.ts";
import { repository, target } from "../suites/support.ts";
import { apiAt } from "../support/api.ts";
import { tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli, startServer } from "../support/process.ts";

const QUESTIONS = ["text", ...Array.from({ length: 30 }, (_, n) => `Question ${n}`)].join("\n");

test("an unchecked gain says so, --review draws a queue for an added rater, and the same command then reports it", async () => {
  const model = await startModel(biasedJudge);
  const server = await startServer({ model });
  const run = (...args: string[]) => runCli([...args, "--data", server.dataDir]);
  const file = tempFile("questions.csv", QUESTIONS);
  const evaluate = (...more: string[]) =>
    run(
      "eval",
      file,
      "--model",
      "custom/task",
      "--system",
      "Answer.",
      "--system",
      "Pad it.",
      "--rubric",
      "It is right.",
      "--judge-model",
      "custom/judge",
      ...more,
    );

  const first = await evaluate("--review", "30");
  expect([first.code, first.stdout]).toEqual([0, expect.stringContaining("no person has checked it")]);
  expect(first.stderr).toContain("Drew 30 rows");

  const { stdout } = await run("people", "add", "Ada", "--role", "rater");
  expect(stdout).toContain(`${server.url()}/?token=`);
  const ada = apiAt(server.url, stdout.match(/Token: (\w+)/)[1]);
  await rateQueue(ada, (await ada.call("list_my_queues")).items[0].id);

  const { results, comparisons } = JSON.parse((await evaluate("--review", "30", "--json")).stdout);
  expect(results[1]).toMatchObject({ mean: 1, people: { mean: 0.5, rated: 30 } });
  expect(comparisons).toMatchObject([{ verdict: "better", people: { status: "judges_taste", difference: 0 } }]);
  expect((await ada.call("list_my_queues")).items).toEqual([]);

  expect((await run("people", "update", "ada", "--role", "member", "--monthly-usd", "5")).stdout).toMatch(
    /Ada +member .*\$5.00/,
  );
  await run("people", "revoke", "Ada");
  expect((await ada.refusal("get_me")).status).toBe(401);
});

test("a gain over a suite's baseline file says that nobody has checked it", async () => {
  const model = await startModel(biasedJudge);
  const judge = `{ name: correct, type: llm, model: custom/judge, base_url: "${model.url}", rubric: It is right. }`;
  const suite = (system: string) =>
    `data: questions.csv\ntargets:\n  - ${target("main", "{{text}}").replace(" }", `, system: ${system} }`)}\njudges:\n  - ${judge}\n`;
  const { whetstone, write } = repository(
    { "whetstone.yaml": suite("Answer."), "questions.csv": QUESTIONS },
    { MODEL_URL: model.url },
  );
  await whetstone("run", "--save-baseline", "baseline.json");
  write({ "whetstone.yaml": suite("Pad it.") });
  const { stdout, stderr } = await whetstone("run", "--baseline", "baseline.json");
  expect(stdout, stderr).toContain("correct for main: This is a gain by an LLM judge, and no person has checked it.");
});
