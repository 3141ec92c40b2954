import { ApiError, type Client, createClient } from "../core/client.ts";
import { type ConnectOptions, findServer } from "./server.ts";

export type { ConnectOptions };

/** A typed client of every operation of the HTTP API. The server is looked up at each call, so it may restart. */
export function connect(options: ConnectOptions = {}): Client {
  return createClient(async (path, init) => {
    const { origin, token } = await findServer(options);
    const headers = { ...init.headers, authorization: `Bearer ${token}` };
    return fetch(origin + path, { ...init, headers, redirect: "manual" }).catch(() => {
      init.signal?.throwIfAborted();
      throw new ApiError(503, "unavailable", `The server at ${origin} can't be reached. Check that it is running.`);
    });
  });
}
