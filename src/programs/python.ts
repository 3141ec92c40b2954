import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Platform } from "../platform/platform.ts";

const IS_WINDOWS = process.platform === "win32";
const IN_ENVIRONMENT = IS_WINDOWS ? "Scripts/python.exe" : "bin/python";

/** The Python of the nearest `.venv` or `venv`, in this folder or above it. */
export function projectPython(folder: string): string | undefined {
  const found = [".venv", "venv"].map((name) => join(folder, name, IN_ENVIRONMENT)).find(existsSync);
  return found ?? (dirname(folder) === folder ? undefined : projectPython(dirname(folder)));
}

/** The Python of the virtual environment or conda environment that is active in a shell. */
export const activePython = (env: Platform["env"]): string | undefined =>
  [
    env.VIRTUAL_ENV && join(env.VIRTUAL_ENV, IN_ENVIRONMENT),
    env.CONDA_PREFIX && join(env.CONDA_PREFIX, IS_WINDOWS ? "python.exe" : "bin/python"),
  ].find((path) => path && existsSync(path));

export const findPython = (file: string, env: Platform["env"]): string =>
  projectPython(dirname(file)) ?? activePython(env) ?? (IS_WINDOWS ? "python" : "python3");
