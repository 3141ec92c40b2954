import type { Agent, Dispatcher } from "undici";
import { invalid } from "../core/errors.ts";
import type { Platform } from "./platform.ts";

/** An HTTP agent that reaches https addresses through `HTTPS_PROXY`, except loopback and those in `NO_PROXY`. */
export async function createHttpAgent(env: Platform["env"], options: Agent.Options = {}): Promise<Dispatcher> {
  const httpsProxy = proxyOf(env);
  const { Agent, EnvHttpProxyAgent } = await import("undici");
  const noProxy = `localhost,127.0.0.1,[::1],${env.no_proxy ?? env.NO_PROXY ?? ""}`;
  return httpsProxy ? new EnvHttpProxyAgent({ ...options, httpsProxy, httpProxy: "", noProxy }) : new Agent(options);
}

/** The same settings, for a program that Whetstone starts. */
export const proxyVariables = (env: Platform["env"]): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && /^(https|no)_proxy$/i.test(name) ? [[name, value]] : [])),
  );

function proxyOf(env: Platform["env"]): string | undefined {
  const given = (env.https_proxy ?? env.HTTPS_PROXY)?.trim();
  if (!given) return undefined;
  // As curl reads it.
  const url = given.includes("://") ? given : `http://${given}`;
  if (/^(https?|socks5?):/i.test(url) && URL.canParse(url)) return url;
  throw invalid("HTTPS_PROXY is not a proxy's address, such as http://HOST:PORT. Correct or unset it, and restart.");
}
