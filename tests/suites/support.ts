import { mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempDir } from "../support/files.ts";
import { startModel } from "../support/model.ts";
import { spawnCli } from "../support/process.ts";

/** A user's repository, with a data folder of its own. */
export function repository(files: Record<string, string> = {}, env: Record<string, string> = {}) {
  const [dir, dataDir] = [realpathSync(tempDir()), tempDir()];
  function write(more: Record<string, string>) {
    for (const [name, text] of Object.entries(more)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), text);
    }
  }
  write(files);
  const start = (...args: string[]) => spawnCli(args, { WHETSTONE_DATA: dataDir, ...env }, dir);
  const whetstone = (...args: string[]) => start(...args).ended;
  return {
    dir,
    dataDir,
    write,
    read: (name: string) => readFileSync(join(dir, name), "utf8"),
    start,
    whetstone,
    /** `whetstone run --json`, with what it printed as `json`. */
    async run(...args: string[]) {
      const ended = await whetstone("run", "--json", ...args);
      return { ...ended, json: ended.stdout ? JSON.parse(ended.stdout) : undefined };
    },
  };
}

export const doubles = (count: number) =>
  `number,answer\n${Array.from({ length: count }, (_, n) => `${n},${n * 2}\n`).join("")}`;

/** Doubles the first number, but gets it wrong if it is under the one after "from". */
export function doubler({ lastText }) {
  const [number, from = 0] = lastText.match(/\d+/g).map(Number);
  return number < from ? "no idea" : String(number * 2);
}

export const target = (name: string, prompt: string) =>
  `{ name: ${name}, model: custom/task, base_url: "\${MODEL_URL}", prompt: "${prompt}" }`;

/** A repository whose suite has a model double the numbers of a file. */
export async function doubling({ rows = 20, rest = "", script = doubler } = {}) {
  const model = await startModel(script);
  const suite = (more = rest) =>
    `name: doubling\ndata: doubles.csv\ntargets:\n  - ${target("main", "./prompt.md")}\n${more}`;
  const files = { "whetstone.yaml": suite(), "doubles.csv": doubles(rows), "prompt.md": "Double {{number}}" };
  return { model, suite, ...repository(files, { MODEL_URL: model.url }) };
}
