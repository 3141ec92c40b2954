#!/usr/bin/env node
import module from "node:module";
import { version } from "../../package.json";
import { EXIT } from "./exit.ts";

// Unheard, these would end the process: a server, say, whose log's reader has left or whose log's disk is full.
process.stderr.on("error", () => {});
process.stdout.on("error", () => {});
process.stdout.once("error", ({ code, message }: NodeJS.ErrnoException) => {
  // A reader such as `head` has had enough.
  if (code === "EPIPE") return;
  console.error(`error: Standard output could not be written: ${message}. Send it somewhere else.`);
  process.once("exit", () => {
    process.exitCode = EXIT.incomplete;
  });
});

// Scripts ask for the version often, so answering loads nothing else.
if (process.argv.length === 3 && process.argv[2] === "--version") console.log(version);
else {
  // Node has it from version 22 on.
  if ("enableCompileCache" in module && typeof module.enableCompileCache === "function") module.enableCompileCache();
  await (await import("./program.ts")).run(process.argv);
}
