import { pipeline, type Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { Dispatcher } from "undici";
import { codeOf, messageOf } from "../../core/errors.ts";
import type { Platform } from "../../platform/platform.ts";
import { createHttpAgent } from "../../platform/proxy.ts";
import { ModelFailure } from "../failure.ts";
import { timedOut, transportFailure } from "./classify.ts";

const MOST_RESPONSE_BYTES = 64 * 1024 * 1024;
const STREAM_TYPES = /^(text\/event-stream|application\/vnd\.amazon\.eventstream)/;

export interface Outgoing {
  headers?: Record<string, string>;
  /** By default POST with a body, and GET without. */
  method?: string;
  body?: string;
  signal?: AbortSignal | null;
}

export interface Incoming {
  status: number;
  headers: Map<string, string>;
  /** Uncompressed. Reading a stream may throw a `ModelFailure`. */
  content: Buffer | AsyncIterable<Buffer>;
  hangUp(): void;
}

/** One request, which with all of its reply may take `timeoutMs`. It follows no redirect. */
export type Transport = (url: string, outgoing: Outgoing, timeoutMs: number) => Promise<Incoming>;

export function createTransport(platform: Platform): Transport {
  let agent: Promise<Dispatcher> | undefined;

  return async (url, { headers, body, signal, method = body === undefined ? "GET" : "POST" }, timeoutMs) => {
    agent ??= createAgent(platform);
    const dispatcher = await agent;
    const { origin, pathname, search } = new URL(url);
    const request = { origin, path: pathname + search, method, headers, body, signal, headersTimeout: timeoutMs };
    function failureOf(error: unknown): ModelFailure {
      if (error instanceof ModelFailure) return error;
      return codeOf(error) === "UND_ERR_HEADERS_TIMEOUT" ? timedOut(url, timeoutMs) : transportFailure(error, url);
    }

    try {
      const deadline = performance.now() + timeoutMs;
      const response = await dispatcher.request(request);
      const { statusCode: status, body: reply } = response;
      const replyHeaders = new Map(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
      const hangUp = (reason?: Error) => void reply.on("error", () => {}).destroy(reason);
      // A reply can be kept alive for ever by a space now and then, so silence is no measure. Most have arrived whole.
      if (reply.readableLength !== Number(replyHeaders.get("content-length"))) {
        const timer = setTimeout(() => hangUp(timedOut(url, timeoutMs)), deadline - performance.now()).unref();
        reply.once("close", () => clearTimeout(timer));
      }
      const decoded = decompressed(reply, replyHeaders.get("content-encoding"));
      if (status === 200 && STREAM_TYPES.test(replyHeaders.get("content-type") ?? "")) {
        return { status, headers: replyHeaders, hangUp, content: chunksOf(decoded ?? reply, failureOf) };
      }
      const content = decoded ? await buffer(chunksOf(decoded, failureOf)) : Buffer.from(await reply.arrayBuffer());
      return { status, headers: replyHeaders, hangUp, content };
    } catch (error) {
      throw failureOf(error);
    }
  };
}

/** We ask for no compression, and some gateways compress all the same. */
function decompressed(body: Readable, encoding = ""): Readable | undefined {
  if (encoding === "br") return pipeline(body, createBrotliDecompress(), () => {});
  return /^((x-)?gzip|deflate)$/i.test(encoding) ? pipeline(body, createUnzip(), () => {}) : undefined;
}

async function* chunksOf(body: Readable, failureOf: (error: unknown) => ModelFailure): AsyncIterable<Buffer> {
  let bytes = 0;
  try {
    for await (const chunk of body) {
      bytes += chunk.length;
      if (bytes > MOST_RESPONSE_BYTES) throw new Error("the reply is larger than 64 MB");
      yield chunk;
    }
  } catch (error) {
    throw failureOf(error);
  }
}

async function createAgent({ env, onClose }: Platform): Promise<Dispatcher> {
  // In a turn of its own: together with the adapter's loading and the first requests it would stall the server.
  await setImmediate();
  const agent = await createHttpAgent(env, { bodyTimeout: 0, maxResponseSize: MOST_RESPONSE_BYTES }).catch(
    (error: unknown) => {
      throw new ModelFailure("unavailable", messageOf(error));
    },
  );
  await setImmediate();
  onClose(() => agent.destroy());
  return agent;
}
