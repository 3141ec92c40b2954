import { randomUUID } from "node:crypto";
import { ApiError, type Client, createClient } from "../core/client.ts";
import { codeOf, conflict } from "../core/errors.ts";
import { dataDirOf, existingDatabase, findServer } from "./data-folder.ts";
import type { DataFlags, ModelFlags } from "./flags.ts";
import { pauseFor } from "./waiting.ts";

const withToken = (init: RequestInit, token: string): RequestInit => ({
  ...init,
  headers: { ...init.headers, authorization: `Bearer ${token}` },
});

export const clientOf = ({ url, token }: { url: string; token: string }): Client =>
  createClient((path, init) =>
    fetch(url + path, withToken(init, token)).catch(() => {
      init.signal?.throwIfAborted();
      throw new ApiError(
        503,
        "unavailable",
        `The server at ${url} has gone away. Its work goes on when it is started again.`,
      );
    }),
  );

export interface ConnectOptions extends ModelFlags {
  /** Where this process opens the folder, also carry on the work that an earlier one left. */
  recover?: boolean;
  /** For a command that only reads, to which a new workspace would be of no use. */
  mustExist?: boolean;
  /** Where another command has the folder, wait for it to end. */
  wait?: boolean;
}

/**
 * Runs a command against the data folder's server. Where none is running, this process opens the folder for the
 * length of the command, and leaves alone any work that the command didn't start.
 */
export async function withClient<T>(
  flags: DataFlags,
  command: (client: Client) => Promise<T>,
  options: ConnectOptions = {},
): Promise<T> {
  const dataDir = dataDirOf(flags);
  const server = await findServer(dataDir);
  if (server && options.baseUrl) {
    throw conflict("--base-url can't change the server that is running. Set the address in its Settings, or stop it.");
  }
  if (server) return command(clientOf(server));
  if (options.mustExist && !process.env.WHETSTONE_DATABASE_URL) await existingDatabase(dataDir);

  const [{ openApp }, { createHttp }] = await Promise.all([import("./workbench.ts"), import("../server/http.ts")]);
  const app = await openApp(dataDir, options).catch((error: unknown) => {
    if (!options.wait || codeOf(error) !== "conflict") throw error;
  });
  if (!app) {
    await pauseFor(`another Whetstone command, which is using ${dataDir}`);
    return withClient(flags, command, options);
  }
  try {
    if (options.recover) await app.platform.queue.recover();
    const token = randomUUID();
    const http = createHttp(app, { token });
    return await command(createClient(async (path, init) => http.request(path, withToken(init, token))));
  } finally {
    await app.platform.close();
  }
}
