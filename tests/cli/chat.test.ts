// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { calling, newChat, operation } from "../support/chat.ts";
import { answerRightly, makeEval } from "../support/evals.ts";
import { tempDir, tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli, spawnCli, startServer } from "../support/process.ts";
import { numberedItems } from "../support/workspace.ts";

const idIn = (stderr: string) => stderr.match(/--conversation (\S+)/)[1];

/** A server with an eval of five val items. The test plays the assistant, and `task` answers the items. */
async function setUp(task = answerRightly) {
  const model = await startModel((request) =>
    request.conversationId && request.model === "assistant" ? undefined : task(request),
  );
  const server = await startServer({ model });
  const suite = await makeEval(server, { items: numberedItems(5, () => ({ split: "val" })) });
  const chat = (...args: string[]) => spawnCli(["chat", "--data", server.dataDir, ...args]);
  async function reply(answer) {
    const request = await model.nextRequest();
    request.reply(answer);
    return request;
  }
  const jobs = async () => (await server.call("list_jobs")).items;
  return { model, server, suite, chat, reply, jobs };
}

test("with no server, a reply streams without its control characters, and the conversation can be carried on", {
  tags: "smoke",
}, async () => {
  const model = await startModel();
  const args = ["chat", "--data", tempDir(), "--model", "custom/assistant", "--base-url", model.url];
  const first = spawnCli([...args, "--attach", tempFile("tickets.csv", "text\nHi\n"), "Hello", "there"]);
  first.child.stdin.end();
  const request = await model.nextRequest();
  expect(request.lastText).toMatch(/Hello there/);
  expect(request.lastText).toMatch(/tickets\.csv/);
  request.stream("One \u001b[2J");
  await first.printed(/One/);
  request.reply("two.");
  const { code, stdout, stderr } = await first.ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: "One \uFFFD[2Jtwo.\n" });

  model.script = ({ userTexts }) => `That makes ${userTexts.length}.`;
  const second = spawnCli([...args, "--conversation", idIn(stderr)]);
  second.child.stdin.end("Again\n\nAnd again\n");
  expect(await second.ended).toMatchObject({ code: 0, stdout: "That makes 2.\nThat makes 3.\n" });
});

test("each call of a batch is approved or declined at the prompt, and the command waits for the job", async () => {
  const { suite, chat, reply, jobs } = await setUp();
  const { child, ended } = chat("Evaluate it");
  child.stdin.end("maybe\nn\nYes\n");
  await reply({ calls: [1, 2].map((repeats) => ({ name: "run_eval", arguments: { ...suite.ids, repeats } })) });
  const results = (await reply("Started.")).toolResults;
  expect(results).toEqual([expect.stringContaining("declined"), expect.stringContaining("job_id")]);
  expect(await jobs()).toMatchObject([{ progress: { total: 10 } }]);
  await expect.poll(jobs).toMatchObject([{ status: "succeeded" }]);
  await Promise.race([ended, reply("It is done.")]);

  const { code, stderr } = await ended;
  expect(code).toBe(0);
  expect(stderr).toMatch(
    /Run the eval "Accuracy" on 5 val items.*\n5 items .* at most .*\nApprove \(1 of 2\)\?\nAnswer y or n/,
  );
});

test("consent at the prompt grants the command's budget, and with nobody to answer the question stays open", async () => {
  const { server, chat, reply } = await setUp();
  const unanswered = chat("Improve it");
  unanswered.child.stdin.end();
  await reply(calling("enable_auto_mode", { reason: "Many\nsteps \u001b[2J" }));
  const { code, stderr } = await unanswered.ended;
  expect({ code, stderr }).toEqual({ code: 3, stderr: expect.stringContaining("auto mode: Many steps \uFFFD[2J\n") });

  const id = idIn(stderr);
  const answered = chat("--conversation", id, "--budget-tokens", "70000");
  answered.child.stdin.end("y\n");
  await reply("Done.");
  expect(await answered.ended).toMatchObject({ code: 0, stdout: "Done.\n" });
  expect(await server.call("get_conversation", { id })).toMatchObject({ auto: true, budget: { tokens: 70_000 } });
});

test("--auto exits only when a sub-agent and the job that outlives it have ended and been heard of", async () => {
  const held = [];
  const { model, suite, chat, jobs } = await setUp((request) => void held.push(request));
  const task = model.script;
  model.script = (request) => {
    const { userTexts, toolResults, lastText } = request;
    if (request.model === "task") return task(request);
    if (userTexts[0].includes("Run it")) return toolResults.length > 0 ? "It runs." : calling("run_eval", suite.ids);
    if (toolResults.length === 0) return calling("spawn_subagent", { name: "Runner", prompt: "Run it" });
    return lastText.includes("<job_notice")
      ? "All done."
      : lastText.includes("<subagent_report")
        ? "Reported."
        : "Sent.";
  };
  const { ended, printed } = chat("--auto", "--budget-tokens", "500000", "Evaluate it");
  await printed(/Reported/);
  await expect.poll(() => held.length).toBe(5);
  for (const request of held) request.reply(answerRightly(request));

  const { code, stdout, stderr } = await ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/All done\.\n$/) });
  expect(stderr).toMatch(/Sub-agent "Runner": completed[\s\S]*Job "Accuracy" .* succeeded/);
  expect(await jobs()).toMatchObject([{ status: "succeeded" }]);
});

test("--auto also waits for a job that the conversation only resumed", async () => {
  const { model, suite, chat, reply } = await setUp((request) => request.fail(400));
  const { id } = (await suite.run({ split: "val", sample: 1 })).job;
  const held = [];
  model.script = (request) => {
    if (request.model === "task") return new Promise((answer) => held.push(() => answer(answerRightly(request))));
    return request.lastText.includes("<job_notice") ? "All done." : undefined;
  };
  const { ended, printed } = chat("--auto", "Go on with that job");
  await reply(operation("resume_job", { id }));
  await reply("Resumed.");
  await printed(/Resumed/);
  await expect.poll(() => held).not.toEqual([]);
  for (const answer of held) answer();
  expect(await ended).toMatchObject({ code: 0, stdout: "Resumed.\nAll done.\n" });
});

test("--auto is incomplete at the end of its budget and after a failed turn, which carrying on retries", async () => {
  const { model, server, chat, reply } = await setUp();
  expect(await chat("--auto", "--budget-tokens", "10", "Go").ended).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("Add 10 tokens to the budget?"),
  });
  expect(model.requests).toEqual([]);

  const failing = chat("--auto", "Go");
  (await model.nextRequest()).fail(400, "No such thing");
  const failed = await failing.ended;
  expect(failed).toMatchObject({ code: 3, stderr: expect.stringMatching(/turn failed.*No such thing/) });

  const id = idIn(failed.stderr);
  const carriedOn = chat("--auto", "--conversation", id);
  expect((await reply("Done")).userTexts[0]).toBe("Go");
  expect(await carriedOn.ended).toMatchObject({ code: 0, stdout: "Done\n" });

  await server.call("stop_conversation", { id });
  expect(await chat("--auto", "--conversation", id).ended).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("was stopped. Give a message"),
  });
});

test("Ctrl-C stops the turn and pauses its jobs, so that the server spends no more", async () => {
  const { model, server, suite, chat, reply, jobs } = await setUp(() => new Promise(() => {}));
  const { kill, printed } = chat("--auto", "Evaluate it");
  await reply(calling("run_eval", suite.ids));
  const request = await model.nextRequest();
  request.stream("So far");
  await printed(/So far/);

  const { code, stdout, stderr } = await kill("SIGINT");
  expect({ code, stdout }).toEqual({ code: 3, stdout: "So far\n" });
  expect(stderr).toMatch(/Stopped\.\nSpent /);
  expect(await request.abandoned).toBe(true);
  expect(await server.call("get_conversation", { id: idIn(stderr) })).toMatchObject({ state: "idle", auto: false });
  expect(await jobs()).toMatchObject([{ status: "paused" }]);
});

test("it follows the conversation through a restart of the server", async () => {
  const { model, server, chat, reply } = await setUp();
  const { ended, printed } = chat("--auto", "Hello");
  (await model.nextRequest()).stream("Lost");
  await printed(/Lost/);
  await server.killAndRestart();
  await reply("Found.");
  expect(await ended).toMatchObject({ code: 0, stdout: "Lost\nFound.\n" });
});

test("a mistake names its cause, and leaves no conversation", async () => {
  const { server, chat } = await setUp();
  const silent = chat("--auto", "");
  silent.child.stdin.end();
  const mistakes = [
    [runCli(["chat", "--auto", "Hello"]), "--model"],
    [chat("--auto", "--budget", "1", "Hello").ended, "token budget"],
    [silent.ended, "There was no message"],
    [chat("--project", "Sales").ended, 'There is no project "Sales"'],
    [chat("--conversation", "conv_1").ended, "There is no conversation"],
    [chat("--attach", "missing.csv").ended, "There is no file or folder missing.csv"],
    [chat("--auto", "x".repeat(100_001)).ended, "100000"],
  ];
  for (const [ended, message] of mistakes) {
    expect(await ended).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  }
  expect((await server.call("list_conversations")).items).toEqual([]);
});

test("call flags reach a running server's model, reasoning goes to standard error, and a backup holds no header", async () => {
  const { server, chat, reply } = await setUp();
  await server.call("update_settings", { assistant_parameters: { seed: 1, extra_headers: { "X-Key": "key-one" } } });
  const flags = ["--reasoning-effort", "low", "--max-tokens", "900", "--stop", "A", "--stop", "B"];
  const { child, ended } = chat(...flags, "--extra-body", '{"top_k": 5}', "--header", "X-Key: key-two", "Hi");
  child.stdin.end();
  expect(await reply("<think>They greet me.</think>Hello.")).toMatchObject({
    body: { reasoning_effort: "low", max_tokens: 900, seed: 1, stop: ["A", "B"], top_k: 5 },
    headers: { "x-key": "key-two" },
  });
  expect(await ended).toMatchObject({
    stdout: "Hello.\n",
    stderr: expect.stringContaining("Reasoning: They greet me."),
  });

  const backup = join(tempDir(), "backup.db");
  await runCli(["backup", backup, "--data", server.dataDir]);
  expect(readFileSync(backup, "latin1").match(/key-one|key-two|top_k/g)).toEqual(["top_k", "top_k"]);
});

test("a header that can't be read is refused without being printed", async () => {
  const { code, stderr } = await runCli(["chat", "--header", "Bearer s3cret", "Hi"]);
  expect(code).toBe(2);
  expect(stderr).toMatch(/^error: --header takes "Name: value"(?!.*s3cret)/s);
});

test("the call flags of serve go before the settings, which can't be changed meanwhile", async () => {
  const model = await startModel(() => "Hello");
  const server = await startServer({ model, flags: ["--max-tokens", "900"] });
  await (await newChat(server)).send("Hi");
  await expect.poll(() => model.requests[0]?.body.max_tokens).toBe(900);
  const { assistant_parameters, assistant_parameters_pinned } = await server.call("get_settings");
  expect([assistant_parameters, assistant_parameters_pinned]).toEqual([{ max_tokens: 900 }, true]);
  await server.call("update_settings", { assistant_parameters, max_rounds: 9 });
  expect((await server.refusal("update_settings", { assistant_parameters: { seed: 1 } })).status).toBe(409);
});

test("--auto --json prints only JSON, with the stored verdict beside whatever the model claims", async () => {
  const { server, suite, chat, reply } = await setUp();
  expect(await chat("--json", "Hello").ended).toMatchObject({ code: 2, stderr: expect.stringContaining("--auto") });
  const other = await suite.addRunConfig({ system: "Be brief." });
  const { eval_id, run_config_id: baseline_id } = suite.ids;
  const { ended } = chat("--auto", "--json", "--budget-tokens", "500000", "Compare them");
  await reply({
    text: "Comparing.",
    calls: [
      ...[baseline_id, other.id].map((run_config_id) => calling("run_eval", { eval_id, run_config_id })),
      calling("wait_for_jobs"),
      calling("compare_run_configs", { eval_id, baseline_id, candidate_ids: [other.id] }),
    ].flatMap(({ calls }) => calls),
  });
  await reply("It is far better!");
  const { code, stdout, stderr } = await ended;
  const [stored] = (await server.call("list_comparisons", { task_id: suite.task.id })).items;
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ answer: "It is far better!", comparisons: [stored] });
  expect(stored.comparisons).toMatchObject([{ verdict: "inconclusive", gain_confirmed: false }]);
  expect(stderr).toMatch(/Comparing\.[\s\S]*Job "Accuracy" on .* succeeded/);
});
