import { pipeline, type Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { Dispatcher } from "undici";
import { messageOf } from "../../core/errors.ts";
import type { Platform } from "../../platform/platform.ts";
import { createHttpAgent } from "../../platform/proxy.ts";
import { ModelFailure } from "../failure.ts";
import { timedOut, transportFailure } from "./classify.ts";
import { dispatch, type ResponseHead } from "./dispatch.ts";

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
    const request = { origin, path: pathname + search, method, headers, body };
    const failureOf = (error: unknown): ModelFailure =>
      error instanceof ModelFailure ? error : transportFailure(error, url);
    const options = { signal, timeoutMs, timeoutError: () => timedOut(url, timeoutMs), wantsStream };

    try {
      const response = await dispatch(dispatcher, request, options);
      const { status, headers, body: reply } = response;
      if (Buffer.isBuffer(reply)) return { status, headers, content: reply, hangUp() {} };
      const chunks = chunksOf(decompressed(reply, headers.get("content-encoding")), failureOf);
      const content = isEventStream(response) ? chunks : await buffer(chunks);
      return { status, headers, content, hangUp: () => void reply.destroy() };
    } catch (error) {
      throw failureOf(error);
    }
  };
}

const isEventStream = ({ status, headers }: ResponseHead): boolean =>
  status === 200 && STREAM_TYPES.test(headers.get("content-type") ?? "");

const wantsStream = (head: ResponseHead): boolean => isEventStream(head) || head.headers.has("content-encoding");

/** We ask for no compression, and some gateways compress all the same. */
function decompressed(body: Readable, encoding = ""): Readable {
  if (encoding === "br") return pipeline(body, createBrotliDecompress(), () => {});
  return /^((x-)?gzip|deflate)$/i.test(encoding) ? pipeline(body, createUnzip(), () => {}) : body;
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
  const limits = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MOST_RESPONSE_BYTES };
  const agent = await createHttpAgent(env, limits).catch((error: unknown) => {
    throw new ModelFailure("unavailable", messageOf(error));
  });
  await setImmediate();
  onClose(() => agent.destroy());
  return agent;
}
