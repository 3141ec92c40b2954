import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { invalid } from "../core/errors.ts";
import type { DataFlags } from "./flags.ts";

const RunningServer = z.object({ pid: z.number(), url: z.string(), token: z.string() });
export type RunningServer = z.infer<typeof RunningServer>;

export const dataDirOf = ({ data }: DataFlags): string =>
  resolve(data ?? (process.env.WHETSTONE_DATA || envPaths("whetstone", { suffix: "" }).data));

/** The database of a workspace that must be there already. Opening a mistyped folder would make an empty one. */
export async function existingDatabase(dataDir: string): Promise<string> {
  const { DATABASE_FILE } = await import("../platform/open.ts");
  const path = join(dataDir, DATABASE_FILE);
  if (!existsSync(path)) throw invalid(`${dataDir} holds no workspace. Name its folder with --data.`);
  return path;
}

export const linkTo = ({ url, token }: Pick<RunningServer, "url" | "token">): string =>
  `${url}/?token=${encodeURIComponent(token)}`;

function writePrivately(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

export function tokenFor(dataDir: string): string {
  if (process.env.WHETSTONE_TOKEN) return process.env.WHETSTONE_TOKEN;
  const path = join(dataDir, "token");
  // An emptied file must not make the empty text a valid token.
  const kept = existsSync(path) && readFileSync(path, "utf8").trim();
  if (kept) return kept;
  const token = randomBytes(24).toString("base64url");
  writePrivately(path, token);
  return token;
}

/** Tells other commands where this folder's server is, until the returned function is called. */
export function announceServer(dataDir: string, server: Omit<RunningServer, "pid">): () => void {
  const path = join(dataDir, "server.json");
  writePrivately(path, JSON.stringify({ ...server, pid: process.pid }));
  return () => rmSync(path, { force: true });
}

export async function findServer(dataDir: string): Promise<RunningServer | undefined> {
  try {
    const server = RunningServer.parse(JSON.parse(readFileSync(join(dataDir, "server.json"), "utf8")));
    // A killed server leaves its file behind, and something else may have its port by now.
    process.kill(server.pid, 0);
    const health = await fetch(`${server.url}/api/health`, { signal: AbortSignal.timeout(10_000) });
    return health.ok ? server : undefined;
  } catch {
    return undefined;
  }
}
