import { once } from "node:events";
import { createServer } from "node:http";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { codeOf, conflict, invalid, messageOf } from "../core/errors.ts";

export interface Listener {
  url: string;
  close(): Promise<void>;
}

export async function listen(http: Hono, host: string, port: number): Promise<Listener> {
  // A large upload may take longer than Node's default limit for a request.
  const server = createServer(
    { requestTimeout: 0, keepAliveTimeout: 65_000 },
    getRequestListener(http.fetch, { overrideGlobalObjects: false }),
  );
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    if (codeOf(error) === "EADDRINUSE")
      throw conflict(`Port ${port} is in use. Pass another with --port, or --port 0 for any free one.`);
    throw invalid(`Could not listen on ${host}, port ${port}: ${messageOf(error)}. Check --host and --port.`);
  }
  const address = server.address();
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return {
    url: `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${typeof address === "object" ? address?.port : port}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}
