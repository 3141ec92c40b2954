// @ts-check
// The runner calls this to read a *.eval.ts, so that its code stays out of the process that may be the server.
import { importFile } from "./import-file.js";
import { replaceFunctions } from "./suite-functions.js";

/**
 * @param {string} file
 * @returns {Promise<{ suite: unknown } | { error: string, stack: string }>}
 */
export default async function readSuite(file) {
  try {
    const exports = await importFile(file);
    if (!("default" in exports || "targets" in exports)) {
      return { error: "It has no default export. End it with: export default defineSuite({ … })", stack: "" };
    }
    return { suite: replaceFunctions(exports.default ?? exports, (_fn, path) => ({ file, name: `default.${path}` })) };
  } catch (thrown) {
    const { message = String(thrown), stack = "" } = Object(thrown);
    return { error: message, stack };
  }
}
