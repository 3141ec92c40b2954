import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

/** The path of a program that a suite needs. Without it the suite is skipped on a user's machine, and fails in CI. */
export function findProgram(title: string, names: string[], extraFolders: string[] = []) {
  const folders = [...(process.env.PATH ?? "").split(delimiter), ...extraFolders];
  const found = names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(existsSync);
  if (!found && process.env.CI) throw new Error(`${title} is not installed, and CI must run every suite.`);
  if (!found) process.stderr.write(`Skipped: these tests need ${title}, and none of ${names.join(", ")} was found.\n`);
  return found;
}

/** The path of an optional public data set, or undefined where this machine doesn't have it. In CI that fails. */
export function publicData(name: string) {
  const path = join(resolve(process.env.WHETSTONE_TEST_DATA ?? "../shared/data"), name);
  if (existsSync(path)) return path;
  if (process.env.CI) throw new Error(`${path} is missing, and CI must run every suite. Set WHETSTONE_TEST_DATA.`);
  process.stderr.write(`Skipped: the tests on ${name} need it in the folder that WHETSTONE_TEST_DATA names.\n`);
  return undefined;
}
