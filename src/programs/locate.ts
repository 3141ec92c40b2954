import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { invalid } from "../core/errors.ts";
import { type FunctionProgram, isPythonFile, splitReference } from "../core/programs/program.ts";
import type { Platform } from "../platform/platform.ts";
import { activePython, projectPython } from "./python.ts";

/**
 * Turns `FILE[:NAME]`, as a user wrote it in `folder`, into a program that means the same to a server which was started
 * in another folder and another shell.
 */
export function locateFunction(reference: string, folder: string, env: Platform["env"]): FunctionProgram {
  const parts = splitReference(reference);
  if (!parts) {
    throw invalid(`${reference} is not a function. Give FILE or FILE:NAME, with a .ts, .js, .mjs or .py file.`);
  }
  const file = resolve(folder, parts.file);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw invalid(`There is no file ${file}. Check the path.`);
  const python = isPythonFile(file) && !projectPython(dirname(file)) ? activePython(env) : undefined;
  return { type: "function", ...parts, file, cwd: resolve(folder), ...(python && { python }) };
}
