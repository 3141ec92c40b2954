import type { SuiteResult } from "./results.ts";
import type { Suite } from "./suite.ts";

export interface RunOptions {
  /** The folder that a suite object's paths, and these, are relative to. By default the working directory. */
  cwd?: string;
  /** The data folder. By default WHETSTONE_DATA, or your user data folder. */
  data?: string;
  fresh?: boolean;
  concurrency?: number;
  /** In US dollars. */
  budget?: number;
  budgetTokens?: number;
  budgetCalls?: number;
  /** Pauses the run, and makes the call reject. */
  signal?: AbortSignal;
}

/** As the flags of `whetstone run`. */
export interface EvaluateOptions extends RunOptions {
  baseline?: string;
  saveBaseline?: string;
  junit?: string;
  summary?: string;
}

/** The suite could not be run at all. One that ran gives a result, even if it failed. */
export class SuiteError extends Error {
  override readonly name = "SuiteError";
}

const flagsOf = (options: object): string[] =>
  Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    if (value === undefined || value === false) return [];
    return value === true ? flag : [value].flat().map((each) => `${flag}=${each}`);
  });

/** Runs a suite, or a suite's file, as `whetstone run` does. The suite's functions are called in this process. */
export const evaluate = <Input = string>(
  suite: Suite<Input> | string,
  options: EvaluateOptions = {},
): Promise<SuiteResult> => runOnSuite("run", suite, options);

/** Returns what the command prints with `--json`. Any further options become its flags. */
export async function runOnSuite<Result>(
  command: string,
  suite: unknown,
  { cwd, signal, ...options }: RunOptions,
): Promise<Result> {
  // Loaded here, for applications that import the library only for their prompts.
  const [{ hostFunctions }, { runCommand }] = await Promise.all([import("./host.ts"), import("./command.ts")]);
  signal?.throwIfAborted();
  const { close, ...request } = await hostFunctions(suite);
  try {
    const args = [command, "--json", "--from-library", ...flagsOf(options)];
    const { stdout, stderr } = await runCommand(args, `${JSON.stringify(request)}\n`, { cwd, signal });
    signal?.throwIfAborted();
    if (!stdout.startsWith("{")) throw new SuiteError(stderr.trim().replace(/^error: /m, "") || "The run was stopped.");
    return JSON.parse(stdout);
  } finally {
    close();
  }
}
