import { appendFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { makeEval, waitForJob } from "../support/evals.ts";
import { tempFile } from "../support/files.ts";
import { numberedItems } from "../support/workspace.ts";
import { judgeLogged, LOGGED } from "./support.ts";

const scorer = (file: string, more = {}, name?: string) => ({
  type: "code",
  program: { type: "function", file, name },
  ...more,
});
const logged = (count: number) => numberedItems(count, (index) => ({ output: `Answer ${index}`, split: "val" }));

test("a scorer is given the item and its output, and what it returns is a score only if it is one", async () => {
  const file = tempFile(
    "by-output.ts",
    `export default async ({ output, ...rest }: { output: string }) => {
      console.log("Scoring", output);
      if (output === "throw") throw new RangeError("No such thing");
      if (output === "nan") return Number.NaN;
      return output === "echo" ? { score: 0.25, reason: JSON.stringify(rest) } : JSON.parse(output);
    };`,
  );
  const echo = { output: "echo", expected: "Yes", metadata: { context: '["One", "Two"]' } };
  const outputs = ["true", "false", "0.75", "throw", "nan", "7", '"yes"', "null", '{"score": null}', "[]"];
  const { cells, detail } = await judgeLogged(await startApp(), scorer(file), [
    echo,
    ...outputs.map((output) => ({ output })),
  ]);

  expect(cells.map(({ score }) => score)).toEqual([0.25, 1, 0, 0.75, ...Array(7).fill(null)]);
  expect(JSON.parse((await detail(0)).reason)).toEqual({
    input: "Question 0",
    expected: "Yes",
    metadata: echo.metadata,
    context: ["One", "Two"],
    tool_calls: [],
  });
  expect(cells[4].error).toMatch(/^by-output\.ts failed: RangeError: No such thing/);
  expect(cells[6].error).toContain('It returned 7, and "Correct" is from 0 to 1.');
});

test("a Python scorer takes the keywords that it names, and gives several scores with ranges of their own", async () => {
  const file = tempFile(
    "size.py",
    `def size(output):\n    return [{"name": "Words", "score": len(output.split())}, {"name": "Loud", "score": output.isupper(), "reason": output}]\n`,
  );
  const scores = [{ name: "Words", type: "number", min: 0, better: "lower" }, { name: "Loud" }];
  const items = [{ output: "ONE TWO THREE" }, { output: "one" }];
  const { summary, detail } = await judgeLogged(await startApp(), scorer(file, {}, "size"), items, { scores });
  expect(summary).toMatchObject({ mean: 2, other_scores: [{ key: "loud", mean: 0.5 }] });
  expect(await detail(0)).toMatchObject({ scores: { words: 3, loud: 1 }, reasons: { loud: "ONE TWO THREE" } });
});

test("a scorer from autoevals works unchanged", async () => {
  const file = tempFile("scorers.ts", 'export { Levenshtein } from "autoevals";');
  symlinkSync(resolve("node_modules"), join(dirname(file), "node_modules"), "junction");
  const items = [{ output: "kitten", expected: "sitting" }, { output: "kitten" }];
  const { cells } = await judgeLogged(await startApp(), scorer(file, {}, "Levenshtein"), items);
  // Three edits in seven letters.
  expect(cells).toMatchObject([
    { score: expect.closeTo(4 / 7) },
    { score: null, error: expect.stringContaining("expected") },
  ]);
});

test("stored scores are reused until the file changes, and changed code is never run as the old judge", async () => {
  const app = await startApp();
  const file = tempFile("random.mjs", "export default () => Math.random();\n");
  const suite = await makeEval(app, { judge: scorer(file), items: logged(3), config: LOGGED });
  const { mean } = (await suite.run()).summary;
  expect((await suite.run()).summary.mean).toBe(mean);

  appendFileSync(file, "// Edited\n");
  await expect(suite.start()).rejects.toThrow(/random\.mjs has changed since this judge was made/);
  const edited = await suite.addJudge(scorer(file));
  expect((await suite.run({ eval_config_id: edited.id })).summary.mean).not.toBe(mean);

  const versioned = await suite.addJudge(scorer(file, { version: "1" }));
  const first = await suite.run({ eval_config_id: versioned.id });
  appendFileSync(file, "// Edited again\n");
  expect((await suite.run({ eval_config_id: versioned.id })).summary.mean).toBe(first.summary.mean);
  await expect(suite.addJudge(scorer(`${file}.py`))).rejects.toThrow(/can't read a file/);
});

test("a scorer that can't load pauses the job, and one with a price stops at the budget", async () => {
  const app = await startApp();
  const broken = scorer(tempFile("broken.mjs", 'import "no-such-package";\nexport default () => 1;'));
  const suite = await makeEval(app, { judge: broken, items: logged(10), config: LOGGED });
  expect((await suite.run()).job).toMatchObject({
    status: "paused",
    cause: expect.stringContaining("no-such-package"),
    progress: { error: 0 },
  });

  const paid = await suite.addJudge(scorer(tempFile("paid.mjs", "export default () => 1;"), { max_cost_usd: 0.25 }));
  expect(await app.call("estimate_eval", { ...suite.ids, eval_config_id: paid.id })).toMatchObject({
    calls: 10,
    usd: 2.5,
  });
  const { job } = await suite.run({ eval_config_id: paid.id, budget: { usd: 1 } });
  expect(job).toMatchObject({ pause_reason: "budget", progress: { success: 4 }, spent: { usd: 1 } });
});

test("an agent can use a scorer only while a person has it open, and can set up no other", async () => {
  const app = await startApp();
  const judge = scorer(tempFile("pass.mjs", "export default () => true;"));
  const suite = await makeEval(app, { judge, items: logged(2), config: LOGGED });
  const { eval_id, eval_config_id: id, task_id } = suite.ids;
  const panel = {
    type: "panel",
    judges: [
      { name: "Passes", judge },
      { name: "Same", judge: { type: "exact" } },
    ],
  };
  const create = (spec) => app.asAgent("create_eval", { task_id, name: "Both", judge: spec });
  const closed = /pass\.mjs is not open to agents/;
  await expect(app.asAgent("run_eval", suite.ids)).rejects.toThrow(closed);
  await expect(create(panel)).rejects.toThrow(closed);
  await expect(app.asAgent("update_eval_config", { id, open_to_agents: true })).rejects.toThrow(/person|agent/);

  expect(await app.call("update_eval_config", { id, open_to_agents: true })).toMatchObject({ open_to_agents: true });
  const both = await create(panel);
  const run = { eval_id: both.id, run_config_id: suite.config.id };
  expect(await waitForJob(app, (await app.asAgent("run_eval", run)).job_id)).toMatchObject({
    progress: { success: 2 },
  });
  const other = scorer(`${judge.program.file}.other.mjs`);
  await expect(app.asAgent("create_eval_config", { eval_id, judge: other })).rejects.toThrow(/not open to agents/);

  await app.call("update_eval_config", { id, open_to_agents: false });
  await expect(app.asAgent("run_eval", run)).rejects.toThrow(closed);
});
