import { z } from "zod";
import { HttpProgram } from "../programs/http.ts";
import { CommandProgram, FunctionProgram } from "../programs/program.ts";

export const Path = z.string().min(1).max(4096);

const cwd = Path.optional().describe("The folder that it runs in. By default the suite's.");

const LOCAL = [
  FunctionProgram.omit({ type: true }).extend({ file: Path.describe("A .ts, .js, .mjs or .py file."), cwd }),
  CommandProgram.omit({ type: true }).extend({ cwd }),
] as const;

/** A program as a suite writes it: with relative paths, and known by its fields. */
export const SuiteScorer = z.union([Path.describe("A function, as FILE or FILE:NAME."), ...LOCAL]);
export type SuiteScorer = z.infer<typeof SuiteScorer>;

export const SuiteApp = z.union([
  Path.describe("A function, as FILE or FILE:NAME, or an address."),
  ...LOCAL,
  HttpProgram.omit({ type: true }),
]);
export type SuiteApp = z.infer<typeof SuiteApp>;
