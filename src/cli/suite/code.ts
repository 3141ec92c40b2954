import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { openProgram } from "../../programs/index.ts";
import { pathOf } from "../../programs/launch.ts";
import { readText } from "../text-file.ts";
import { mistakeAt, type SuiteSource } from "./source.ts";
import { parseCode } from "./syntax.ts";

const Reading = z.union([z.object({ error: z.string(), stack: z.string() }), z.object({ suite: z.unknown() })]);

/** Runs a `*.eval.ts` in a process of its own. Each inline function becomes a path into its default export. */
export async function readCode(path: string): Promise<SuiteSource> {
  const { lineOf } = parseCode(path, await readText("suite", path));
  const reader = openProgram(
    { type: "function", file: pathOf("#read-suite"), cwd: dirname(path) },
    { env: process.env },
  );
  try {
    const reading = await reader.call({ type: "app", input: path, prompts: {} }, new AbortController().signal).then(
      (value) => Reading.parse(value),
      (error: unknown) => ({ error: `It could not be loaded. ${messageOf(error)}`, stack: "" }),
    );
    if ("suite" in reading) return { path, format: "code", value: reading.suite, lineOf };
    const [field = ""] = /^[\w.]+(?= is a )/.exec(reading.error) ?? [];
    const line = lineIn(reading.stack, path) ?? (field ? lineOf(field.split(".")) : undefined);
    throw mistakeAt({ path, lineOf: () => line }, [], reading.error);
  } finally {
    await reader.close();
  }
}

/** The line of the first frame that is in this file. */
function lineIn(stack: string, path: string): number | undefined {
  const [, after = ""] = stack.replaceAll(pathToFileURL(path).href, path).split(`${path}:`);
  return Number.parseInt(after, 10) || undefined;
}
