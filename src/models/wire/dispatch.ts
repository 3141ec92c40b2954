import { Readable } from "node:stream";
import type { Dispatcher } from "undici";

export interface ResponseHead {
  status: number;
  headers: Map<string, string>;
}

export interface RawResponse extends ResponseHead {
  body: Buffer | Readable;
}

export interface DispatchOptions {
  signal?: AbortSignal | null;
  /** For the whole response, since one can be kept alive for ever by a space now and then. */
  timeoutMs: number;
  timeoutError(): Error;
  /** Whether to hand over the body as a stream, as soon as it starts. Otherwise it is collected. */
  wantsStream(head: ResponseHead): boolean;
}

/** Sends one request. undici's own `request` makes a stream of every body, which is much of what a short call costs. */
export function dispatch(
  dispatcher: Dispatcher,
  request: Dispatcher.DispatchOptions,
  { signal, timeoutMs, timeoutError, wantsStream }: DispatchOptions,
): Promise<RawResponse> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const chunks: Buffer[] = [];
    let head: ResponseHead;
    let stream: Readable | undefined;
    let started: Dispatcher.DispatchController | undefined;
    let timer: NodeJS.Timeout | undefined;

    // A request that still waits for its connection has no controller, and is aborted once it gets one.
    const onAbort = (): void => (started ? started.abort(signal?.reason) : reject(signal?.reason));
    signal?.addEventListener("abort", onAbort);
    function cleanUp(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", onAbort);
    }

    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        started = controller;
        timer ??= setTimeout(() => started?.abort(timeoutError()), timeoutMs).unref();
        if (signal?.aborted) onAbort();
      },
      onResponseStart(controller, status, headers) {
        if (status < 200) return;
        head = { status, headers: new Map(Object.entries(headers).map(([name, value]) => [name, String(value)])) };
        if (!wantsStream(head)) return;
        stream = new Readable({
          read: () => controller.resume(),
          destroy(error, done) {
            if (started) controller.abort(error ?? new Error("The reader has left"));
            done(error);
          },
        });
        // Whoever reads it gets the error, even if that starts only after it has failed.
        resolve({ ...head, body: stream.on("error", () => {}) });
      },
      onResponseData(controller, chunk) {
        if (!stream) chunks.push(chunk);
        else if (!stream.push(chunk)) controller.pause();
      },
      onResponseEnd() {
        started = undefined;
        cleanUp();
        if (stream) stream.push(null);
        else resolve({ status: head.status, headers: head.headers, body: Buffer.concat(chunks) });
      },
      onResponseError(_controller, error) {
        started = undefined;
        cleanUp();
        if (stream) stream.destroy(error);
        else reject(error);
      },
    });
  });
}
