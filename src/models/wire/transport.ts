import { pipeline, type Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { messageOf } from "../../core/errors.ts";
import type { Platform } from "../../platform/platform.ts";
import { ModelFailure } from "../failure.ts";
import { connectionBroke } from "./classify.ts";
import { dispatch, type Outgoing, type ResponseHead, sizeError } from "./dispatch.ts";
import { createRoutes } from "./routes.ts";

/** An answer this recent shows that the sockets have just been read. */
const RECENT_POLL_MS = 10;
const STREAM_TYPES = /^(text\/event-stream|application\/vnd\.amazon\.eventstream)/;

export interface Incoming extends ResponseHead {
  /** Uncompressed. Reading a stream may throw a `ModelFailure`. */
  content: Buffer | AsyncIterable<Buffer>;
  hangUp(): void;
}

/** One request, which with all of its reply may take `timeoutMs`. It follows no redirect. */
export type Transport = (url: string, outgoing: Outgoing, timeoutMs: number) => Promise<Incoming>;

export function createTransport(platform: Platform): Transport {
  let routes: ReturnType<typeof createRoutes> | undefined;
  let answeredAt = 0;

  return async (address, outgoing, timeoutMs) => {
    routes ??= createRoutes(platform).catch((error: unknown) => {
      throw new ModelFailure("unavailable", messageOf(error));
    });
    const routeTo = await routes;
    if (performance.now() - answeredAt > RECENT_POLL_MS) await pollSockets();
    const url = new URL(address);
    const failureOf = (error: unknown): ModelFailure =>
      error instanceof ModelFailure ? error : connectionBroke(url, error);

    try {
      const response = await dispatch(url, outgoing, { route: routeTo(url), timeoutMs, wantsStream });
      answeredAt = performance.now();
      const { status, headers, body: reply } = response;
      if (Buffer.isBuffer(reply)) return { status, headers, content: reply, hangUp() {} };
      const chunks = chunksOf(decompressed(reply, headers["content-encoding"]), failureOf);
      const content = isEventStream(response) ? chunks : await buffer(chunks);
      return { status, headers, content, hangUp: () => void reply.destroy() };
    } catch (error) {
      throw failureOf(error);
    }
  };
}

/**
 * Lets a connection that closed while the process was busy leave the pool. Node 20 would send a call on it, which might
 * then count as billed. It takes two turns to be sure that one of them reads from the sockets.
 */
const pollSockets = (): Promise<void> => new Promise((resolve) => setImmediate(setImmediate, resolve));

const isEventStream = ({ status, headers }: ResponseHead): boolean =>
  status === 200 && STREAM_TYPES.test(headers["content-type"] ?? "");

const wantsStream = (head: ResponseHead): boolean => isEventStream(head) || "content-encoding" in head.headers;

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
      const error = sizeError(bytes);
      if (error) throw error;
      yield chunk;
    }
  } catch (error) {
    throw failureOf(error);
  }
}
