// @module-tag slow
import { expect, test } from "vitest";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { runCli } from "../support/process.ts";
import { makeFolder, startEndpoint } from "./support.ts";

function setUp() {
  const folder = makeFolder({
    "words.csv": "word,answer\nred,RED\nblue,BLUE\n",
    "bot.ts": `export const shout = (word: string, { prompts }) => (prompts.tone === "soft" ? word : word.toUpperCase());`,
    "loud.md": "loud",
    "soft.md": "soft",
  });
  const base = ["eval", folder.path("words.csv"), "--expected", "answer", "--data", tempDir()];
  const run = (...flags: string[]) => runCli([...base, ...flags]);
  async function results(...flags: string[]) {
    const { stdout, stderr, code } = await run(...flags, "--json");
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout).results.map(({ mean, reused }) => ({ mean, reused }));
  }
  return { folder, run, results, bot: `${folder.path("bot.ts")}:shout` };
}

test("an endpoint, a function and a model are compared, and the first named is the baseline", {
  tags: "smoke",
}, async () => {
  const { results, bot } = setUp();
  const endpoint = await startEndpoint(({ json }) => json().input.replace("red", "RED"));
  const model = await startModel(() => "no idea");
  const flags = ["--target", endpoint.url, "--target", bot, "--model", "custom/task", "--base-url", model.url];
  expect(await results(...flags, "--target-header", "X-Tenant: 7")).toMatchObject([
    { mean: 0.5 },
    { mean: 1 },
    { mean: 0 },
  ]);
  expect(endpoint.requests[0].headers["x-tenant"]).toBe("7");
});

test("--target-version reuses outputs, for each text of a named prompt", async () => {
  const { results, bot, folder } = setUp();
  const [loud, soft] = ["loud.md", "soft.md"].map((file) => ["--target-prompt", `tone=${folder.path(file)}`]);
  const flags = ["--target", bot, "--target-version", "1"];
  expect(await results(...flags, ...soft)).toEqual([{ mean: 0, reused: 0 }]);
  expect(await results(...flags, ...soft, ...loud)).toEqual([
    { mean: 0, reused: 2 },
    { mean: 1, reused: 0 },
  ]);
  expect(await results("--target", bot)).toEqual([{ mean: 1, reused: 0 }]);
});

test("a dry run calls nothing, and counts the declared cost", async () => {
  const endpoint = await startEndpoint(() => "Hi");
  const { stdout } = await setUp().run("--target", endpoint.url, "--target-max-cost", "0.5", "--dry-run");
  expect([stdout, endpoint.requests]).toEqual([expect.stringContaining("2 items, 2 calls to make, about $1.00."), []]);
});

test.for([
  [["--target", "missing.py"], "There is no file"],
  [["--target", "localhost:3000"], "Give an address that starts with http"],
  [["--target-version", "1"], "Name it with --target"],
  [["--target", "BOT", "--system", "Hi"], "use --target-prompt"],
  [["--target", "BOT", "--target-prompt", "answer.md"], "takes NAME=PATH"],
])("%j is refused", async ([flags, message]) => {
  const { run, bot } = setUp();
  const { code, stderr } = await run(...flags.map((flag) => flag.replace("BOT", bot)));
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});
