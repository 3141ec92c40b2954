#!/usr/bin/env node
import { version } from "../../package.json";

// Scripts ask for the version often, so answering loads nothing else.
if (process.argv.length === 3 && process.argv[2] === "--version") console.log(version);
else await (await import("./program.ts")).run(process.argv);
