import { type IncomingHttpHeaders, type IncomingMessage, request as sendHttp } from "node:http";
import { request as sendHttps } from "node:https";
import type { Readable } from "node:stream";
import { codeOf } from "../../core/errors.ts";
import { timedOut, unreachable } from "./classify.ts";
import { KEEP_ALIVE, type Route } from "./routes.ts";

const CONNECT_TIMEOUT_MS = 10_000;
const MOST_RESPONSE_BYTES = 64 * 1024 * 1024;
/** Headers that were copied from another request may hold these, which are true only of its body. */
const FRAMING_HEADER = /^(content-length|transfer-encoding|expect|trailer)$/i;

export interface Outgoing {
  headers?: Record<string, string>;
  /** By default POST with a body, and GET without. */
  method?: string;
  body?: string;
  signal?: AbortSignal | null;
}

export interface ResponseHead {
  status: number;
  headers: IncomingHttpHeaders;
}

export interface RawResponse extends ResponseHead {
  body: Buffer | Readable;
}

export interface DispatchOptions {
  route: Route;
  /** For the whole response, since one can be kept alive for ever by a space now and then. */
  timeoutMs: number;
  /** Whether to hand over the body as a stream, as soon as it starts. Otherwise it is collected. */
  wantsStream(head: ResponseHead): boolean;
}

/** The error for a response of this many bytes so far, if that is too many. */
export const sizeError = (bytes: number): Error | undefined =>
  bytes > MOST_RESPONSE_BYTES ? new Error("the reply is larger than 64 MB") : undefined;

/**
 * Sends one request. Whatever fails before there is a connection is `unreachable`, since nothing was sent.
 * It uses `node:http`, because `fetch` and undici take 40 MB more while their WebAssembly parser is compiled.
 */
export function dispatch(url: URL, outgoing: Outgoing, options: DispatchOptions): Promise<RawResponse> {
  const { headers = {}, body, signal, method = body === undefined ? "GET" : "POST" } = outgoing;
  const { route, timeoutMs, wantsStream } = options;
  const isSecure = url.protocol === "https:";

  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    // Not the URL itself, whose user name and password would be sent.
    const request = (isSecure ? sendHttps : sendHttp)({
      protocol: url.protocol,
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: url.port,
      path: url.pathname + url.search,
      method,
      headers: Object.fromEntries(Object.entries(headers).filter(([name]) => !FRAMING_HEADER.test(name))),
      agent: route.agent,
    });
    let response: IncomingMessage | undefined;
    let isConnected = false;
    let timer: NodeJS.Timeout | undefined;

    function cleanUp(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", onAbort);
    }
    function fail(error: Error): void {
      cleanUp();
      reject(error);
      response?.destroy(error);
      request.destroy(error);
    }
    function onConnected(): void {
      isConnected = true;
      clearTimeout(timer);
      timer = setTimeout(() => fail(timedOut(url, timeoutMs)), timeoutMs).unref();
    }
    const failToConnect = (cause: Error | string): void => fail(unreachable(url, route.isProxied, cause));
    const onAbort = (): void => fail(signal?.reason);

    signal?.addEventListener("abort", onAbort);
    if (request.reusedSocket) onConnected();
    else {
      timer = setTimeout(() => failToConnect("no answer in 10 s"), CONNECT_TIMEOUT_MS).unref();
      request.on("socket", (socket) => {
        // An agent sets these on a new socket only where there is no TLS and no proxy.
        socket.setNoDelay().setKeepAlive(true, KEEP_ALIVE.keepAliveMsecs);
        if (route.isProxied) onConnected();
        else socket.once(isSecure ? "secureConnect" : "connect", onConnected);
      });
      request.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
        if (statusCode !== 200) failToConnect(`the proxy answered with status ${statusCode}`);
      });
    }
    request.on("error", (error) => {
      // A whole response stands. A reset ends one that has no length, and fails any other by its own error.
      if (response && (response.complete || codeOf(error) === "ECONNRESET")) return;
      if (isConnected) fail(error);
      else failToConnect(error);
    });
    request.on("close", () => (response ? cleanUp() : fail(new Error("it closed without an HTTP response"))));
    request.on("response", (incoming) => {
      // Whoever reads a stream gets its error, even if that starts only after it has failed.
      response = incoming.on("error", reject);
      const { statusCode: status = 0, headers } = incoming;
      if (wantsStream({ status, headers })) resolve({ status, headers, body: incoming });
      else {
        collect(incoming, (body) => {
          resolve({ status, headers, body });
          // A server that has refused a large request may never read the rest of it. Any other answer can come
          // before TLS has reported the write as finished, and its connection is sound.
          if (status >= 300 && !request.writableFinished) request.destroy();
        });
      }
    });
    if (body !== undefined) {
      // Node garbles accents in headers if the body is text, and in Content-Disposition if `end` is given the body.
      const bytes = Buffer.from(body);
      request.setHeader("content-length", bytes.length).write(bytes);
    }
    request.end();
  });
}

/** Reading a body with an async iterator is much of what a short call would cost. */
function collect(response: IncomingMessage, onBody: (body: Buffer) => void): void {
  const chunks: Buffer[] = [];
  let bytes = 0;
  response.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    bytes += chunk.length;
    const error = sizeError(bytes);
    if (error) response.destroy(error);
  });
  response.on("close", () => {
    if (response.readableEnded) onBody(Buffer.concat(chunks));
  });
}
