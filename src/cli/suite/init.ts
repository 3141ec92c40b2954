import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { conflict } from "../../core/errors.ts";
import { suiteSchema } from "../../core/suites/schema.ts";
import { fillTemplate, parseTemplate } from "../../core/workspace/template.ts";
import { checkWritable, writeText } from "../text-file.ts";
import { DEFAULT_SUITE } from "./find.ts";
import type { InitFlags } from "./flags.ts";
import prompt from "./starter/answer.md.txt?raw";
import pythonApp from "./starter/app.py.txt?raw";
import typescriptApp from "./starter/app.ts.txt?raw";
import questions from "./starter/questions.csv.txt?raw";
import suite from "./starter/whetstone.yaml.txt?raw";
import workflow from "./starter/workflow.yml.txt?raw";

const WORKFLOW = ".github/workflows/evals.yml";
const INSTALLED_SCHEMA = "./node_modules/whetstone/suite.schema.json";
const COPIED_SCHEMA = "./evals/suite.schema.json";
const PYTHON_FILES = ["pyproject.toml", "requirements.txt", "setup.py", "Pipfile"];

function starterFiles(folder: string, language: InitFlags["language"]): Record<string, string> {
  const has = (name: string): boolean => existsSync(join(folder, name));
  // A Python project may have a package.json only to install Whetstone.
  const isPython = language ? language === "python" : PYTHON_FILES.some(has) && !has("tsconfig.json");
  const app = isPython ? "app.py" : "app.ts";
  const schema = has(INSTALLED_SCHEMA) ? INSTALLED_SCHEMA : COPIED_SCHEMA;
  const name = JSON.stringify(basename(resolve(folder)).trim().slice(0, 200) || "evals");
  return {
    [DEFAULT_SUITE]: fillTemplate(parseTemplate(suite), { schema, name, app }),
    [`evals/${app}`]: isPython ? pythonApp : typescriptApp,
    "evals/answer.md": prompt,
    "evals/questions.csv": questions,
    ...(schema === COPIED_SCHEMA && { [COPIED_SCHEMA]: `${JSON.stringify(suiteSchema())}\n` }),
  };
}

/** It overwrites nothing. Where there is a suite already, `--github` adds just the workflow. */
export async function runInit(folder: string, { language, github }: InitFlags): Promise<void> {
  const hasSuite = existsSync(join(folder, DEFAULT_SUITE));
  const wanted = {
    ...(!(hasSuite && github) && starterFiles(folder, language)),
    ...(github && { [WORKFLOW]: workflow }),
  };
  const files = Object.entries(wanted).map(([name, text]) => ({ path: join(folder, name), text }));
  const taken = files.find(({ path }) => existsSync(path));
  if (taken) throw conflict(`${taken.path} is there already, so nothing was written. Name another folder, or move it.`);
  for (const { path } of files) await checkWritable(path);
  for (const { path, text } of files) {
    await writeText(path, text);
    console.log(`Wrote ${path}`);
  }
  const run = `whetstone run${folder === "." ? "" : ` "${folder}"`}`;
  if (!hasSuite) console.log(`\nRun it with: ${run}\nThen set \`app\` in ${DEFAULT_SUITE} to your own function.`);
  if (github)
    console.log(
      `\nThe workflow needs a baseline. Commit the one that this writes: ${run} --save-baseline ${join(folder, "evals/baseline.json")}`,
    );
}
