import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { linesOf } from "../../core/lines.ts";
import { pathOf } from "../../programs/launch.ts";
import { EXIT } from "../exit.ts";
import { loadSuite } from "./load.ts";
import { folderOf } from "./lock.ts";
import { type LoadedSuite, NO_FILE, parseSuite } from "./source.ts";

/** The `command` that a library writes in the place of a function of its own process. Its path is the one argument. */
const HOSTED = "<hosted>";

const Host = z.object({ port: z.number().int(), token: z.string() });
export type Host = z.infer<typeof Host>;

const Request = z.object({ suite: z.unknown(), host: Host.optional() });

/**
 * What `evaluate` sends on one line: a suite or its file, and where its functions can be called. The line's sender keeps
 * the input open, so that the run pauses if that process goes away.
 */
export async function readRequest(): Promise<{ source: LoadedSuite; host: Host | undefined }> {
  const lines = linesOf(process.stdin);
  const request = Request.safeParse(parseJson((await lines.next()).value ?? "")).data;
  if (!request) throw invalid("--from-library is for evaluate(). Name a suite's file instead.");
  void lines.next().then(() => process.emit("SIGTERM") || process.exit(EXIT.incomplete));
  process.stdin.unref();
  const { suite, host } = request;
  if (typeof suite === "string") return { source: await loadSuite(suite), host };
  return { source: parseSuite({ path: resolve(NO_FILE), format: "code", value: suite }), host };
}

/** Runs `use` with a suite whose hosted functions are commands that reach the host. Hold the suite's lock. */
export async function withHost<T>(
  dataDir: string,
  source: LoadedSuite,
  host: Host | undefined,
  use: (source: LoadedSuite) => Promise<T>,
): Promise<T> {
  if (!host) return use(source);
  const file = join(folderOf(dataDir, source), "host.json");
  const relayOf = (program: unknown) => {
    const hosted = z.object({ command: z.literal(HOSTED), args: z.array(z.string()) }).safeParse(program).data;
    return hosted && { command: process.execPath, args: [pathOf("#relay"), file, ...hosted.args] };
  };
  const targets = source.suite.targets.map((target) =>
    "app" in target ? { ...target, app: relayOf(target.app) ?? target.app } : target,
  );
  const judges = source.suite.judges?.map((judge) => {
    const scorer = "scorer" in judge && relayOf(judge.scorer);
    // No file's hash stands for a closure, so its scores are reused only under a version that the user gives.
    return scorer ? { version: randomUUID(), ...judge, scorer } : judge;
  });
  await writeFile(file, JSON.stringify(host), { mode: 0o600 });
  try {
    return await use({ ...source, suite: { ...source.suite, targets, judges } });
  } finally {
    await rm(file, { force: true });
  }
}
