// @module-tag slow
import { describe, expect, test } from "vitest";
import { startServer } from "../support/process.ts";
import { numberedItems } from "../support/workspace.ts";
import { functionAt, isRunning, makeAppEval, makeFolder, python, startWorkbench } from "./support.ts";

/** The same app in each language. It starts a child of its own, and misbehaves where an item tells it how. */
const JAVASCRIPT = `import { spawn } from "node:child_process";
import { appendFileSync, writeSync } from "node:fs";
const helper = spawn("sleep", ["600"], { stdio: "inherit" });
appendFileSync("pids", process.pid + "\\n" + helper.pid + "\\n");
export default async function ({ text, act }) {
  if (act) appendFileSync("acts", act + "\\n");
  if (act === "print") { console.log('{"id": "1", "result": "forged"}'); writeSync(1, "no line end"); console.error("é"); }
  if (act === "flood") for (let i = 0; i < 20; i++) await new Promise((sent) => process.stdout.write("x".repeat(2 ** 20), sent));
  if (act === "throw") throw new RangeError("Out of stock");
  if (act === "crash") { writeSync(2, "Last words"); process.exit(3); }
  if (act === "wait") await new Promise(() => {});
  if (act === "spin") for (;;);
  if (act === "huge") return "x".repeat(9 * 2 ** 20);
  if (act === "nothing") return undefined;
  return text.replace("Question", "Answer");
}`;

const PYTHON = `import os, subprocess, sys, time
helper = subprocess.Popen(["sleep", "600"])
with open("pids", "a") as pids: pids.write(f"{os.getpid()}\\n{helper.pid}\\n")
def main(item):
    act = item["act"]
    if act:
        with open("acts", "a") as acts: acts.write(act + "\\n")
    if act == "print": print('{"id": "1", "result": "forged"}'); os.write(1, b"no line end\\xff")
    if act == "flood": sys.stdout.write("x" * 20 * 2**20)
    if act == "throw": raise ValueError("Out of stock")
    if act == "crash": os.write(2, b"Last words"); os._exit(3)
    if act == "wait": time.sleep(600)
    while act == "spin": pass
    if act == "huge": return "x" * 9 * 2**20
    if act == "nothing": return None
    return item["text"].replace("Question", "Answer")`;

const LANGUAGES = [
  { file: "bot.mjs", source: JAVASCRIPT, missing: 'import "left-out";', canRun: true },
  { file: "bot.py", source: PYTHON, missing: "import left_out", canRun: Boolean(python) },
];

describe.for(LANGUAGES.filter(({ canRun }) => canRun))("$file", ({ file, source, missing }) => {
  /** One item for each act, and then three that behave. */
  async function setUp(acts: string[], { timeout_seconds = 60, start = startWorkbench } = {}) {
    const folder = makeFolder({ [file]: source });
    const workbench = await start();
    const items = numberedItems(acts.length + 3, (n) => ({ input: { text: `Question ${n}`, act: acts[n] ?? "" } }));
    const suite = await makeAppEval(
      workbench,
      { program: functionAt(folder.path(file), { timeout_seconds }) },
      { items },
    );
    async function expectNoChildLeft() {
      expect(folder.lines("pids").length).toBeGreaterThan(1);
      await expect.poll(() => folder.lines("pids").filter(isRunning)).toEqual([]);
    }
    return { ...suite, folder, workbench, expectNoChildLeft };
  }

  test("printing, even a flood of it, changes no answer, and a bad answer is only that item's error", async () => {
    const { run, folder, expectNoChildLeft } = await setUp(["print", "flood", "throw", "huge", "nothing"]);
    const { summary, errors } = await run();
    expect(summary).toMatchObject({ mean: 1, scored: 5, errors: 3 });
    expect(errors).toEqual([
      expect.stringMatching(/Error: Out of stock\n +at .*bot\.\w+:\d+/),
      expect.stringContaining("over 8 MiB"),
      expect.stringContaining("It returned nothing"),
    ]);
    expect(folder.lines("pids")).toHaveLength(2);
    await expectNoChildLeft();
  });

  test("a crash is the error of the item that caused it, and not of those in flight beside it", async () => {
    const { run, expectNoChildLeft } = await setUp(["", "crash"]);
    const { summary, errors } = await run();
    expect(summary).toMatchObject({ mean: 1, scored: 4 });
    expect(errors).toEqual([`${file} exited with code 3.\nIt printed: Last words`]);
    await expectNoChildLeft();
  });

  test.for(["wait", "spin"])("a call that hangs (%s) runs out of time, and the others go on", async (act) => {
    const { run, expectNoChildLeft } = await setUp([act], { timeout_seconds: 1 });
    const { summary, errors } = await run({ concurrency: 1 });
    expect(summary).toMatchObject({ mean: 1, scored: 3 });
    expect(errors).toEqual([`${file} did not answer within 1 s.`]);
    await expectNoChildLeft();
  });

  test("a missing dependency pauses the job at no cost, and it goes on once the app works", async () => {
    const { run, outcome, folder, workbench } = await setUp([]);
    folder.write(file, `${missing}\n${source}`);
    const { job, errors } = await run();
    expect(job).toMatchObject({ status: "paused", message: "Bot is down or can't start. Resume once it works." });
    expect([job.cause, job.spent.calls, errors]).toEqual([expect.stringMatching(/left.out/), 0, []]);
    folder.write(file, source);
    await workbench.call("resume_job", { id: job.id });
    expect((await outcome(job.id)).summary).toMatchObject({ mean: 1, scored: 3 });
  });

  test("cancelling the job ends a child that is stuck", async () => {
    const { start, folder, workbench, expectNoChildLeft } = await setUp(["spin"]);
    const id = await start();
    await expect.poll(() => folder.lines("acts")).toEqual(["spin"]);
    await workbench.call("cancel_job", { id });
    await expectNoChildLeft();
  });

  test("a stuck child and its own children end with a server that is killed", async () => {
    const { start, folder, workbench, expectNoChildLeft } = await setUp(["spin"], { start: startServer });
    await start();
    await expect.poll(() => folder.lines("acts")).toEqual(["spin"]);
    expect(folder.lines("pids").filter(isRunning)).toHaveLength(2);
    await workbench.kill("SIGKILL");
    await expectNoChildLeft();
  });
});

test("hung calls that pile up among good ones don't pass for an app that is down", async () => {
  const folder = makeFolder({ "bot.mjs": JAVASCRIPT });
  const items = numberedItems(20, (n) => ({ input: { text: `Question ${n}`, act: n < 16 && n % 2 ? "wait" : "" } }));
  const program = functionAt(folder.path("bot.mjs"), { timeout_seconds: 2 });
  const { run } = await makeAppEval(await startWorkbench(), { program }, { items });
  expect((await run()).job).toMatchObject({ status: "succeeded", progress: { success: 12, error: 8 } });
});

test.for([
  ["is not there", { command: "no-such-program" }, "was not found"],
  ["exits on every item", { command: process.execPath, args: ["-e", "process.exit(1)"] }, "3 items in a row"],
])("a command that %s pauses the job", async ([, command, cause]) => {
  const { run } = await makeAppEval(await startWorkbench(), { program: { type: "command", ...command } });
  expect((await run({ concurrency: 1 })).job).toMatchObject({
    status: "paused",
    cause: expect.stringContaining(cause),
  });
});
