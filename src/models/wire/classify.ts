import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";
import { codeOf, messageOf } from "../../core/errors.ts";
import { formatDuration } from "../../core/format.ts";
import { isJsonObject, parseJson } from "../../core/json.ts";
import type { Usage } from "../../core/models/model.ts";
import { type FailureKind, ModelFailure } from "../failure.ts";
import { usageBeside } from "./usage.ts";

const LONGEST_MESSAGE = 2000;
const A_MINUTE = 60_000;
const A_YEAR = 366 * 24 * 60 * A_MINUTE;

const lenient = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);
const Code = lenient(z.union([z.string(), z.number()]));

/** The fields that any provider's error may have. */
const Complaint = z.looseObject({
  message: lenient(z.string()),
  detail: lenient(z.string()),
  code: Code,
  type: Code,
  status: Code,
  n_ctx: lenient(z.number()),
  details: z.unknown().optional(),
  metadata: lenient(
    z.object({
      raw: lenient(z.string()),
      reasons: z.unknown().optional(),
      headers: lenient(z.record(z.string(), z.unknown())),
    }),
  ),
});
type Complaint = z.infer<typeof Complaint>;

/** Takes off the envelopes that providers and adapters put around an error. */
function complaintIn(value: unknown): Complaint {
  if (typeof value === "string") {
    const parsed = parseJson(value);
    return typeof parsed === "object" && parsed !== null ? complaintIn(parsed) : { message: value.trim() };
  }
  if (Array.isArray(value)) return complaintIn(value[0]);
  if (typeof value !== "object" || value === null) return {};
  for (const envelope of ["error", "responseBody", "value", "response", "data"]) {
    const inner = complaintIn(Reflect.get(value, envelope));
    const ownWords = typeof Reflect.get(value, "message") === "string" && !(value instanceof Error);
    if (inner.message && !ownWords) return inner;
  }
  if (value instanceof Error) {
    const unread = Reflect.get(value, "responseBody") ?? JSON.stringify(Reflect.get(value, "value"));
    return { message: unread ? `The provider's answer could not be read: ${unread}` : messageOf(rootCause(value)) };
  }
  return Complaint.parse(value);
}

const rootCause = (error: Error): Error => (error.cause instanceof Error ? rootCause(error.cause) : error);

const OVERFLOW_CODES = /context_length_exceeded|exceed_context_size_error|request_too_large/;
// Anthropic, Bedrock, Gemini, OpenRouter, vLLM and LM Studio give an overflow no code of its own.
const OVERFLOW_WORDS =
  /(prompt|input) is too long|input token count|maximum context length|exceeds? (the )?context (window|limit)|context length of only|>= n_ctx|context size has been exceeded/i;
const QUOTA_CODES = /insufficient_quota|enforced_spend_limit_reached|billing_error|PerDay/;
const QUOTA_WORDS = /credit balance is too low|reached your specified (\w+ )?API usage limits/i;
/** In a 429. OpenRouter, Groq, Bedrock and Ollama's cloud give these no code of their own. */
const LONG_LIMIT_WORDS = /per[ -](day|week|month)\b|\b(daily|weekly|monthly) (\w+ )?(limit|quota)/i;
/** Groq's 413 and OpenAI's 429 for one request that is larger than a minute's allowance, its output limit included. */
export const OVER_TOKENS_PER_MINUTE = /^Request too large.*tokens per min.*?Limit (\d+), Requested (\d+)/is;
/** Bedrock's 400 for a wrong model. */
const WRONG_MODEL_WORDS = /model identifier is invalid|on-demand throughput isn.t supported/i;
/** LM Studio's answer, with status 200, where the address lacks its /v1. */
const WRONG_PATH_WORDS = /^Unexpected endpoint or method/;
const KEY_CODES = /API_KEY_INVALID|invalid_api_key|authentication_error/;

/** An error inside a 200 has no status of its own, but often a code that stands for one. */
function impliedStatus({ code, type }: Complaint): number {
  if (Number(code) >= 400 && Number(code) < 600) return Number(code);
  if (/rate_limit/.test(`${code} ${type}`)) return 429;
  return /invalid_request|invalid_prompt/.test(`${code} ${type}`) ? 400 : 500;
}

function kindOf(status: number, complaint: Complaint, text: string, retryAfterMs: number | undefined): FailureKind {
  const codes = JSON.stringify([complaint.code, complaint.type, complaint.status, complaint.details]);
  if (OVER_TOKENS_PER_MINUTE.test(text)) return "quota";
  if (OVERFLOW_CODES.test(codes) || status === 413 || (status !== 429 && OVERFLOW_WORDS.test(text))) return "overflow";
  if (QUOTA_CODES.test(codes) || QUOTA_WORDS.test(text)) return "quota";
  // A daily limit may be a rolling one, with room again in seconds.
  if (status === 429 && LONG_LIMIT_WORDS.test(text) && (retryAfterMs ?? A_MINUTE + 1) > A_MINUTE) return "quota";
  if (status === 402) return retryAfterMs === undefined ? "quota" : "rate_limited";
  // OpenRouter's 403 with reasons is moderation of this one input.
  if (status === 401 || KEY_CODES.test(codes) || (status === 403 && !complaint.metadata?.reasons)) return "bad_key";
  if (status === 404 || status === 405 || WRONG_PATH_WORDS.test(text) || WRONG_MODEL_WORDS.test(text))
    return "unavailable";
  if (status === 429) return "rate_limited";
  return status === 408 || status === 409 || status >= 500 ? "transient" : "bad_request";
}

export interface Refusal {
  status: number;
  headers: IncomingHttpHeaders;
  now: number;
}

function retryAfterOf({ details, metadata, message = "" }: Complaint, now: number, headers?: Refusal["headers"]) {
  const header = headers?.["retry-after"];
  const [, day, time] = /regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/.exec(message) ?? [];
  const waits = [
    Number(headers?.["retry-after-ms"]),
    Number(header) * 1000,
    Date.parse(header ?? "") - now,
    Number(/"retryDelay":"([\d.]+)s"/.exec(JSON.stringify(details ?? null))?.[1]) * 1000,
    // OpenRouter's, in milliseconds since 1970.
    Number(metadata?.headers?.["X-RateLimit-Reset"] ?? Number.NaN) - now,
    Date.parse(`${day}T${time}Z`) - now,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.min(Math.max(0, Math.ceil(wait)), A_YEAR);
}

/** A body in no known shape, such as FastAPI's list of wrong fields, still holds the cause. */
function unworded(said: unknown, refusal?: Refusal): string {
  if (!refusal) return "The provider failed.";
  // Written anew, since an echoed key would not be found and taken out in another encoder's escapes.
  const body = typeof said === "string" && JSON.stringify(parseJson(said));
  return `The provider answered with status ${refusal.status}${body ? `: ${body}` : "."}`;
}

function classify(said: unknown, now: number, refusal?: Refusal): ModelFailure {
  const complaint = complaintIn(said);
  const words = [complaint.message ?? complaint.detail, complaint.metadata?.raw].filter(Boolean).join(": ");
  const retryAfterMs = retryAfterOf(complaint, now, refusal?.headers);
  const kind = kindOf(refusal?.status ?? impliedStatus(complaint), complaint, words, retryAfterMs);
  // Gemini names a wait of seconds even when the day's quota is spent.
  const wait = kind === "quota" && (retryAfterMs ?? 0) <= A_MINUTE ? undefined : retryAfterMs;
  const details = { status: refusal?.status, retryAfterMs: wait, window: complaint.n_ctx };
  return new ModelFailure(kind, words || unworded(said, refusal), details);
}

/** How a gateway says that it lost the model's server, which may have gone on. */
const UPSTREAM_LOST = /disconnect|connection (error|reset|closed|terminat)|timed? ?out/i;
/** Ollama's and llama.cpp's 500 for an answer of the model that they can't read. */
const ANSWER_UNREADABLE = /error parsing tool call|failed to parse|does not match the expected/i;
/** With these a server says itself that it has not served the request. */
const NOT_SERVED = [500, 501, 503, 529];

function mayHaveRun(status: number, message: string, body: unknown): boolean {
  // A 500 with no API error in it is a crash or a proxy's page, and says nothing of how far the request got.
  if (status === 500 && (!isJsonObject(body) || !(body.error ?? body.message) || ANSWER_UNREADABLE.test(message))) {
    return true;
  }
  if (NOT_SERVED.includes(status)) return UPSTREAM_LOST.test(message);
  return status === 408 || status === 499 || status >= 500;
}

/** Classifies the body of an HTTP error. */
export function failureFrom(body: string, refusal: Refusal): ModelFailure {
  const failure = classify(body, refusal.now, refusal);
  const json = parseJson(body);
  return withBill(failure, usageBeside(json), mayHaveRun(refusal.status, failure.message, json));
}

/** Classifies an error that came with status 200, in `body`. With `hasAnswered` the model is known to have run. */
export function failureInside(
  error: unknown,
  body: unknown,
  { hasAnswered = false, now = Date.now() } = {},
): ModelFailure {
  const failure = classify(error, now);
  return withBill(failure, usageBeside(body), hasAnswered || failure.kind === "transient");
}

function withBill(failure: ModelFailure, usage: Usage | undefined, mayBeBilled: boolean): ModelFailure {
  const isHalfReported =
    usage !== undefined && (usage.input_tokens === 0 || (usage.output_tokens === 0 && mayBeBilled));
  Object.assign(failure.details, { usage, billable: usage ? isHalfReported : mayBeBilled });
  return failure;
}

/** Usage that came before a stream's failure may not be all of it. */
export function withUsageSoFar(failure: ModelFailure, usage: Usage | undefined): ModelFailure {
  if (usage && !failure.details.usage) Object.assign(failure.details, { usage, billable: true });
  return failure;
}

export const endedEarly = (): ModelFailure =>
  new ModelFailure("transient", "The response stream ended without a finish reason.", { billable: true });

export function timedOut({ origin }: URL, timeoutMs: number): ModelFailure {
  const message = `${origin} did not finish its reply within ${formatDuration(timeoutMs)}. If it is only slow, raise the provider's timeout in Settings.`;
  return new ModelFailure("transient", message, { billable: true, timedOut: true });
}

export function unreachable({ origin }: URL, isProxied: boolean, cause: Error | string): ModelFailure {
  // The code of a refused handshake is only EPROTO.
  const why = /SSL routines:[^:]*:([^:]+)/.exec(messageOf(cause))?.[1] ?? codeOf(cause) ?? messageOf(cause);
  const what = `Could not connect to ${origin}${isProxied ? " through the proxy" : ""} (${why}).`;
  const advice = isProxied
    ? "Check HTTPS_PROXY, and that both are running."
    : "Check that it is running and reachable.";
  return new ModelFailure("unreachable", `${what} ${advice}`);
}

export function connectionBroke({ origin }: URL, error: unknown): ModelFailure {
  // Node's own words for this are "aborted" and "socket hang up".
  const why = codeOf(error) === "ECONNRESET" ? "the other side closed it" : messageOf(error);
  return new ModelFailure("transient", `The connection to ${origin} broke: ${why}`, { billable: true });
}

/** An adapter throws these before it sends anything. */
const NEVER_SENT = /^AI_(UnsupportedFunctionality|InvalidPrompt|InvalidArgument)Error$/;

export function asFailure(error: unknown): ModelFailure {
  // Adapters wrap what reading a stream throws.
  const cause = error instanceof Error ? rootCause(error) : error;
  if (cause instanceof ModelFailure) return cause;
  const neverSent = error instanceof Error && NEVER_SENT.test(error.name);
  if (neverSent) return new ModelFailure("bad_request", error.message);
  const { responseBody, data } = Object(error);
  return failureInside(error, typeof responseBody === "string" ? parseJson(responseBody) : data);
}

/** The failure as it may be shown and stored. Providers echo keys, and proxies answer with whole pages. */
export function presentable(error: unknown, secrets: string[]): ModelFailure {
  const { kind, message, details } = asFailure(error);
  const redacted = secrets.reduce((text, secret) => text.replaceAll(secret, "[key]"), message);
  return new ModelFailure(kind, redacted.slice(0, LONGEST_MESSAGE), details);
}
