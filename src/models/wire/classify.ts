import { z } from "zod";
import { codeOf, messageOf } from "../../core/errors.ts";
import { parseJson } from "../../core/json.ts";
import { type FailureKind, ModelFailure } from "../failure.ts";

const LONGEST_MESSAGE = 2000;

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
  metadata: lenient(z.object({ raw: lenient(z.string()), reasons: z.unknown().optional() })),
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
// Anthropic, Gemini, OpenRouter, vLLM and LM Studio give an overflow no code of its own.
const OVERFLOW_WORDS =
  /prompt is too long|input token count|maximum context length|exceeds? (the )?context (window|limit)|context length of only|>= n_ctx|context size has been exceeded/i;
const QUOTA_CODES = /insufficient_quota|enforced_spend_limit_reached|billing_error|PerDay/;
const QUOTA_WORDS = /credit balance is too low/i;
/** LM Studio's answer, with status 200, where the address lacks its /v1. */
const WRONG_PATH_WORDS = /^Unexpected endpoint or method/;
const KEY_CODES = /API_KEY_INVALID|invalid_api_key|authentication_error/;

/** An error inside a 200 has no status of its own, but often a code that stands for one. */
function impliedStatus({ code, type }: Complaint): number {
  if (typeof code === "number" && code >= 400 && code < 600) return code;
  if (/rate_limit/.test(`${code} ${type}`)) return 429;
  return /invalid_request|invalid_prompt/.test(`${code} ${type}`) ? 400 : 500;
}

function kindOf(status: number, complaint: Complaint, text: string, retryAfterMs: number | undefined): FailureKind {
  const codes = JSON.stringify([complaint.code, complaint.type, complaint.status, complaint.details]);
  if (OVERFLOW_CODES.test(codes) || status === 413 || (status !== 429 && OVERFLOW_WORDS.test(text))) return "overflow";
  if (QUOTA_CODES.test(codes) || QUOTA_WORDS.test(text)) return "quota";
  if (status === 402) return retryAfterMs === undefined ? "quota" : "rate_limited";
  // OpenRouter's 403 with reasons is moderation of this one input.
  if (status === 401 || KEY_CODES.test(codes) || (status === 403 && !complaint.metadata?.reasons)) return "bad_key";
  if (status === 404 || status === 405 || WRONG_PATH_WORDS.test(text)) return "unavailable";
  if (status === 429) return "rate_limited";
  return status === 408 || status === 409 || status >= 500 ? "transient" : "bad_request";
}

export interface Refusal {
  status: number;
  headers: Map<string, string>;
  now: number;
}

function retryAfterOf(complaint: Complaint, refusal?: Refusal): number | undefined {
  const header = refusal?.headers.get("retry-after");
  const waits = [
    Number(refusal?.headers.get("retry-after-ms")),
    Number(header) * 1000,
    Date.parse(header ?? "") - (refusal?.now ?? 0),
    Number(/"retryDelay":"([\d.]+)s"/.exec(JSON.stringify(complaint.details ?? null))?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.ceil(wait));
}

/** A body in no known shape, such as FastAPI's list of wrong fields, still holds the cause. */
function unworded(said: unknown, refusal?: Refusal): string {
  if (!refusal) return "The provider failed.";
  // Written anew, since an echoed key would not be found and taken out in another encoder's escapes.
  const body = typeof said === "string" && JSON.stringify(parseJson(said));
  return `The provider answered with status ${refusal.status}${body ? `: ${body}` : "."}`;
}

/** Classifies what a provider said. Without `refusal` it came inside a 200, and so may have been billed. */
export function failureFrom(said: unknown, refusal?: Refusal): ModelFailure {
  const complaint = complaintIn(said);
  const words = [complaint.message ?? complaint.detail, complaint.metadata?.raw].filter(Boolean).join(": ");
  const text = words || unworded(said, refusal);
  const retryAfterMs = retryAfterOf(complaint, refusal);
  const kind = kindOf(refusal?.status ?? impliedStatus(complaint), complaint, words, retryAfterMs);
  const billable = !refusal && kind === "transient";
  return new ModelFailure(kind, text, { status: refusal?.status, retryAfterMs, window: complaint.n_ctx, billable });
}

const NEVER_CONNECTED =
  /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$|CERT|SSL|SIGNATURE/;

export function transportFailure(error: unknown, url: string): ModelFailure {
  const { origin } = new URL(url);
  const code = String(codeOf(error));
  return NEVER_CONNECTED.test(code)
    ? new ModelFailure(
        "unreachable",
        `Could not connect to ${origin} (${code}). Check that it is running and reachable.`,
      )
    : new ModelFailure("transient", `The connection to ${origin} broke: ${messageOf(error)}`, { billable: true });
}

/** An adapter throws these before it sends anything. */
const NEVER_SENT = /^AI_(UnsupportedFunctionality|InvalidPrompt|InvalidArgument)Error$/;

function asFailure(error: unknown): ModelFailure {
  if (error instanceof ModelFailure) return error;
  const neverSent = error instanceof Error && NEVER_SENT.test(error.name);
  return neverSent ? new ModelFailure("bad_request", error.message) : failureFrom(error);
}

/** The failure as it may be shown and stored. Providers echo keys, and proxies answer with whole pages. */
export function presentable(error: unknown, key: string | null): ModelFailure {
  const { kind, message, details } = asFailure(error);
  const redacted = key ? message.replaceAll(key, "[key]") : message;
  return new ModelFailure(kind, redacted.slice(0, LONGEST_MESSAGE), details);
}
