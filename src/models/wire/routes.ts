import { once, setMaxListeners } from "node:events";
import { Agent } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import { TLSSocket } from "node:tls";
import type { Platform } from "../../platform/platform.ts";
import { proxyOf } from "../../platform/proxy.ts";

/** An idle connection is closed before most servers close it, so that no request is sent on one that is going. */
const IDLE_TIMEOUT_MS = 4000;
const TUNNEL_TIMEOUT_MS = 30_000;
/** TCP probes keep routers from dropping the connection of a model that thinks for minutes. */
export const KEEP_ALIVE = { keepAlive: true, keepAliveMsecs: 60_000 };

export interface Route {
  /** The pool of connections. */
  agent: Agent;
  /** If so, the agent hands over a socket only once it is connected. */
  isProxied: boolean;
}

/** Returns the function that picks the route to an address. The pools close with the platform. */
export async function createRoutes({ env, onClose }: Platform): Promise<(url: URL) => Route> {
  const proxy = proxyOf(env);
  const closed = new AbortController();
  const pool = { ...KEEP_ALIVE, timeout: IDLE_TIMEOUT_MS };
  const [plain, secure] = [new Agent(pool), new HttpsAgent(pool)];
  const proxied = proxy && (await createProxyAgent(new URL(proxy.address), closed.signal));
  onClose(() => {
    closed.abort();
    for (const agent of [plain, secure, proxied]) agent?.destroy();
  });

  return (url) => {
    closed.signal.throwIfAborted();
    if (proxied && proxy.isUsedFor(url)) return { agent: proxied, isProxied: true };
    return { agent: url.protocol === "https:" ? secure : plain, isProxied: false };
  };
}

async function createProxyAgent(address: URL, closed: AbortSignal): Promise<Agent> {
  setMaxListeners(0, closed);
  const agent = await (address.protocol.startsWith("socks") ? socksAgent(address) : tunnelAgent(address, closed));
  // Given to their constructors, it would also limit how long a proxy may take.
  agent.options.timeout = IDLE_TIMEOUT_MS;
  // From version 22 on, Node takes a socket for dead if the server's handshake arrives as it is being handed over.
  const connect = agent.connect.bind(agent);
  agent.connect = async (request, options) => {
    const socket = await connect(request, options);
    if (socket instanceof TLSSocket) await finishHandshake(socket, closed);
    return socket;
  };
  return agent;
}

async function finishHandshake(socket: TLSSocket, closed: AbortSignal): Promise<void> {
  const timer = setTimeout(() => socket.destroy(new Error("The handshake timed out")), TUNNEL_TIMEOUT_MS);
  try {
    await once(socket, "secureConnect", { signal: closed });
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

async function socksAgent({ href }: URL) {
  const { SocksProxyAgent } = await import("socks-proxy-agent");
  // With socks5h the proxy looks the host up.
  return new SocksProxyAgent(href.replace(/^\w+/, "socks5h"), KEEP_ALIVE);
}

async function tunnelAgent(address: URL, closed: AbortSignal) {
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  // No pool holds a tunnel that is still being made, so only these two can end one.
  return new HttpsProxyAgent(address, { ...KEEP_ALIVE, timeout: TUNNEL_TIMEOUT_MS, signal: closed });
}
