// All that may run a config's code. It is built as a file of its own, which only child processes load.
import { writeFile } from "node:fs/promises";
import { translateConfig } from "./translate.ts";

export { createApp } from "./apps.ts";
export { createScorer } from "./scorer.ts";

/** The translation goes to a file, since it has all the rows and an answer's size is limited. */
export async function translate({ config, to }: { config: string; to: string }): Promise<boolean> {
  await writeFile(to, JSON.stringify(await translateConfig(config)));
  return true;
}
