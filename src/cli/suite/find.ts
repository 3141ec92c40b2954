import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { invalid } from "../../core/errors.ts";
import { statReadable } from "../upload.ts";

export const DEFAULT_SUITE = "whetstone.yaml";
export const SUITE_SUFFIX = /\.eval\.(ya?ml|[cm]?[jt]s)$/i;

/** Folders of what is installed or built, and not written. */
export const isIgnored = (name: string): boolean =>
  name.startsWith(".") || ["node_modules", "venv", "__pycache__", "dist", "build", "coverage"].includes(name);

/** A folder and those below it. One that can't be read, or has just gone, is empty. */
export async function* walk(folder: string): AsyncGenerator<{ folder: string; files: string[] }> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  yield { folder, files: entries.filter((entry) => !entry.isDirectory()).map(({ name }) => join(folder, name)) };
  for (const entry of entries) if (entry.isDirectory() && !isIgnored(entry.name)) yield* walk(join(folder, entry.name));
}

async function suitesIn(folder: string): Promise<string[]> {
  const main = [DEFAULT_SUITE, "whetstone.yml"].map((name) => join(folder, name)).find(existsSync);
  if (main) return [main];
  const found: string[] = [];
  for await (const { files } of walk(folder)) found.push(...files.filter((file) => SUITE_SUFFIX.test(file)));
  if (found.length > 0) return found.sort();
  const ofPromptfoo = ["yaml", "yml", "json"].map((type) => join(folder, `promptfooconfig.${type}`)).find(existsSync);
  if (ofPromptfoo) return [ofPromptfoo];
  const where = folder === "." ? "This folder" : folder;
  throw invalid(`${where} has no ${DEFAULT_SUITE}, *.eval.yaml or *.eval.ts. Name a suite, or run "whetstone init".`);
}

/** The files that were named, where a folder stands for its suites. */
export async function findSuites(paths: string[]): Promise<string[]> {
  const found: string[] = [];
  for (const path of paths.length > 0 ? paths : ["."]) {
    found.push(...((await statReadable(path)).isDirectory() ? await suitesIn(path) : [path]));
  }
  return found;
}
