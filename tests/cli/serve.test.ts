// @module-tag slow
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, openSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../../package.json";
import { tempDir, tempFile } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { COMMAND, runCli, spawnCli, startServer } from "../support/process.ts";

const LINK = /http:\S+\?token=(\S+)\n/;

test("--version prints the package's version", async () => {
  expect(await runCli(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n` });
});

test("the token is made on first start and kept, open prints the link again, and only the owner can read the folder", {
  tags: "smoke",
}, async () => {
  const env = { WHETSTONE_TOKEN: "", WHETSTONE_DATA: join(tempDir(), "data") };
  const first = spawnCli(["--port", "0"], env);
  const [link, token] = await first.printed(LINK);
  expect((await runCli(["open"], env)).stdout).toBe(link);
  const paths = [".", ...readdirSync(env.WHETSTONE_DATA).filter((name) => name !== "lock")];
  expect(paths.filter((name) => statSync(join(env.WHETSTONE_DATA, name)).mode & 0o077)).toEqual([]);

  expect((await first.kill("SIGTERM")).code).toBe(0);
  expect(await runCli(["open"], env)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("No server is running"),
  });
  expect((await spawnCli(["serve", "--port", "0"], env).printed(LINK))[1]).toBe(token);
});

test("an emptied token file gets a new token", async () => {
  const env = { WHETSTONE_TOKEN: "", WHETSTONE_DATA: dirname(tempFile("token", "\n")) };
  const [link] = await spawnCli(["--port", "0"], env).printed(/http:\S+\?token=\S*/);
  expect(link).toMatch(/token=[\w-]{32}$/);
  expect((await fetch(new URL("/?token=", link), { redirect: "manual" })).status).toBe(401);
});

test("a second server on the folder, a port in use and other mistakes are refused with the cause", async () => {
  const server = await startServer();
  const { port } = new URL(server.url());
  const mistakes = [
    [["serve", "--data", server.dataDir, "--port", "0"], `Another Whetstone process is using ${server.dataDir}`],
    [["serve", "--port", port], `Port ${port} is in use`],
    [["serve", "--port", "0", "--model", "acme/big"], '"acme"'],
    [["serve", "--port", "0", "--model", "anthropic/claude-sonnet-4-5"], "ANTHROPIC_API_KEY"],
    [["serve", "--data", ""], "Expected a folder"],
    [["--host", "", "--port", "none"], "Expected an address"],
    [["serve", "--port", "0", "--data", dirname(tempFile("token", "пароль"))], "Delete it to have a new token made"],
    [["--data", server.dataDir, "export"], "Say what to export"],
    [["worker"], "WHETSTONE_DATABASE_URL"],
    [["evla", "file.csv"], "unknown command 'evla'"],
  ];
  for (const [args, message] of mistakes) {
    const { code, stderr } = await runCli(args, { WHETSTONE_TOKEN: "" });
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect((await server.call("list_tasks")).items).toEqual([]);
});

test("a server that can't finish starting exits, and doesn't go on listening", async () => {
  const dataDir = tempDir();
  // As in a read-only folder, the file that announces the server can't be written.
  mkdirSync(join(dataDir, "server.json"));
  expect(await runCli(["serve", "--port", "0", "--data", dataDir])).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/^error: Could not use .*server\.json: .*--data folder\.\n$/),
  });
});

test("a command finds the server under any path to its folder, but not from a copy or for another database", async () => {
  const { dataDir } = await startServer({ env: { WHETSTONE_TOKEN: "from-a-file\r\n" } });
  const [alias, copy] = [join(tempDir(), "alias"), tempDir()];
  symlinkSync(dataDir, alias, "junction");
  cpSync(dataDir, copy, { recursive: true });
  const noServer = { code: 2, stderr: expect.stringContaining("No server is running") };
  expect((await runCli(["open", "--data", alias])).stdout).toMatch(/token=from-a-file\n$/);
  expect(await runCli(["open", "--data", copy])).toMatchObject(noServer);
  const env = { WHETSTONE_DATABASE_URL: "postgres://127.0.0.1/other" };
  expect(await runCli(["open", "--data", dataDir], env)).toMatchObject(noServer);
});

test("a Ctrl-C that npx passes on again still pauses the job in the server", async () => {
  const model = await startModel();
  const server = await startServer({ model });
  const file = tempFile("sums.csv", "input,expected\n1 + 1,2\n");
  const { child, ended } = spawnCli([
    "eval",
    file,
    "--model",
    "custom/task",
    "--prompt",
    "{{input}}",
    "--data",
    server.dataDir,
  ]);
  await model.nextRequest();
  // Frozen, so that the command is still asking for the pause when the echoes arrive.
  server.process().child.kill("SIGSTOP");
  for (let echo = 0; echo < 3000; echo++) child.kill("SIGINT");
  server.process().child.kill("SIGCONT");
  expect(await ended).toMatchObject({ code: 3, stderr: expect.stringContaining("is paused") });
});

test("a reader of either output that has left changes nothing", async () => {
  const [help, mistake] = [spawnCli(["--help"]), spawnCli(["evla"])];
  help.child.stdout.destroy();
  mistake.child.stderr.destroy();
  expect([await help.ended, await mistake.ended]).toMatchObject([{ code: 0, stderr: "" }, { code: 2 }]);
});

test.runIf(existsSync("/dev/full"))("output that finds no room is an error", () => {
  const stdio = ["ignore", openSync("/dev/full", "w"), "pipe"];
  expect(spawnSync(process.execPath, [COMMAND, "--version"], { stdio, encoding: "utf8" })).toMatchObject({
    status: 3,
    stderr: expect.stringContaining("Standard output could not be written"),
  });
});
