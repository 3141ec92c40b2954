import type { Platform } from "./platform.ts";
import { proxyOf } from "./proxy.ts";

export interface Fetcher {
  fetch(url: string | URL, init: RequestInit): Promise<Response>;
  close(): Promise<void>;
}

/** A `fetch` that follows `HTTPS_PROXY`, which Node's own doesn't. */
export async function createFetcher(env: Platform["env"]): Promise<Fetcher> {
  const proxy = proxyOf(env);
  const { Agent, ProxyAgent, fetch } = await import("undici");
  const direct = new Agent();
  const proxied = proxy && new ProxyAgent(proxy.address);
  // Node's own fetch may be of another version than these agents. Their types differ only in name.
  const send = fetch as unknown as (url: string | URL, init: object) => Promise<Response>;
  return {
    fetch: (url, init) => send(url, { ...init, dispatcher: proxy?.isUsedFor(new URL(url)) ? proxied : direct }),
    async close() {
      await Promise.all([direct.destroy(), proxied?.destroy()]);
    },
  };
}
