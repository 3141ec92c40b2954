import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { ApiError } from "../core/client.ts";

export interface ConnectOptions {
  /** The server's address. By default WHETSTONE_URL, or else that of the data folder's running server. */
  url?: string;
  /** By default WHETSTONE_TOKEN. The data folder's server needs none. */
  token?: string;
  /** The data folder. By default WHETSTONE_DATA, or your user data folder. */
  data?: string;
}

export const userFolders = (): { data: string; cache: string } => envPaths("whetstone", { suffix: "" });

/** An address, or else a data folder. It stands for one workspace, whichever port that is served on today. */
export function workspaceOf({ url, data }: ConnectOptions): { url: string } | { folder: string } {
  const address = url ?? (data === undefined ? process.env.WHETSTONE_URL : undefined);
  return address ? { url: address } : { folder: resolve(data ?? (process.env.WHETSTONE_DATA || userFolders().data)) };
}

export async function findServer(options: ConnectOptions): Promise<{ origin: string; token: string }> {
  const workspace = workspaceOf(options);
  if ("url" in workspace) {
    // The link that `whetstone serve` prints has the token in it.
    const { origin, pathname, searchParams } = new URL(workspace.url);
    const token = options.token ?? searchParams.get("token") ?? process.env.WHETSTONE_TOKEN ?? "";
    return { origin: origin + pathname.replace(/\/+$/, ""), token: token.trim() };
  }
  try {
    const { url, token, pid } = JSON.parse(await readFile(join(workspace.folder, "server.json"), "utf8"));
    // A killed server leaves its file behind, and whatever has its port by now must not be sent the token.
    process.kill(pid, 0);
    return { origin: url, token: options.token ?? token };
  } catch {
    throw new ApiError(
      503,
      "unavailable",
      `No server is running for ${workspace.folder}. Start "whetstone serve", or set WHETSTONE_URL.`,
    );
  }
}
