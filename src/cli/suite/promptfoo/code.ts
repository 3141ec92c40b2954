import { dirname, join } from "node:path";
import { createJiti } from "jiti";
import { z } from "zod";
import type { JsonObject } from "../../../core/json.ts";
import { isPythonFile, splitReference } from "../../../core/programs/program.ts";
import { openProgram } from "../../../programs/index.ts";
import { pathOf } from "../../../programs/launch.ts";
import { findPython } from "../../../programs/python.ts";
import { FILE_URL, filesAt, type Project } from "./project.ts";

export type Language = "javascript" | "python";

/** A config's own code: a function in a file, or an expression or a function's body in the config itself. */
export type Code = { language: Language } & ({ file: string; name?: string } | { source: string });

/** The code in the file that a reference names; undefined if it names no code. */
export function codeFile(project: Project, reference: string): Code | undefined {
  const named = splitReference(reference.replace(FILE_URL, ""));
  const [file] = named ? filesAt(project, named.file) : [];
  return file ? { language: isPythonFile(file) ? "python" : "javascript", file, name: named?.name } : undefined;
}

export const codeIn = (project: Project, text: string, language: Language = "javascript"): Code =>
  (text.startsWith(FILE_URL) && codeFile(project, text)) || { language, source: text };

/** The code ran and threw. Any other error means that it could not be loaded, or names something that isn't there. */
export class CodeThrew extends Error {}

type AnyFunction = (...args: unknown[]) => unknown;
const AsyncFunction: new (...parts: string[]) => AnyFunction = Object.getPrototypeOf(async () => {}).constructor;

/** Like promptfoo, it takes an expression, a body with a `return`, or statements on one line that end in a value. */
function compile(source: string, names: string[]): AnyFunction {
  const text = source.trim().replace(/;+$/, "");
  const endsInValue = /\n|\breturn\b/.test(text) ? text : text.replace(/;([^;]*)$/, "; return $1");
  try {
    return new AsyncFunction(...names, `return (${text}\n)`);
  } catch {
    return new AsyncFunction(...names, endsInValue);
  }
}

export async function exportOf({ file, name = "default" }: { file: string; name?: string }): Promise<AnyFunction> {
  const exports = Object(await createJiti(file, { interopDefault: true }).import(file));
  const found = exports[name] ?? (name === "default" ? exports : exports.default?.[name]);
  if (typeof found !== "function") throw new Error(`${file} exports no function "${name}".`);
  return found;
}

const PythonAnswer = z.object({ value: z.unknown().optional(), threw: z.string().optional() });
const NEVER = new AbortController().signal;
let python: ReturnType<typeof openProgram> | undefined;

async function runPython(input: JsonObject): Promise<unknown> {
  const file = join(dirname(pathOf("#python-runner")), "_promptfoo.py");
  const [cwd, { env }] = [process.cwd(), process];
  python ??= openProgram(
    { type: "function", file, cwd, python: env.PROMPTFOO_PYTHON || findPython(join(cwd, "config"), env) },
    { env },
  );
  const { value, threw } = PythonAnswer.parse(await python.call({ type: "app", input, prompts: {} }, NEVER));
  if (threw !== undefined) throw new CodeThrew(threw);
  return value;
}

/** `args` are passed in their order, and go by their names in inline code. `usualName` is a Python file's function. */
export async function runCode(code: Code, args: JsonObject, usualName: string): Promise<unknown> {
  if (code.language === "python") return runPython({ ...code, name: ("file" in code && code.name) || usualName, args });
  const values = Object.values(args);
  const run = "file" in code ? await exportOf(code) : compile(code.source, Object.keys(args));
  try {
    const result = await run(...values);
    return typeof result === "function" ? await result(...values) : result;
  } catch (error) {
    throw error instanceof ReferenceError ? error : new CodeThrew(String(error), { cause: error });
  }
}
