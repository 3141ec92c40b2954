import { setTimeout as delay } from "node:timers/promises";
import type { Client } from "../core/client.ts";
import { codeOf } from "../core/errors.ts";
import { clientOf } from "./connect.ts";
import { findServer } from "./data-folder.ts";
import type { Workbench } from "./workbench.ts";

const RETRY_MS = 250;
const MOST_TRIES = 40;

/**
 * For a command that may outlive any server. It uses the folder's server while there is one, and otherwise becomes it,
 * on a free port, so that other commands and the browser are not locked out for as long as it runs.
 */
export function shareWorkbench(dataDir: string): { connect(): Promise<Client>; close(): Promise<void> } {
  let own: Workbench | undefined;
  let connecting: Promise<Client> | undefined;

  async function find(triesLeft: number): Promise<Client> {
    const server = own ?? (await findServer(dataDir));
    if (server) return clientOf(server);
    try {
      own = await (await import("./workbench.ts")).startWorkbench(dataDir, { host: "127.0.0.1", port: 0 });
      return clientOf(own);
    } catch (error) {
      // Another process has the folder, and may be about to serve it or let it go.
      if (codeOf(error) !== "conflict" || triesLeft === 0) throw error;
      await delay(RETRY_MS);
      return find(triesLeft - 1);
    }
  }

  return {
    connect() {
      connecting ??= find(MOST_TRIES).finally(() => {
        connecting = undefined;
      });
      return connecting;
    },
    async close() {
      await connecting?.catch(() => {});
      await own?.close();
    },
  };
}
