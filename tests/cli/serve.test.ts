import { mkdirSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { version } from "../../package.json";
import { tempDir, tempFile } from "../support/files.ts";
import { runCli, spawnCli, startServer } from "../support/process.ts";

const LINK = /http:\S+\?token=(\S+)\n/;

test("--version prints the package's version", async () => {
  expect(await runCli(["--version"])).toMatchObject({ code: 0, stdout: `${version}\n` });
});

test("the token is made on first start and kept, open prints the link again, and only the owner can read the folder", async () => {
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
    [["--data", server.dataDir, "export"], "Say what to export"],
    [["worker"], "WHETSTONE_DATABASE_URL"],
    [["evla", "file.csv"], "unknown command 'evla'"],
  ];
  for (const [args, message] of mistakes) {
    const { code, stderr } = await runCli(args);
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining(message) });
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect((await server.call("list_tasks")).items).toEqual([]);
});

test("a server that can't finish starting exits, and doesn't go on listening", async () => {
  const dataDir = tempDir();
  // As on a full disk, the file that announces the server can't be written.
  mkdirSync(join(dataDir, "server.json.new"));
  expect(await runCli(["serve", "--port", "0", "--data", dataDir])).toMatchObject({ code: 3, stdout: "" });
});
