import { fileURLToPath } from "node:url";
import { type App, type AppOptions, createApp } from "../app.ts";
import { openPlatform } from "../platform/open.ts";
import { createHttp } from "../server/http.ts";
import { type Listener, listen } from "../server/listen.ts";
import { announceServer, tokenFor } from "./data-folder.ts";

/** Beside the built command. */
const WEB_DIR = fileURLToPath(new URL(/* @vite-ignore */ "../web", import.meta.url));

export interface Workbench {
  url: string;
  token: string;
  close(): Promise<void>;
}

export async function openApp(dataDir: string, options: AppOptions = {}): Promise<App> {
  const platform = await openPlatform({ dataDir, env: process.env });
  try {
    const app = createApp(platform, options);
    await app.models.checkOptions();
    return app;
  } catch (error) {
    await platform.close();
    throw error;
  }
}

/** Serves the data folder, and carries on the work that is due in it. */
export async function startWorkbench(
  dataDir: string,
  options: AppOptions & { host: string; port: number },
): Promise<Workbench> {
  const app = await openApp(dataDir, options);
  let listener: Listener | undefined;
  let withdraw: (() => void) | undefined;
  async function close(): Promise<void> {
    withdraw?.();
    await listener?.close();
    await app.platform.close();
  }

  try {
    const token = tokenFor(dataDir);
    const allowed = process.env.WHETSTONE_ALLOWED_HOSTS?.match(/[^\s,]+/g) ?? [];
    const http = createHttp(app, { token, hosts: [options.host, ...allowed], webDir: WEB_DIR });
    listener = await listen(http, options.host, options.port);
    withdraw = announceServer(dataDir, { url: listener.url, token });
    await app.platform.queue.recover();
    return { url: listener.url, token, close };
  } catch (error) {
    await close();
    throw error;
  }
}
