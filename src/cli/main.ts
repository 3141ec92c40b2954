#!/usr/bin/env node
import module from "node:module";
import { version } from "../../package.json";

// Scripts ask for the version often, so answering loads nothing else.
if (process.argv.length === 3 && process.argv[2] === "--version") console.log(version);
else {
  // Node has it from version 22 on.
  if ("enableCompileCache" in module && typeof module.enableCompileCache === "function") module.enableCompileCache();
  await (await import("./program.ts")).run(process.argv);
}
