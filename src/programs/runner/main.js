// @ts-check
// Runs one TypeScript or JavaScript function for Whetstone: node main.js FILE NAME. The protocol is on descriptor 3.
// This folder is JavaScript because it ships as it is, and runs before anything that could load TypeScript.
import { existsSync } from "node:fs";
import { Socket } from "node:net";
import { importFile } from "./import-file.js";
import { describeError, serve } from "./serve.js";

/**
 * @param {string} file
 * @param {string} name An export, or a path into one.
 * @returns {Promise<Function | string>} The function, or what is wrong.
 */
async function load(file, name) {
  if (!existsSync(file)) return `There is no file ${file}.`;
  const exports = await importFile(file);
  const [first = "", ...rest] = name.split(".");
  // A CommonJS file is its own default export.
  const top = exports[first] ?? (first === "default" ? exports : exports.default?.[first]);
  let [owner, value] = [undefined, top];
  for (const key of rest) [owner, value] = [value, value?.[key]];
  if (typeof value === "function") return value.bind(owner);

  const wanted = name === "default" ? "has no default export that is a function" : `exports no function "${name}"`;
  const names = Object.keys(exports).filter((key) => typeof exports[key] === "function");
  return `${file} ${wanted}. ${names.length > 0 ? `Its functions are: ${names.join(", ")}.` : "Export one."}`;
}

// The user's code sees no arguments, and a test for "was I run directly?" is false.
const [file = "", name = "default"] = process.argv.splice(2);
const channel = new Socket({ fd: 3 });
// Timers and connections that the user's code left open would otherwise keep this process alive.
channel.on("close", () => process.exit()).on("error", () => {});

const loaded = await load(file, name).catch((thrown) => describeError(thrown).message);
if (typeof loaded === "string") channel.end(`${JSON.stringify({ id: "loaded", error: loaded })}\n`).resume();
else {
  channel.write(`${JSON.stringify({ id: "loaded", result: true })}\n`);
  serve(channel, loaded);
}
