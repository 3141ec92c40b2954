import { execFileSync } from "node:child_process";
import { appendFileSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import writeXlsx from "write-excel-file/node";
import manifest from "../../package.json" with { type: "json" };
import { python } from "../apps/support.ts";
import { answerRightly } from "../support/evals.ts";
import { startModel } from "../support/model.ts";
import { newMachine } from "./machine.ts";

const LINK = /http:\S+\?token=\S+(?=\s)/;
const SERVE = ["--port", "0", "--no-open"];

/** Follows the printed link as a browser would. Returns a `fetch` that has its cookie. */
async function expectWebApp(server) {
  const [link] = await server.printed(LINK);
  const [cookie] = (await fetch(link, { redirect: "manual" })).headers.get("set-cookie").split(";");
  const get = (path: string) => fetch(new URL(path, link), { headers: { cookie } });
  const [script] = (await (await get("/")).text()).match(/\/assets\/[\w-]+\.js/);
  expect((await get(script)).headers.get("content-type")).toContain("javascript");
  expect((await get("/api/tasks")).status).toBe(200);
  return get;
}

/** Installs the package into an empty project, removes the clone that it came from, and uses it. */
async function expectInstallable(machine, source: string, clone: string) {
  const project = join(machine.home, "a project");
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), "{}");
  await machine.npm(["install", source], project);
  rmSync(clone, { recursive: true });
  const installed = readdirSync(join(project, "node_modules"), { recursive: true });
  expect(installed.filter((path) => path.endsWith("config.gypi"))).toEqual([]);
  const bytes = installed.reduce((total, path) => total + lstatSync(join(project, "node_modules", path)).size, 0);
  expect(bytes / 2 ** 20, "MiB installed").toBeLessThan(100);

  // A workbook, since it is read in a thread that loads libraries by their paths.
  const rows = [["text", "label"], ...[0, 1, 2].map((index) => [`Question ${index}`, `Answer ${index * 2}`])];
  await writeXlsx(rows).toFile(join(project, "items.xlsx"));
  const model = await startModel(answerRightly);
  const whetstone = ["exec", "--no", "--", "whetstone"];
  const flags = ["--model", "custom/task", "--base-url", model.url, "--prompt", "{{text}}", "--expected", "label"];
  const report = await machine.npm([...whetstone, "eval", "items.xlsx", ...flags, "--json"], project);
  expect(JSON.parse(report).results).toMatchObject([{ scored: 3, mean: 1 / 3 }]);

  const get = await expectWebApp(machine.startNpm([...whetstone, ...SERVE], project));
  expect((await (await get("/api/jobs")).json()).items).toMatchObject([{ status: "succeeded" }]);

  for (const example of ["rag-typescript", ...(python ? ["rag-python"] : [])]) {
    const suite = `node_modules/whetstone/examples/${example}/whetstone.yaml`;
    const ran = await machine.npm(
      [...whetstone, "run", suite, "--json", "--data", join(machine.home, example)],
      project,
    );
    expect(JSON.parse(ran).results).toMatchObject([{ scored: 96, mean: expect.closeTo(0.43) }]);
  }
  return project;
}

const VITEST_FILE = `import { expect, test } from "vitest";
import { connect, defineSuite, evaluate, getPrompt } from "whetstone";

const suite = defineSuite({
  data: [{ input: { word: "one" }, expected: "ONE" }],
  targets: [{ app: ({ word }, { prompts }) => word.toUpperCase() + prompts.end, prompts: { end: "" } }],
  judges: [{ type: "exact" }, { name: "short", scorer: ({ input, output }) => output.length <= input.word.length }],
  gates: [{ min: 1 }],
});

test("the app passes", async () => {
  expect((await evaluate(suite, { data: "data" })).problems).toEqual([]);
  expect(await getPrompt("answer", { fallback: "Built in.", data: "data", cacheDir: false })).toBe("Built in.");
});

export const mistakes = () => [
  // @ts-expect-error There is no such judge.
  defineSuite({ data: "rows.csv", targets: [{ logged: true }], judges: [{ type: "contians" }] }),
  // @ts-expect-error An app returns an answer.
  defineSuite({ data: "rows.csv", targets: [{ app: () => 1 }] }),
  // @ts-expect-error It needs an id.
  connect().call("get_task", {}),
];
`;

/** Both libraries, as a project of their language would use them. */
async function expectLibraries(machine, project: string) {
  const exec = (...args: string[]) => machine.npm(["exec", "--no", "--", ...args], project);
  const example = "node_modules/whetstone/examples/rag-typescript/answers.eval.ts";
  expect(JSON.parse(await exec("whetstone", "run", example, "--json", "--data", "data"))).toMatchObject({
    passed: true,
  });
  expect(await exec("whetstone", "init")).not.toContain("suite.schema.json");
  await exec("whetstone", "run", "--data", "data");

  const tools = ["vitest", "typescript", "@types/node"].map((name) => `${name}@${manifest.devDependencies[name]}`);
  await machine.npm(["install", ...tools], project);
  writeFileSync(join(project, "app.test.mts"), VITEST_FILE);
  await exec("vitest", "run");
  await exec("tsc", "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "app.test.mts");

  if (!python) return;
  const inProject = (command: string, ...args: string[]) =>
    execFileSync(command, args, { cwd: project, encoding: "utf8" });
  inProject(python, "-m", "venv", "environment");
  inProject("environment/bin/pip", "install", "--quiet", "./node_modules/whetstone/python");
  const suite = "{'data': [{'input': 'a', 'expected': 'A'}], 'targets': [{'app': lambda word: word.upper()}]}";
  const script = `import whetstone; print(whetstone.evaluate(${suite}, data='data').results[0].mean)`;
  expect(inProject("environment/bin/python", "-c", script)).toBe("1\n");
}

test("npm start works in a fresh clone, and the tarball that it packs runs an eval and serves", async () => {
  const machine = newMachine();
  const clone = machine.clone();
  const server = machine.startNpm(["start", "--", ...SERVE], clone);
  await expectWebApp(server);
  await server.stop();

  await machine.npm(["pack", "--pack-destination", machine.home], clone);
  const tarball = readdirSync(machine.home).find((name) => name.endsWith(".tgz"));
  await expectLibraries(machine, await expectInstallable(machine, join(machine.home, tarball), clone));
});

test("an install from a git URL runs an eval and serves", async () => {
  const machine = newMachine();
  const clone = machine.clone();
  await expectInstallable(machine, `git+${pathToFileURL(clone)}`, clone);
});

test("npm run dev works in a fresh clone, and restarts with a change", async () => {
  const machine = newMachine();
  const clone = machine.clone();
  const server = machine.startNpm(["run", "dev", "--", ...SERVE], clone);
  await expectWebApp(server);

  appendFileSync(join(clone, "src/cli/serve.ts"), 'console.log("The change is in.");\n');
  await server.printed(/The change is in\.[\s\S]*Whetstone is running/);
});
