import type { Command } from "commander";
import { numberFlag, repeated } from "./flags.ts";

export interface TargetFlags {
  target?: string[];
  targetVersion?: string[];
  targetPrompt?: string[];
  targetHeader?: string[];
  targetTimeout?: number;
  targetMaxCost?: number;
}

export const withTargetFlags = (command: Command): Command =>
  command
    .optionsGroup("Your own app, instead of a model or beside one:")
    .option(
      "--target <url|file[:name]>",
      "an HTTP endpoint, or a function in .ts, .js, .mjs or .py; may repeat",
      repeated,
    )
    .option("--target-version <text>", "reuse stored outputs of this version; once, or once for each target", repeated)
    .option("--target-prompt <name=path>", "a named prompt; repeat a name to compare its texts", repeated)
    .option("--target-header <header>", 'a header for an endpoint, as "Name: value"; may repeat', repeated)
    .option(
      "--target-timeout <seconds>",
      "how long a call may take (default: 120)",
      numberFlag({ min: 0.1, max: 86_400 }),
    )
    .option("--target-max-cost <usd>", "the most that a call costs, for --budget", numberFlag({ min: 0, max: 1e6 }));
