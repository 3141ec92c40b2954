import { z } from "zod";
import { HttpProgram } from "./http.ts";
import { TimeoutSeconds } from "./timeout.ts";

const FUNCTION_FILE = /\.(?:[cm]?[jt]s|[jt]sx|py)$/i;
const ABSOLUTE = /^(?:[\\/]|[a-z]:[\\/])/i;

const Word = z
  .string()
  .max(10_000)
  .regex(/^[^\0]*$/, "Must not hold a NUL character");
/** The server's own folder means nothing to whoever sets a program up. */
const AbsolutePath = Word.regex(ABSOLUTE, "Must be a full path, from the root of the disk");

export const FunctionProgram = z
  .strictObject({
    type: z.literal("function").describe("A function in TypeScript, JavaScript or Python."),
    file: AbsolutePath.regex(FUNCTION_FILE, "Must end in .ts, .js, .mjs or .py").describe("Its file's full path."),
    name: Word.min(1)
      .optional()
      .describe("Its name, or a path such as `bot.answer`. By default the default export, or `main` in Python."),
    cwd: AbsolutePath.optional().describe("The folder that it runs in. By default its file's."),
    python: Word.min(1)
      .optional()
      .describe("The Python that runs it. By default that of the nearest `.venv`, or else `python3`."),
    timeout_seconds: TimeoutSeconds,
  })
  .meta({ id: "FunctionProgram" });
export type FunctionProgram = z.infer<typeof FunctionProgram>;

export const CommandProgram = z
  .strictObject({
    type: z.literal("command").describe("A program that reads calls and writes answers as JSON Lines."),
    command: Word.min(1).describe("The program. It is not run through a shell."),
    args: z.array(Word).max(200).optional().describe("Its arguments."),
    cwd: AbsolutePath.optional().describe("The folder that it runs in. By default the server's."),
    timeout_seconds: TimeoutSeconds,
  })
  .meta({ id: "CommandProgram" });
export type CommandProgram = z.infer<typeof CommandProgram>;

/** Runs as a child of the server. */
export const LocalProgram = z
  .discriminatedUnion("type", [FunctionProgram, CommandProgram])
  .meta({ id: "LocalProgram" });
export type LocalProgram = z.infer<typeof LocalProgram>;

/** The user's own code. */
export const Program = z
  .discriminatedUnion("type", [FunctionProgram, CommandProgram, HttpProgram])
  .meta({ id: "Program" });
export type Program = z.infer<typeof Program>;

export const isPythonFile = (file: string): boolean => /\.py$/i.test(file);

/** Reads `FILE[:NAME]`. Null where it names no file of a language that Whetstone runs. */
export function splitReference(reference: string): { file: string; name?: string } | null {
  const [, file, name] = /^(.+):([^:\\/]+)$/s.exec(reference) ?? [];
  if (file && name && FUNCTION_FILE.test(file)) return { file, name };
  return FUNCTION_FILE.test(reference) ? { file: reference } : null;
}

const baseName = (path: string): string => path.split(/[\\/]/).at(-1) ?? path;

/** A short name for messages, such as `bot.py:answer`. It leaves out arguments and a query, which may hold secrets. */
export function describeProgram(program: Program): string {
  if (program.type === "http") return program.url.replace(/^https?:\/\/|\/?(\?.*)?$/gi, "");
  if (program.type === "command") return baseName(program.command);
  return baseName(program.file) + (program.name ? `:${program.name}` : "");
}
