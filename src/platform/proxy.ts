import { invalid } from "../core/errors.ts";
import type { Platform } from "./platform.ts";

const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export interface Proxy {
  address: string;
  /** True for https addresses, except loopback and those in `NO_PROXY`. */
  isUsedFor(url: URL): boolean;
}

/** The proxy that `HTTPS_PROXY` names, if any. */
export function proxyOf(env: Platform["env"]): Proxy | undefined {
  const given = (env.https_proxy ?? env.HTTPS_PROXY)?.trim();
  if (!given) return undefined;
  // As curl reads it.
  const address = given.includes("://") ? given : `http://${given}`;
  if (!/^(https?|socks5?):/i.test(address) || !URL.canParse(address)) {
    throw invalid("HTTPS_PROXY is not a proxy's address, such as http://HOST:PORT. Correct or unset it, and restart.");
  }
  const exempt = [...LOOPBACK, ...((env.no_proxy ?? env.NO_PROXY)?.toLowerCase().match(/[^\s,]+/g) ?? [])];
  return { address, isUsedFor: (url) => url.protocol === "https:" && !exempt.some((entry) => covers(entry, url)) };
}

/** An entry of `NO_PROXY` is `*`, or a host with its subdomains, on any port or on the one that it names. */
function covers(entry: string, { hostname, port }: URL): boolean {
  const suffix = entry.replace(/^(\*?\.)?/, ".");
  return entry === "*" || [`.${hostname}`, `.${hostname}:${port || 443}`].some((host) => host.endsWith(suffix));
}

/** The same settings, for a program that Whetstone starts. */
export const proxyVariables = (env: Platform["env"]): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && /^(https|no)_proxy$/i.test(name) ? [[name, value]] : [])),
  );
