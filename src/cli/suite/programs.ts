import { dirname } from "node:path";
import type { LocalProgram, Program } from "../../core/programs/program.ts";
import type { SuiteApp, SuiteScorer } from "../../core/suites/programs.ts";
import { locateFunction } from "../../programs/locate.ts";
import { programOf } from "../eval/targets.ts";
import { type LoadedSuite, pathIn } from "./source.ts";

export function localProgramIn(source: LoadedSuite, given: SuiteScorer): LocalProgram {
  const folder = dirname(source.path);
  if (typeof given === "string") return localProgramIn(source, { file: given });
  const cwd = pathIn(source, given.cwd ?? ".");
  if ("command" in given) return { type: "command", ...given, cwd };
  const { file, python, ...rest } = given;
  const program = { ...locateFunction(file, folder, process.env), ...rest, cwd };
  source.files.push(program.file);
  // A bare name is looked up on the PATH.
  return python ? { ...program, python: /[\\/]/.test(python) ? pathIn(source, python) : python } : program;
}

export function programIn(source: LoadedSuite, given: SuiteApp): Program {
  if (typeof given !== "string") return "url" in given ? { type: "http", ...given } : localProgramIn(source, given);
  const program = programOf(given, dirname(source.path));
  return program.type === "http" ? program : localProgramIn(source, given);
}
