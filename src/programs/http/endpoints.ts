import { buffer } from "node:stream/consumers";
import { clip, oneLine } from "../../core/format.ts";
import type { AppRequest } from "../../core/programs/answers.ts";
import type { HttpProgram } from "../../core/programs/http.ts";
import { DEFAULT_TIMEOUT_SECONDS } from "../../core/programs/timeout.ts";
import { ModelFailure } from "../../models/failure.ts";
import { createLimiters } from "../../models/limiter.ts";
import { failureFrom } from "../../models/wire/classify.ts";
import { isWebPage } from "../../models/wire/http.ts";
import { createTransport, type Incoming } from "../../models/wire/transport.ts";
import type { Platform } from "../../platform/platform.ts";
import { ProgramFailure } from "../failure.ts";
import { MAX_ANSWER_MIB } from "../protocol.ts";
import { createRedactor } from "../redact.ts";
import { type Reading, readBody, readEventStream } from "./answer.ts";
import { compileRequest, type HttpRequest } from "./request.ts";

const BODY_SHOWN = 1000;

export interface Endpoint {
  /** Throws a `UserError` for an input that doesn't fit the request's templates. */
  check(request: AppRequest): void;
  call(request: AppRequest, signal: AbortSignal, onSent?: () => void): Promise<unknown>;
}

/** Apps are called as providers are: through the proxy, under one limiter for each origin, and following no redirect. */
export function createEndpoints(
  platform: Platform,
): (program: HttpProgram, secrets: Record<string, string>) => Endpoint {
  const transport = createTransport(platform);
  const limiters = createLimiters(platform);

  return (program, secrets) => {
    const { origin } = new URL(program.url);
    const { timeout_seconds = DEFAULT_TIMEOUT_SECONDS, max_concurrency = null, answer: paths = {} } = program;
    const requestOf = compileRequest(program, secrets);
    const redact = createRedactor(secrets);
    const hasItemInUrl = /\{\{(?!\s*secrets\.)/.test(program.url);

    function refusalOf({ status, headers }: Incoming, text: string): ModelFailure {
      if (status < 400) {
        const message = `${origin} redirects to ${headers.location}. Redirects are not followed: use that address if you trust it.`;
        return new ModelFailure("unavailable", message, { status });
      }
      const { kind, details } = failureFrom(text, { status, headers, now: platform.clock.now() });
      const message = `${origin} answered with status ${status}: ${clip(oneLine(redact.error(text)), BODY_SHOWN)}`;
      return new ModelFailure(status === 404 && hasItemInUrl ? "bad_request" : kind, message, details);
    }

    function read(incoming: Incoming, bytes: Buffer): Reading {
      if (bytes.length > MAX_ANSWER_MIB * 2 ** 20) return { problem: `Its answer is over ${MAX_ANSWER_MIB} MiB.` };
      const [text, type] = [new TextDecoder().decode(bytes), incoming.headers["content-type"] ?? ""];
      if (incoming.status >= 300) throw refusalOf(incoming, text);
      // A sign-in page or a front end's fallback route answers every path with 200.
      if (type.startsWith("text/html") && isWebPage(bytes)) {
        throw new ModelFailure("unavailable", `${origin} answered with a web page. Check the app's address.`);
      }
      return type.startsWith("text/event-stream") ? readEventStream(text, paths) : readBody(text, type, paths);
    }

    async function send({ url, ...outgoing }: HttpRequest, signal: AbortSignal): Promise<unknown> {
      const incoming = await transport(url, { ...outgoing, signal }, Math.ceil(timeout_seconds * 1000));
      const { content } = incoming;
      const reading = read(incoming, Buffer.isBuffer(content) ? content : await buffer(content));
      if ("value" in reading) return redact.answer(reading.value);
      throw new ModelFailure("bad_request", `${origin} failed: ${reading.problem}`, { billable: true });
    }

    return {
      check: (request) => void requestOf(request),

      async call(request, signal, onSent) {
        const outgoing = requestOf(request);
        const turn = await limiters.acquire(`app ${origin}`, max_concurrency, "job", signal);
        try {
          onSent?.();
          const value = await send(outgoing, signal);
          turn.succeeded();
          return value;
        } catch (error) {
          signal.throwIfAborted();
          if (!(error instanceof ModelFailure)) throw error;
          const { kind, message, details } = error;
          if (kind === "rate_limited") turn.rateLimited(details.retryAfterMs);
          const late = `${origin} did not answer within ${timeout_seconds} s. If it is only slow, raise the app's timeout.`;
          throw new ProgramFailure(kind, details.timedOut ? late : redact.error(message), details);
        } finally {
          turn.release();
        }
      },
    };
  };
}
