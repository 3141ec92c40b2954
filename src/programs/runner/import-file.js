// @ts-check
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";

const LIBRARY = fileURLToPath(new URL("../../../dist/node/index.js", import.meta.url));

/**
 * A file's exports. It can import "whetstone" even where that is installed only globally.
 * @param {string} file
 */
export async function importFile(file) {
  const alias = existsSync(LIBRARY) ? { whetstone: LIBRARY } : undefined;
  const jiti = createJiti(file, { tsconfigPaths: dirname(file), jsx: true, interopDefault: true, alias });
  return Object(await jiti.import(file));
}
