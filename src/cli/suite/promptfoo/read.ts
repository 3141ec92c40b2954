import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isJsonObject } from "../../../core/json.ts";
import { openProgram } from "../../../programs/index.ts";
import { pathOf } from "../../../programs/launch.ts";
import { type KeyPath, mistakeAt, type SuiteSource } from "../source.ts";
import type { Translation } from "./translate.ts";

/** A suite has `data`, and none of these. */
export const isPromptfooConfig = (value: unknown): boolean =>
  isJsonObject(value) && !("data" in value) && ["providers", "prompts", "redteam"].some((key) => key in value);

/** By the part of the suite, the section of the config that it comes from. */
const SECTIONS: Record<PropertyKey, string> = { data: "tests", judges: "tests", targets: "providers" };

/** Turns a promptfoo config into a suite. That may run the config's code, so a child process does it. */
export async function readPromptfooConfig(
  path: string,
  lineOf: (keys: KeyPath) => number | undefined,
): Promise<SuiteSource> {
  const folder = await mkdtemp(join(tmpdir(), "whetstone-"));
  const file = pathOf("#promptfoo");
  const child = openProgram({ type: "function", file, name: "translate", cwd: dirname(path) }, { env: process.env });
  try {
    const to = join(folder, "suite.json");
    await child.call({ type: "app", input: { config: path, to }, prompts: {} }, new AbortController().signal);
    const translation: Translation = JSON.parse(await readFile(to, "utf8"));
    if ("mistake" in translation) throw mistakeAt({ path, lineOf }, [translation.section], translation.mistake);
    const { suite, unsupported, files } = translation;
    return {
      path,
      format: "promptfoo",
      value: suite,
      lineOf: ([part = ""]) => lineOf([SECTIONS[part] ?? ""]),
      unsupported,
      files,
    };
  } finally {
    await child.close();
    await rm(folder, { recursive: true });
  }
}
