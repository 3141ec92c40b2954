import { z } from "zod";
import type { Clock } from "../../core/clock.ts";
import { parseJson } from "../../core/json.ts";
import { ModelFailure } from "../failure.ts";
import { failureFrom, failureInside } from "./classify.ts";
import type { Outgoing } from "./dispatch.ts";
import type { Incoming, Transport } from "./transport.ts";

const LISTING_TIMEOUT_MS = 8000;

export interface JsonRequest {
  headers?: Record<string, string>;
  /** With a body it is a POST. */
  body?: object;
  timeoutMs?: number;
}

export interface ModelPost {
  headers: Record<string, string | undefined>;
  body: object;
  signal?: AbortSignal;
}

/** All traffic to a provider. It follows no redirect, and turns every failure into a `ModelFailure`. */
export interface Http {
  /** For the AI SDK's adapters. */
  fetch: typeof fetch;
  /** A call to a model. The answer is whole, or a stream of events. */
  post(url: string, request: ModelPost): Promise<Incoming["content"]>;
  json(url: string, request?: JsonRequest): Promise<unknown>;
}

/** Returns a request's headers with its credentials, for those that are more than a fixed key. */
export type Authorize = (url: string, outgoing: Outgoing) => Promise<Record<string, string>>;

export interface HttpOptions {
  /** For a whole call to a model. */
  timeoutMs: number;
  /** Added to every URL that has no query of its own, such as Azure's `?api-version=`. */
  query?: string;
  authorize?: Authorize;
  /** Changes a request's body before it is authorized. */
  editBody?(body: string): string;
}

export function createHttp(transport: Transport, clock: Clock, options: HttpOptions): Http {
  const { query = "", authorize, editBody } = options;

  async function accepted(address: string, outgoing: Outgoing, timeoutMs: number): Promise<Incoming> {
    const url = address.includes("?") ? address : address + query;
    const authorized = authorize ? { ...outgoing, headers: await authorize(url, outgoing) } : outgoing;
    const incoming = await transport(url, authorized, timeoutMs);
    const { status, headers, content } = incoming;
    if (status >= 300 && status < 400) {
      const message = `${url} redirects to ${headers.location}. Redirects are not followed: use that address if you trust it.`;
      throw new ModelFailure("unavailable", message, { status });
    }
    if (!Buffer.isBuffer(content)) return incoming;
    if (status >= 400) throw failureFrom(content.toString(), { status, headers, now: clock.now() });
    if (isWebPage(content)) {
      const message = `${url} answered with a web page. Check the provider's address: most end in /v1.`;
      throw new ModelFailure("unavailable", message, { status });
    }
    throwErrorInside(content, clock);
    return incoming;
  }

  const callModel = (url: string, outgoing: Outgoing & { body: string }): Promise<Incoming> =>
    accepted(url, editBody ? { ...outgoing, body: editBody(outgoing.body) } : outgoing, options.timeoutMs);

  return {
    async fetch(url, init) {
      const headers = Object.fromEntries(new Headers(init?.headers));
      const { content, hangUp } = await callModel(String(url), {
        headers,
        body: String(init?.body),
        signal: init?.signal,
      });
      return new Response(Buffer.isBuffer(content) ? content.toString() : webStream(content, hangUp));
    },

    async post(url, { headers: given, body, signal }) {
      const headers: Record<string, string> = { "content-type": "application/json", "user-agent": "whetstone" };
      for (const [name, value] of Object.entries(given)) if (value !== undefined) headers[name.toLowerCase()] = value;
      return (await callModel(url, { headers, body: JSON.stringify(body), signal })).content;
    },

    async json(url, { headers, body, timeoutMs = LISTING_TIMEOUT_MS } = {}) {
      const outgoing = {
        headers: { "content-type": "application/json", ...headers },
        body: body && JSON.stringify(body),
      };
      const { content, hangUp } = await accepted(url, outgoing, timeoutMs);
      if (Buffer.isBuffer(content)) return parseJson(content.toString());
      hangUp();
      return undefined;
    },
  };
}

/** A chat interface or a proxy's sign-in may answer any path with its page, and 200. */
export const isWebPage = (body: Buffer): boolean => /^\s*<(!doctype|html)/i.test(body.toString("utf8", 0, 100));

const WithError = z.looseObject({ error: z.unknown().optional() });
const Body = WithError.extend({ choices: z.array(WithError).nullish() });

function throwErrorInside(content: Buffer, clock: Clock): void {
  const body = content.includes('"error"') ? Body.safeParse(parseJson(content.toString())).data : undefined;
  const error = body?.error ?? body?.choices?.[0]?.error;
  if (error) throw failureInside(error, body, { hasAnswered: Boolean(body?.choices?.length), now: clock.now() });
}

/** Not `Readable.toWeb`, which on Node 20 throws out of an event handler if data is buffered when it is cancelled. */
function webStream(content: AsyncIterable<Buffer>, hangUp: () => void): ReadableStream<Uint8Array> {
  const chunks = content[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => hangUp(),
  });
}
