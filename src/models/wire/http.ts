import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { Dispatcher } from "undici";
import { z } from "zod";
import { parseJson } from "../../core/json.ts";
import type { Platform } from "../../platform/platform.ts";
import { ModelFailure } from "../failure.ts";
import { joinTextEvents } from "./backlog.ts";
import { failureFrom, transportFailure } from "./classify.ts";

/** A reasoning model may think for many minutes before its first byte. */
const SILENCE_MS = 15 * 60_000;
const LISTING_TIMEOUT_MS = 8000;
const MOST_RESPONSE_BYTES = 64 * 1024 * 1024;

export interface JsonRequest {
  headers?: Record<string, string>;
  /** With a body it is a POST. */
  body?: object;
  timeoutMs?: number;
}

/** All traffic to providers. It follows no redirect, and turns every failure into a `ModelFailure`. */
export interface Http {
  /** For the adapters. */
  fetch: typeof fetch;
  json(url: string, request?: JsonRequest): Promise<unknown>;
}

interface Outgoing {
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal | null;
}

export function createHttp(platform: Platform): Http {
  let agent: Promise<Dispatcher> | undefined;

  async function send(url: string, { headers, body, signal }: Outgoing) {
    agent ??= createAgent(platform);
    const dispatcher = await agent;
    const { origin, pathname, search } = new URL(url);
    const method = body === undefined ? "GET" : "POST";
    try {
      const response = await dispatcher.request({ origin, path: pathname + search, method, headers, body, signal });
      const status = response.statusCode;
      const streams = status === 200 && String(response.headers["content-type"]).startsWith("text/event-stream");
      const content = streams ? response.body : Buffer.from(await response.body.arrayBuffer());
      return { status, headers: new Map(Object.entries(response.headers).map(([k, v]) => [k, String(v)])), content };
    } catch (error) {
      throw transportFailure(error, url);
    }
  }

  async function accepted(url: string, outgoing: Outgoing): Promise<Readable | Buffer> {
    const { status, headers, content } = await send(url, outgoing);
    if (status >= 300 && status < 400) {
      const message = `${url} redirects to ${headers.get("location")}. Redirects are not followed: use that address if you trust it.`;
      throw new ModelFailure("unavailable", message, { status });
    }
    if (content instanceof Readable) return content;
    if (status >= 400) throw failureFrom(content.toString(), { status, headers, now: platform.clock.now() });
    if (isWebPage(content)) {
      const message = `${url} answered with a web page. Check the provider's address: most end in /v1.`;
      throw new ModelFailure("unavailable", message, { status });
    }
    const error = content.includes('"error"') && errorInside(parseJson(content.toString()));
    if (error) throw failureFrom(error);
    return content;
  }

  return {
    async fetch(url, init) {
      const content = await accepted(String(url), init as Outgoing);
      return content instanceof Readable ? streamed(content, String(url)) : whole(content);
    },

    async json(url, { headers, body, timeoutMs = LISTING_TIMEOUT_MS } = {}) {
      const content = await accepted(url, {
        headers: { "content-type": "application/json", ...headers },
        body: body && JSON.stringify(body),
        signal: AbortSignal.timeout(timeoutMs),
      });
      if (!(content instanceof Readable)) return parseJson(content.toString());
      content.on("error", () => {}).destroy();
      return undefined;
    },
  };
}

async function createAgent({ env, onClose }: Platform): Promise<Dispatcher> {
  // In a turn of its own: together with the adapter's loading and the first requests it would stall the server.
  await setImmediate();
  const { Agent, EnvHttpProxyAgent } = await import("undici");
  await setImmediate();
  const options = { headersTimeout: SILENCE_MS, bodyTimeout: SILENCE_MS, maxResponseSize: MOST_RESPONSE_BYTES };
  const httpsProxy = proxyOf(env);
  const noProxy = `localhost,127.0.0.1,[::1],${env.no_proxy ?? env.NO_PROXY ?? ""}`;
  const agent = httpsProxy
    ? new EnvHttpProxyAgent({ ...options, httpsProxy, httpProxy: "", noProxy })
    : new Agent(options);
  onClose(() => agent.destroy());
  return agent;
}

function proxyOf(env: Platform["env"]): string | undefined {
  const given = (env.https_proxy ?? env.HTTPS_PROXY)?.trim();
  if (!given) return undefined;
  // As curl reads it.
  const url = given.includes("://") ? given : `http://${given}`;
  if (/^(https?|socks5?):/i.test(url) && URL.canParse(url)) return url;
  const message = "HTTPS_PROXY is not a proxy's address, such as http://HOST:PORT. Correct or unset it, and restart.";
  throw new ModelFailure("unavailable", message);
}

/** A chat interface or a proxy's sign-in may answer any path with its page, and 200. */
const isWebPage = (body: Buffer): boolean => /^\s*<(!doctype|html)/i.test(body.toString("utf8", 0, 100));

const WithError = z.object({ error: z.unknown().optional() });
const Body = WithError.extend({ choices: z.array(WithError).optional() });

function errorInside(body: unknown): unknown {
  const { data } = Body.safeParse(body);
  return data?.error ?? data?.choices?.[0]?.error;
}

/** Not `Readable.toWeb`, which on Node 20 throws out of an event handler if data is buffered when it is cancelled. */
function streamed(content: Readable, url: string): Response {
  const chunks = content[Symbol.asyncIterator]();
  const body = new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks
        .next()
        .catch((error: unknown) => Promise.reject(transportFailure(error, url)));
      if (done) controller.close();
      else controller.enqueue(joinTextEvents(value));
    },
    cancel: () => void content.destroy(),
  });
  return new Response(body);
}

const NO_HEADERS = new Headers();

/** Just what the adapters read of a response. A real one builds a web stream, which costs more than the request. */
function whole(bytes: Buffer): Response {
  const chunks = [bytes];
  const reader = {
    read: async () => ({ done: chunks.length === 0, value: chunks.pop() }),
    cancel: async () => {},
    releaseLock() {},
  };
  const body = { getReader: () => reader };
  return { ok: true, status: 200, headers: NO_HEADERS, body, text: async () => bytes.toString() } as Response;
}
