import { randomUUID } from "node:crypto";
import { type Client, createClient } from "../core/client.ts";
import { dataDirOf, findServer } from "./data-folder.ts";
import type { DataFlags } from "./flags.ts";

const withToken = (init: RequestInit, token: string): RequestInit => ({
  ...init,
  headers: { ...init.headers, authorization: `Bearer ${token}` },
});

export const clientOf = ({ url, token }: { url: string; token: string }): Client =>
  createClient((path, init) => fetch(url + path, withToken(init, token)));

/**
 * Runs a command against the data folder's server. Where none is running, this process opens the folder for the
 * length of the command, and leaves alone any work that the command didn't start.
 */
export async function withClient<T>(flags: DataFlags, command: (client: Client) => Promise<T>): Promise<T> {
  const dataDir = dataDirOf(flags);
  const server = await findServer(dataDir);
  if (server) return command(clientOf(server));

  const [{ openApp }, { createHttp }] = await Promise.all([import("./workbench.ts"), import("../server/http.ts")]);
  const app = await openApp(dataDir);
  try {
    const token = randomUUID();
    const http = createHttp(app, { token });
    return await command(createClient(async (path, init) => http.request(path, withToken(init, token))));
  } finally {
    await app.platform.close();
  }
}
