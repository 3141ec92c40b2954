import { createRequire } from "node:module";
import { dirname } from "node:path";
import { isPythonFile, type LocalProgram } from "../core/programs/program.ts";
import type { Platform } from "../platform/platform.ts";
import { findPython } from "./python.ts";

export interface Launch {
  command: string;
  args: string[];
  cwd: string | undefined;
  env: Platform["env"];
  /** Whether it is one of Whetstone's own runners, which say when they have loaded, and answer a `cancel`. */
  isRunner: boolean;
  /** Node can't move its standard output out of the user's reach, so its runner is given a channel of its own. */
  channel: "stdio" | "fd3";
}

/** With these, a program could read the test split or the stored keys. */
const PRIVATE_VARIABLES = ["WHETSTONE_TOKEN", "WHETSTONE_DATABASE_URL"];

/** By the `imports` of package.json, which hold in the source and in the build alike. */
export const pathOf = (runner: string): string => createRequire(import.meta.url).resolve(runner);

/** A program gets the server's environment, since an app reads its own keys from there. It never gets a stored key. */
export function launchOf(program: LocalProgram, serverEnv: Platform["env"], secrets: Record<string, string>): Launch {
  const inherited = Object.entries(serverEnv).filter(([name]) => !PRIVATE_VARIABLES.includes(name));
  const env = { ...Object.fromEntries(inherited), ...secrets };
  if (program.type === "command") {
    const { command, args = [], cwd } = program;
    return { command, args, cwd, env, isRunner: false, channel: "stdio" };
  }
  const { file, name, cwd = dirname(file), python } = program;
  if (isPythonFile(file)) {
    const args = ["-u", pathOf("#python-runner"), file, name ?? "main"];
    return { command: python ?? findPython(file, env), args, cwd, env, isRunner: true, channel: "stdio" };
  }
  const args = [pathOf("#node-runner"), file, name ?? "default"];
  return { command: process.execPath, args, cwd, env, isRunner: true, channel: "fd3" };
}
