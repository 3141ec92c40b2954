import { createHash, randomBytes } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { z } from "zod";
import { codeOf, invalid, messageOf } from "../core/errors.ts";
import type { DataFlags } from "./flags.ts";

const SERVER_FILE = "server.json";

const RunningServer = z.object({ url: z.string(), token: z.string() });
export type RunningServer = z.infer<typeof RunningServer>;

const Announcement = RunningServer.extend({ pid: z.number(), folder: z.string(), database: z.string().nullable() });
type Announcement = z.infer<typeof Announcement>;

export const dataDirOf = ({ data }: DataFlags): string =>
  resolve(data ?? (process.env.WHETSTONE_DATA || envPaths("whetstone", { suffix: "" }).data));

function using<T>(path: string, use: () => T): T {
  try {
    return use();
  } catch (error) {
    if (codeOf(error) === "ENOSPC") throw error;
    throw invalid(`Could not use ${path}: ${messageOf(error)}. Check its permissions, or pass another --data folder.`);
  }
}

/** The database of a workspace that must be there already. Opening a mistyped folder would make an empty one. */
export async function existingDatabase(dataDir: string): Promise<string> {
  const { DATABASE_FILE } = await import("../platform/open.ts");
  const path = join(dataDir, DATABASE_FILE);
  if (using(path, () => statSync(path, { throwIfNoEntry: false }))) return path;
  throw invalid(`${dataDir} holds no workspace. Name its folder with --data.`);
}

export const linkTo = ({ url, token }: RunningServer): string => `${url}/?token=${encodeURIComponent(token)}`;

function writePrivately(path: string, text: string): void {
  // On Postgres, several servers may start in one folder together.
  const draft = `${path}.${process.pid}.new`;
  using(path, () => {
    try {
      writeFileSync(draft, text, { mode: 0o600 });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  });
}

/** A header can't carry any other token, so the server would start and then refuse every command and script. */
function sendable(token: string, source: string, wayOut: string): string {
  if (/^[\x20-\x7e]+$/.test(token)) return token;
  throw invalid(`${source} must hold one line of ASCII letters, digits and punctuation. ${wayOut}`);
}

export function tokenFor(dataDir: string): string {
  const given = process.env.WHETSTONE_TOKEN?.trim();
  if (given) return sendable(given, "WHETSTONE_TOKEN", "Change it, or unset it to have a token made.");
  const path = join(dataDir, "token");
  // An emptied file must not make the empty text a valid token.
  const kept = existsSync(path) && using(path, () => readFileSync(path, "utf8").trim());
  if (kept) return sendable(kept, path, "Delete it to have a new token made.");
  const token = randomBytes(24).toString("base64url");
  writePrivately(path, token);
  return token;
}

/** The same under every path to a folder, and another for a copy of it. */
function identityOf(folder: string): string {
  const { dev, ino } = statSync(folder, { bigint: true });
  return `${dev}:${ino}`;
}

/** Hashed, since the URL holds a password. */
function namedDatabase(): string | null {
  const url = process.env.WHETSTONE_DATABASE_URL;
  return url ? createHash("sha256").update(url).digest("hex") : null;
}

function readAnnouncement(dataDir: string): Announcement | undefined {
  try {
    return Announcement.parse(JSON.parse(readFileSync(join(dataDir, SERVER_FILE), "utf8")));
  } catch {
    return undefined;
  }
}

/** Tells other commands where this folder's server is, until the returned function is called. */
export function announceServer(dataDir: string, server: RunningServer): () => void {
  const path = join(dataDir, SERVER_FILE);
  const { pid } = process;
  const announcement: Announcement = { ...server, pid, folder: identityOf(dataDir), database: namedDatabase() };
  writePrivately(path, JSON.stringify(announcement));
  return () => {
    if (readAnnouncement(dataDir)?.pid === pid) rmSync(path, { force: true });
  };
}

/** The folder's server, unless it serves another database than the one that the environment names. */
export async function findServer(dataDir: string): Promise<RunningServer | undefined> {
  const server = readAnnouncement(dataDir);
  // A copy of a folder has the original's file.
  if (!server || server.folder !== identityOf(dataDir)) return undefined;
  const database = namedDatabase();
  if (database !== null && database !== server.database) return undefined;
  try {
    // A killed server leaves its file behind, and something else may have its port by now.
    process.kill(server.pid, 0);
    const health = await fetch(`${server.url}/api/health`, { signal: AbortSignal.timeout(10_000) });
    return health.ok ? server : undefined;
  } catch {
    return undefined;
  }
}
