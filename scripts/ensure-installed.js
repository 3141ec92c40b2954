// Lets "npm start" and "npm test" work in a fresh clone. It runs before any dependency exists, so it is plain JavaScript.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

/** @type {(path: string) => number} */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  // No dependency needs its install script, and this package's own would build twice.
  execSync("npm ci --include=dev --ignore-scripts", { stdio: "inherit" });
}
