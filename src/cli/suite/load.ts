import { resolve } from "node:path";
import { checkFile } from "../upload.ts";
import { type LoadedSuite, parseSuite } from "./source.ts";
import { readYaml } from "./yaml.ts";

/** Reads and checks a suite's file. A mistake in it throws a `UserError` with its file and line. */
export async function loadSuite(file: string): Promise<LoadedSuite> {
  await checkFile(file);
  const path = resolve(file);
  const { value, lineOf } = await readYaml(path);
  return parseSuite({ path, format: "yaml", value, lineOf });
}
