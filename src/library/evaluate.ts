import type { SuiteResult } from "./results.ts";
import type { Suite } from "./suite.ts";

/** As the flags of `whetstone run`. */
export interface EvaluateOptions {
  /** The folder that a suite object's paths, and these, are relative to. By default the working directory. */
  cwd?: string;
  /** The data folder. By default WHETSTONE_DATA, or your user data folder. */
  data?: string;
  baseline?: string;
  saveBaseline?: string;
  junit?: string;
  summary?: string;
  fresh?: boolean;
  concurrency?: number;
  /** In US dollars. */
  budget?: number;
  budgetTokens?: number;
  budgetCalls?: number;
  /** Pauses the run, and makes the call reject. */
  signal?: AbortSignal;
}

/** The suite could not be run at all. One that ran gives a result, even if it failed. */
export class SuiteError extends Error {
  override readonly name = "SuiteError";
}

const flagsOf = (options: object): string[] =>
  Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return value === undefined || value === false ? [] : value === true ? flag : `${flag}=${value}`;
  });

/** Runs a suite, or a suite's file, as `whetstone run` does. The suite's functions are called in this process. */
export async function evaluate<Input = string>(
  suite: Suite<Input> | string,
  { cwd, signal, ...options }: EvaluateOptions = {},
): Promise<SuiteResult> {
  // Loaded here, for applications that import the library only for their prompts.
  const [{ hostFunctions }, { runCommand }] = await Promise.all([import("./host.ts"), import("./command.ts")]);
  signal?.throwIfAborted();
  const { close, ...request } = await hostFunctions(suite);
  try {
    const args = ["run", "--json", "--from-library", ...flagsOf(options)];
    const { stdout, stderr } = await runCommand(args, `${JSON.stringify(request)}\n`, { cwd, signal });
    signal?.throwIfAborted();
    if (!stdout.startsWith("{")) throw new SuiteError(stderr.trim().replace(/^error: /m, "") || "The run was stopped.");
    return JSON.parse(stdout);
  } finally {
    close();
  }
}
