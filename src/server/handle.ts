import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { invalid, messageOf, tooLarge } from "../core/errors.ts";
import { isJsonObject } from "../core/json.ts";
import { checkUploadSize, MAX_REQUEST_BYTES } from "../core/limits.ts";
import { type Caller, personCaller } from "../operations/caller.ts";
import {
  type Download,
  isStream,
  type Operation,
  type ServerEvent,
  type StreamOperation,
} from "../operations/define.ts";
import { type Dispatcher, requireRole } from "../operations/dispatcher.ts";
import { parseInput } from "../operations/input.ts";
import { type AccessWatch, watchAccess } from "../people/watch-access.ts";
import type { Platform } from "../platform/platform.ts";
import { unauthorized } from "./access.ts";
import { readUrlFields, routeOf } from "./route.ts";

const KEEPALIVE_MS = 10_000;

/** Answers one HTTP request with one operation. It acts as the person whose token it has, for as long as that token works. */
export function handlerFor(
  platform: Platform,
  dispatcher: Dispatcher,
  name: string,
  operation: Operation | StreamOperation,
): (c: Context) => Promise<Response> {
  const { fieldsIn } = routeOf(operation);
  const deletes = name.startsWith("delete_");

  async function answer(c: Context, caller: Caller, access: AccessWatch): Promise<Response> {
    const inPath = Object.entries<string>(c.req.param()).map(([field, value]) => [field, [value]]);
    const fields = {
      ...(fieldsIn === "body" ? await readJsonObject(c.req.raw) : {}),
      ...readUrlFields(operation.input, { ...c.req.queries(), ...Object.fromEntries(inPath) }),
    };
    // A body can be a long time in coming.
    access.lost.throwIfAborted();
    const signal = caller.actor.person ? AbortSignal.any([c.req.raw.signal, access.lost]) : c.req.raw.signal;
    const context = { db: platform.store.db, caller, signal };
    if (!isStream(operation)) {
      const call = (): Promise<unknown> => dispatcher.call(name, fields, context);
      const output = await (deletes ? deleteAndErase(platform, call) : call());
      if (operation.effect === "read") access.lost.throwIfAborted();
      return c.json(output, operation.status ?? 200);
    }

    const input = parseInput(operation.input, fields);
    await operation.authorize?.(input, context);
    switch (operation.effect) {
      case "upload": {
        checkUploadSize("The file", Number(c.req.header("content-length") ?? 0));
        const file = whileAllowed(c.req.raw.body ?? new Blob().stream(), access);
        const output = await operation.run(input, { ...context, file });
        return c.json(operation.output.parse(output), operation.status ?? 200);
      }
      case "download": {
        const download = await operation.run(input, context);
        return sendFile({ ...download, body: whileAllowed(download.body, access) });
      }
      case "events": {
        const left = new AbortController();
        context.signal.addEventListener("abort", () => left.abort());
        left.signal.addEventListener("abort", access.close);
        const lastEventId = c.req.header("last-event-id");
        return sendEvents(
          platform,
          c,
          await operation.run(input, { ...context, signal: left.signal, lastEventId }),
          left,
        );
      }
    }
  }

  return async (c) => {
    const { token, identity } = c.get("access");
    const caller = personCaller(identity);
    requireRole(name, operation, caller);
    const access = watchAccess(platform, token, identity);
    try {
      const response = await answer(c, caller, access);
      // A stream closes its watch when it ends.
      if (operation.effect !== "events" && operation.effect !== "download") access.close();
      return response;
    } catch (error) {
      access.close();
      throw access.lost.aborted ? unauthorized() : error;
    }
  };
}

async function* whileAllowed<Chunk>(chunks: AsyncIterable<Chunk>, access: AccessWatch): AsyncGenerator<Chunk> {
  try {
    for await (const chunk of chunks) {
      if (access.lost.aborted) throw unauthorized();
      yield chunk;
    }
  } finally {
    access.close();
  }
}

/** A deletion works on a full disk, and has freed its space by the time that it is answered. */
function deleteAndErase<T>({ store: { space } }: Platform, remove: () => Promise<T>): Promise<T> {
  return space.withReserve(async () => {
    const answer = await remove();
    await space.reclaim({ erase: true });
    return answer;
  });
}

async function readJsonObject(request: Request): Promise<object> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > MAX_REQUEST_BYTES) {
      throw tooLarge(`The request is over ${MAX_REQUEST_BYTES / 2 ** 20} MiB. Upload large data as a file.`);
    }
    chunks.push(chunk);
  }
  if (size === 0) return {};
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks)));
  } catch (error) {
    // The parser quotes the text around the fault, which may be a key.
    throw invalid(
      `The request's body is not valid JSON in UTF-8${messageOf(error).match(/ at position \d+/)?.[0] ?? ""}.`,
    );
  }
  if (!isJsonObject(body)) throw invalid("The request's body must be a JSON object.");
  return body;
}

function sendFile({ filename, contentType, body }: Download): Response {
  const chunks = body[Symbol.asyncIterator]();
  const stream = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(typeof next.value === "string" ? Buffer.from(next.value) : next.value);
    },
    cancel: async () => void (await chunks.return?.()),
  });
  const encoded = encodeURIComponent(filename.replace(/[^\p{L}\p{N} ._-]+/gu, "_"));
  return new Response(stream, {
    headers: { "content-type": contentType, "content-disposition": `attachment; filename*=UTF-8''${encoded}` },
  });
}

function sendEvents(
  { log }: Platform,
  c: Context,
  events: AsyncIterable<ServerEvent>,
  left: AbortController,
): Response {
  return streamSSE(c, async (stream) => {
    stream.onAbort(() => left.abort());
    // An event and not a comment, so that a client's watchdog sees it.
    const keepalive = (): Promise<void> => stream.writeSSE({ event: "keepalive", data: "{}" });
    const timer = setInterval(keepalive, KEEPALIVE_MS);
    try {
      await keepalive();
      for await (const { event, id, data } of events) {
        if (left.signal.aborted) break;
        await stream.writeSSE({ event, id, data: JSON.stringify(data) });
      }
    } catch (error) {
      if (!left.signal.aborted) log.error({ err: error, path: c.req.path }, "An event stream failed");
    } finally {
      clearInterval(timer);
      left.abort();
    }
  });
}
