// @module-tag slow
import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../support/app.ts";
import { tempDir, tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { COMMAND, runCli, spawnCli, startServer, watchProcess } from "../support/process.ts";

const rows = (count: number) => Array.from({ length: count }, (_, n) => `${n},${n * 2}`);
const doubles = (count = 40) => tempFile("doubles.csv", `number,answer\n${rows(count).join("\n")}\n`);

/** Doubles the number, but gets 0 to 11 wrong unless it is asked to be careful. */
function doubler({ lastText }) {
  const number = Number(lastText.match(/\d+/)[0]);
  return number < 12 && !lastText.includes("carefully") ? "no idea" : ` ${number * 2}\n`;
}

async function setUp(script = doubler, file = doubles()) {
  const model = await startModel(script);
  const dataDir = tempDir();
  const base = ["eval", file, "--data", dataDir, "--model", "custom/task", "--base-url", model.url];
  const args = (...more: string[]) => [...base, "--expected", "answer", "--prompt", "Double {{number}}", ...more];
  return { model, dataDir, base, args, run: (...more: string[]) => runCli(args(...more)) };
}

test("two prompts are scored and compared, and --json prints only the agreed fields", { tags: "smoke" }, async () => {
  const { model, run } = await setUp();
  const { code, stdout } = await run(
    "--prompt-file",
    tempFile("careful.txt", "Double {{ Number }} carefully"),
    "--json",
  );
  const { results, comparisons } = JSON.parse(stdout);
  const [baseline_id, candidate_id] = results.map((result) => result.run_config_id);
  const common = { total: 40, scored: 40, errors: 0, cost_usd: null, cut_off: 0, reused: 0 };
  const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 3));
  const scored = (mean, ci95) => ({ mean, ci95, scores: { correct: { mean, ci95 } } });
  expect(results).toEqual([
    { run_config_id: baseline_id, ...common, ...scored(0.7, near(0.5457, 0.8193)) },
    { run_config_id: candidate_id, ...common, ...scored(1, near(0.9124, 1)) },
  ]);
  const [difference] = near(0.3);
  const p_value = expect.closeTo(2 / 2 ** 12, 9);
  expect(comparisons).toEqual([
    { baseline_id, candidate_id, difference, ci95: near(0.1516, 0.4484), p_value, verdict: "better" },
  ]);
  expect(code).toBe(0);
  expect(model.requests[0].body.messages).toEqual([{ role: "user", content: "Double 0" }]);

  const again = await run("--prompt", "Double {{ Number }} carefully", "--min-score", "0.8");
  expect(again.stdout).toMatch(
    /1 +custom\/task, "Double {{number}}" +70\.0% +54\.6% to 81\.9% +40 of 40 +0 +Unknown +0 +40\n/,
  );
  expect(again.stdout).toMatch(/2 +better +\+30\.0 +\+15\.2 to \+44\.8 +12 +0 +0\.00049/);
  expect(again.stdout).toMatch(
    /Some failures of 1:\n {2}0 → "no idea" is not "0"\.\n.*"2"\.\n.*"4"\.\n\nFor every output/,
  );
  expect([again.code, again.stderr]).toEqual([1, 'custom/task, "Double {{number}}" scores under --min-score 0.8.\n']);
  expect(model.requests).toHaveLength(80);
});

test("--fail-on worse fails when a candidate is worse than the first prompt", async () => {
  const { base } = await setUp();
  const prompts = ["--prompt-file", tempFile("careful.txt", "{{number}} carefully"), "--prompt", "{{number}}"];
  const { code, stdout, stderr } = await runCli([...base, "--expected", "answer", ...prompts, "--fail-on", "worse"]);
  expect(stdout).toContain('Some failures of 2:\n  0 → "no idea" is not "0".');
  expect([code, stderr]).toEqual([1, 'custom/task, "{{number}}" is worse than the baseline.\n']);
});

test("errors make it incomplete, which wins over a failed gate, and the same command then does only those", async () => {
  const { model, run } = await setUp((request) =>
    request.lastText === "Double 20" ? request.fail(400, "Bad \u001b[2Jrequest") : doubler(request),
  );
  const first = await run("--min-score", "0.9", "--json");
  expect(first.code).toBe(3);
  expect(JSON.parse(first.stdout).results).toMatchObject([{ total: 40, scored: 39, errors: 1 }]);
  expect(first.stderr).toContain("Bad \uFFFD[2Jrequest");

  model.script = doubler;
  expect((await run()).code).toBe(0);
  expect(model.requests).toHaveLength(41);
});

test("after kill -9 or Ctrl-C the same command finishes the one job", async () => {
  let answerUpTo = 10;
  const { model, dataDir, args, run } = await setUp((request) =>
    request.number <= answerUpTo ? doubler(request) : undefined,
  );
  const killed = spawnCli(args("--concurrency", "1"));
  await model.nextRequest();
  await killed.kill();

  answerUpTo = 20;
  const interrupted = spawnCli(args("--concurrency", "1"));
  await model.nextRequest();
  expect(await interrupted.kill("SIGINT")).toMatchObject({ code: 3, stderr: expect.stringContaining("is paused") });

  answerUpTo = 1000;
  expect(JSON.parse((await run("--json")).stdout).results).toMatchObject([{ scored: 40, mean: 0.7 }]);
  const app = await startApp({ dataDir });
  expect((await app.call("list_jobs")).items).toMatchObject([{ status: "succeeded" }]);
});

test("a fresh run that pauses is finished by following its advice", async () => {
  const { model, dataDir, run } = await setUp(doubler, doubles(4));
  await run();
  model.script = (request) => (request.lastText === "Double 2" ? request.fail(401, "Bad key") : "0");
  const paused = await run("--fresh", "--concurrency", "1");
  expect(paused).toMatchObject({ code: 3, stderr: expect.stringContaining("same command again, with --fresh") });

  model.script = ({ lastText }) => `${lastText.at(-1) * 2}`;
  const before = model.requests.length;
  expect(JSON.parse((await run("--fresh", "--json")).stdout).results).toMatchObject([{ scored: 4, mean: 0.75 }]);
  expect(model.requests).toHaveLength(before + 2);

  model.script = (request) => (request.lastText === "Double 2" ? request.fail(400, "No") : "0");
  expect((await run("--fresh")).stderr).toContain("would pay again for the 1 job that ended");
  const app = await startApp({ dataDir });
  expect((await app.call("list_jobs")).items).toMatchObject(Array(3).fill({ status: "succeeded" }));
});

test("the budget covers all of the command's run configs together", async () => {
  const usage = { prompt_tokens: 10, completion_tokens: 10 };
  const { model, run } = await setUp((request) => ({ text: doubler(request), usage }));
  const { code, stderr } = await run(
    "--prompt",
    "{{number}} carefully",
    "--max-tokens",
    "10",
    "--budget-tokens",
    "1200",
  );
  expect(code).toBe(3);
  expect(stderr).toMatch(/carefully.* is paused/);
  expect(model.requests.length).toBeGreaterThan(40);
  expect(model.requests.length * 20).toBeLessThanOrEqual(1200);
});

test("--budget-calls stops the command after so many calls", async () => {
  const { model, run } = await setUp();
  const { code, stderr } = await run("--prompt", "{{number}}", "--budget-calls", "7");
  expect([code, model.requests.length]).toEqual([3, 7]);
  expect(stderr).toContain("The budget of 7 calls is used up.");
});

test("the same command again has its whole budget, whatever a resumed job had spent", async () => {
  const usage = { prompt_tokens: 10, completion_tokens: 10 };
  const { model, run } = await setUp((request) => ({ text: doubler(request), usage }));
  const flags = ["--prompt", "{{number}} carefully", "--max-tokens", "10", "--concurrency", "1"];
  expect((await run(...flags, "--budget-tokens", "700")).code).toBe(3);
  const missing = 80 - model.requests.length;
  expect((await run(...flags, "--budget-tokens", String(missing * 20 + 200))).code).toBe(0);
});

test("it uses a running server, with the sample, repeats and parameters given", async () => {
  const { model, dataDir, run } = await setUp();
  const server = await startServer({ dataDir });
  const flags = [
    "--sample",
    "5",
    "--repeats",
    "2",
    "--system",
    "Be brief.",
    "--temperature",
    "0.5",
    "--max-tokens",
    "9",
  ];
  expect(JSON.parse((await run(...flags, "--json")).stdout).results).toMatchObject([{ total: 5, scored: 5 }]);
  expect(model.requests).toHaveLength(10);
  expect(model.requests[0]).toMatchObject({ system: "Be brief.", body: { temperature: 0.5, max_tokens: 9 } });
  await run(...flags, "--fresh");
  expect(model.requests).toHaveLength(20);
  expect((await server.call("list_tasks")).items).toMatchObject([{ dataset: { counts: { total: 40 } } }]);
});

test("logged outputs are judged with no model, and by a rubric with one", async () => {
  const file = tempFile("log.csv", 'question,said,truth\nTwo and two?,"It is 4.",4\nTen tens?,"1,000",100\n');
  const numeric = await runCli([
    "eval",
    file,
    "--output",
    "said",
    "--expected",
    "truth",
    "--judge",
    "numeric",
    "--json",
  ]);
  expect(JSON.parse(numeric.stdout).results).toMatchObject([{ scored: 2, mean: 0.5 }]);

  const model = await startModel(({ lastText }) =>
    JSON.stringify({ reasoning: "Read it.", correct: lastText.includes("It is 4.") ? "pass" : "fail" }),
  );
  const judging = ["--rubric", "A whole sentence", "--judge-model", "custom/judge", "--base-url", model.url];
  const rubric = await runCli(["eval", file, "--output", "said", ...judging, "--json"]);
  expect(JSON.parse(rubric.stdout).results).toMatchObject([{ scored: 2, mean: 0.5 }]);
  expect(model.requests.map((request) => request.model)).toEqual(["judge", "judge"]);
});

test("chats bring their own answers, and system texts are compared like prompts", async () => {
  const chat = (n) => ({
    messages: [
      { role: "system", content: "The same in every row" },
      { role: "user", content: `${n}` },
      { role: "assistant", content: `${n * 2}` },
    ],
  });
  const file = tempFile("chats.jsonl", [1, 2].map((n) => JSON.stringify(chat(n))).join("\n"));
  const { base } = await setUp(({ system, lastText }) => (system === "Double it" ? `${lastText * 2}` : "4"), file);
  const { stdout } = await runCli([...base, "--system", "Guess", "--system-file", tempFile("new.txt", "Double it")]);
  expect(stdout).toMatch(/custom\/task, "Guess" +50\.0%.*\n2 +custom\/task, new\.txt +100\.0%/);
  expect(stdout).toMatch(/whetstone export --eval eval_\w+ -o results.csv --data /);
  expect(stdout).toContain('Some failures of 1:\n  1 → "4" is not "2".');
  expect((await runCli([...base, "--prompt", "{{messages}}"])).stderr).toContain("sent as JSON, with its answer");
  expect((await runCli(["import", file, "--dry-run"])).stdout).toMatch(/2 \(\w+\): 2 → 4\n/);

  const edited = [...base, "--system", "Guess", "--system-file", tempFile("new.txt", "Double it well")];
  for (const _ of ["made", "found"]) expect((await runCli(edited)).stdout).toMatch(/2 +custom\/task, new\.txt \(3\) /);
});

test("rated answers are not taken for right ones, and no model sees them or their ratings", async () => {
  const messages = [
    { role: "system", content: "Old" },
    { role: "user", content: "Refund?" },
    { role: "assistant", content: "Go away" },
  ];
  const files = [
    [tempFile("log.jsonl", JSON.stringify({ messages, rating: "fail" })), "last turns are logged outputs"],
    [tempFile("log.csv", "q,response,rating\nRefund?,Go away,fail\n"), "Name the column with the right answer"],
  ];
  for (const [file, message] of files) {
    const { model, base } = await setUp(() => '{"reasoning": "Fine.", "correct": "pass"}', file);
    expect(await runCli(base)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
    expect((await runCli([...base, "--system", "New", "--rubric", "Is it kind?"])).code).toBe(0);
    expect(model.requests[0].body.messages).toEqual([{ role: "system", content: "New" }, messages[1]]);
    expect(JSON.stringify(model.requests[1].body)).not.toContain("Go away");
  }
});

test("the answer's column is found with a prompt as without, and a rubric can name any column", async () => {
  const { model, base } = await setUp(() => "8", tempFile("sum.csv", "q,Answer,tags,hint\n1+7,8,easy,\n"));
  for (const prompt of [[], ["--prompt", "Add {{q}}"]]) {
    const { stdout, stderr } = await runCli([...base, ...prompt, "--json"]);
    expect(JSON.parse(stdout).results).toMatchObject([{ mean: 1 }]);
    expect(stderr).toContain("from the column Answer");
    await runCli([...base, ...prompt, "--rubric", "Is {{answer}} for {{q}} {{tags}}{{hint}}? \\{{q}}"]);
    expect(JSON.stringify(model.requests.at(-1).body)).toContain("Is 8 for 1+7 easy? {{q}}");
  }
  expect((await runCli([...base, "--prompt", "{{q}} {{answer}}"])).stderr).toContain("Name the column");
});

test("the whole input is the proposed or chosen columns and those that are named, and no others", async () => {
  const file = tempFile("log.csv", "text,lang,why,desk,label\nHola,es,It means hello,2,hello\n");
  const { base } = await setUp(doubler, file);
  const dryRun = (...more) => runCli([...base, "--system", "From {{lang}}", "--dry-run", ...more]);
  expect(await dryRun()).toMatchObject({
    stdout: expect.stringContaining('[user]\n{"text":"Hola","lang":"es"}\n'),
    stderr: expect.stringContaining("No model sees why, desk."),
  });
  expect((await dryRun("--input", "desk")).stdout).toContain('[user]\n{"lang":"es","desk":"2"}\n');
});

test("a schema goes to the model, and is the judge where there is no right answer", async () => {
  const { model, base } = await setUp(({ lastText }) => (lastText === "0" ? '{"n": "0"}' : '{"n": 1}'), doubles(4));
  const schema = { type: "object", properties: { n: { type: "number" } }, required: ["n"] };
  const flags = [
    "--prompt",
    "{{number}}",
    "--expected",
    "",
    "--schema",
    tempFile("schema.json", JSON.stringify(schema)),
    "--json",
  ];
  expect(JSON.parse((await runCli([...base, ...flags])).stdout).results).toMatchObject([{ scored: 4, mean: 0.75 }]);
  expect(model.requests[0].body.response_format.json_schema.schema).toMatchObject(schema);
});

test("a dry run and every mistake call nothing and store nothing, and a mistake names its cause", async () => {
  const { model, dataDir, base, args, run } = await setUp();
  const dry = await run("--dry-run");
  expect(dry).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\[user\]\nDouble 0\n\n40 items, 40 model calls/),
  });

  const mistakes = [
    [
      args("--expected", "label"),
      '--expected takes one value, so only the last counts.\nerror: doubles.csv has no column "label". Its columns are: number, answer.',
    ],
    [args("--prompt", "{{nubmer}}"), "The prompt uses {{nubmer}}, but doubles.csv has no such column."],
    [args("--prompt", "Double {number}"), 'The prompt "Double {number}" has no {{column}}'],
    [args("--model", "acme/big"), '"acme"'],
    [args("--model", "openai/gpt-5-mini"), "OPENAI_API_KEY"],
    [args("--extract", "(unclosed"), "(unclosed"],
    [args("--concurrency", "0"), "Expected a whole number from 1 to 256"],
    [args("--budget", "1"), "token"],
    [base.with(1, "missing.csv"), "There is no file or folder missing.csv."],
  ];
  for (const [command, message] of mistakes) {
    const { code, stdout, stderr } = await runCli(command);
    expect({ code, stdout, stderr }).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect(model.requests).toEqual([]);
  const app = await startApp({ dataDir });
  expect([(await app.call("list_tasks")).items, (await app.call("list_uploads")).items]).toEqual([[], []]);
});

test("a dry run needs no key for the model or the judge, and prices both", async () => {
  const models = ["--model", "openai/gpt-5-mini", "--rubric", "Is it right?", "--judge-model", "openai/gpt-5"];
  const command = ["eval", doubles(4), "--prompt", "Double {{number}}", ...models];
  const { code, stdout, stderr } = await runCli([...command, "--dry-run", "--json"]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(JSON.parse(stdout).estimates).toMatchObject([{ items: 4, calls: 8, usd: expect.any(Number) }]);
  expect(await runCli(command)).toMatchObject({ code: 2, stderr: expect.stringContaining("OPENAI_API_KEY") });
});

test("a disk that fills up ends it as incomplete, and with room the same command finishes", async () => {
  const { model, args, run } = await setUp((request) => doubler(request).padEnd(20_000), doubles(200));
  // Past this limit on a file's size, which is in blocks of 512 bytes, every write fails as on a full disk.
  const limited = ["-c", 'ulimit -f 4000 && exec "$@"', "sh", process.execPath, COMMAND, ...args("--concurrency", "1")];
  const child = spawn("/bin/sh", limited, { env: {} });
  onTestFinished(() => void child.kill("SIGKILL"));
  const { code, stderr } = await watchProcess(child).ended;
  expect({ code, stderr }).toEqual({ code: 3, stderr: expect.stringContaining("disk is full") });
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(model.requests.length).toBeGreaterThan(0);
  expect(JSON.parse((await run("--json")).stdout).results).toMatchObject([{ scored: 200, errors: 0 }]);
});

test("rows that are skipped are counted", async () => {
  const file = tempFile("log.csv", `text,said,answer\na,1,1\n${",2,2\n".repeat(7)}`);
  const { stderr } = await runCli(["eval", file, "--output", "said", "--expected", "answer"]);
  expect(stderr).toBe("Skipped (7 rows, at line 3, 4, 5, 6, 7, …): The input is empty.\n");
});
