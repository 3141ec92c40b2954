import { hash } from "node:crypto";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { codeOf } from "../../core/errors.ts";
import { lockFolder } from "../../storage/folder-lock.ts";
import { pauseFor } from "../waiting.ts";
import { type LoadedSuite, suiteName } from "./source.ts";

/** A folder of the suite's own, inside the data folder. */
export const folderOf = (dataDir: string, source: LoadedSuite): string =>
  join(dataDir, "suites", hash("sha256", JSON.stringify([source.path, suiteName(source)])).slice(0, 16));

/** A second run of a suite would change its task's items under the first, so it waits. Returns the unlocking. */
export async function lockSuite(dataDir: string, source: LoadedSuite, stop: AbortSignal): Promise<(() => void) | null> {
  const folder = folderOf(dataDir, source);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  while (!stop.aborted) {
    try {
      return lockFolder(folder);
    } catch (error) {
      if (codeOf(error) !== "conflict") throw error;
      await pauseFor(`another run of the suite "${suiteName(source)}"`);
    }
  }
  return null;
}
