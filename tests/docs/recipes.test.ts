// @module-tag slow
import { execFile, spawn } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { apiAt, TOKEN } from "../support/api.ts";
import { makeEval, waitForJob } from "../support/evals.ts";
import { tempDir } from "../support/files.ts";
import { watchProcess } from "../support/process.ts";

const GUIDE = readFileSync("CONTRIBUTING.md", "utf8");
const sectionOf = (title: string) => GUIDE.split(/^## /m).find((section) => section.startsWith(title));

function copySource() {
  const root = tempDir();
  const names =
    "src scripts docs examples package.json suite.schema.json tsconfig.json vite.config.ts biome.json .gitignore";
  for (const name of names.split(" ")) cpSync(name, join(root, name), { recursive: true });
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));

  function edit(file: string, before: string, after: string) {
    const parts = readFileSync(join(root, file), "utf8").split(before);
    expect(parts, `${file} has this once: ${before}`).toHaveLength(2);
    writeFileSync(join(root, file), parts.join(after));
  }

  /** Writes the file that a recipe shows, and applies its diff. */
  function follow(title: string) {
    const [, file, code] = /`(src\/\S+)`:\n\n```ts\n(.*?)```/s.exec(sectionOf(title));
    writeFileSync(join(root, file), code);
    const [, diff = ""] = /```diff\n(.*?)\n```/s.exec(sectionOf(title)) ?? [];
    for (const hunk of diff.split(/\n?^@@ /m).slice(1)) {
      const [edited, ...lines] = hunk.split("\n");
      const without = (sign: string) =>
        lines.flatMap((line) => (line[0] === sign ? [] : `\n${line.slice(1)}`)).join("");
      edit(edited, without("+"), without("-"));
    }
  }
  const npm = (args: string) => promisify(execFile)("npm", args.split(" "), { cwd: root });
  return { root, edit, follow, npm };
}

async function serveFrom(root: string) {
  const child = spawn(process.execPath, [join(root, "dist/node/whetstone.js"), "serve", "--port", "0", "--no-open"], {
    env: { WHETSTONE_TOKEN: TOKEN, WHETSTONE_DATA: tempDir() },
  });
  const { printed, ended } = watchProcess(child);
  onTestFinished(async () => void (child.kill("SIGKILL") && (await ended)));
  const [url] = await printed(/http:\/\/[\d.]+:\d+(?=\/)/);
  return apiAt(() => url);
}

test("the recipes for a judge, a target and a job type work as they are written", async () => {
  const { root, edit, follow, npm } = copySource();
  for (const title of ["Add a judge", "Add a target", "Add a job type"]) follow(title);
  const checks = 'import { maxWords } from "./max-words.ts";\nexport const CHECKS = [maxWords,';
  edit("src/core/judges/checks/index.ts", "export const CHECKS = [", checks);
  edit(
    "src/app.ts",
    "import { jobOperations }",
    'import { countOperations } from "./workspace/count-job.ts";\nimport { jobOperations }',
  );
  edit("src/app.ts", "jobOperations(jobs),", "jobOperations(jobs), countOperations(jobs),");
  await npm("run api");
  await npm("exec -- vite build --ssr");
  const app = await serveFrom(root);

  const items = ["Two words", "Three whole words"].map((input) => ({ input }));
  const config = { kind: "echo", template: undefined, model: undefined };
  const { run, task } = await makeEval(app, { items, config, judge: { type: "max_words", words: 2 } });
  expect((await run()).summary).toMatchObject({ scored: 2, mean: 0.5 });

  const started = await app.request("/api/jobs/counts/run", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ project_id: task.project_id, to: 3 }),
  });
  expect(await waitForJob(app, (await started.json()).jobs[0].id)).toMatchObject({
    status: "succeeded",
    progress: { success: 3 },
    properties: { title: "Count to 3" },
  });
});
