import { z } from "zod";
import { isJsonObject, JsonObject } from "../json.ts";

const MAX_BODY_CHARS = 64_000;
const MAX_BODY_DEPTH = 20;
const MAX_HEADERS = 20;
const MAX_HEADER_CHARS = 2000;

/** One spelling for `max_tokens`, `maxTokens` and `MAX-TOKENS`. Some servers match names as loosely as this. */
export const normalizeField = (name: string): string => name.normalize("NFKC").toLowerCase().replace(/[_-]/g, "");

const OUTPUT_LIMIT =
  /^(max(completion|output|new|generated|response)?(tokens?(count|tosample)?|len(gth)?)|maxgenlen|n(um)?predict)$/;
const OUTPUT_COUNT = /^(n|ncmpl|bestof|candidatecount|beamwidth|num(returnsequences|generations|results|beams))$/;
const MODEL = /^(models?|modelid|fallbacks)$/;
const MESSAGES =
  /^(messages|input|contents|prompt|system|systeminstruction|instructions|previousresponseid|conversation|cachedcontent)$/;
const STREAMING = /^(stream|streamoptions|background)$/;

/** Why `extra_body` may not set this field, or null if it may. `parent` is the field that holds it. */
export function reservedFieldReason(name: string, parent: string | null): string | null {
  // These are names in a JSON Schema, and not settings.
  if (parent === "properties") return null;
  const field = normalizeField(name);
  if (OUTPUT_LIMIT.test(field)) return "budgets rely on the output limit, which has a setting of its own";
  if (OUTPUT_COUNT.test(field)) return "budgets rely on one output for each call; use repeats for more";
  // Gateways lift the fields of an `extra_body` to the top.
  if (parent !== null && normalizeField(parent) !== "extrabody") return null;
  if (MODEL.test(field)) return "the model has a setting of its own";
  if (MESSAGES.test(field)) return "the messages come from the prompt and the input";
  if (field === "tools") return "tools have a setting of their own";
  return STREAMING.test(field) ? "Whetstone decides how a reply is delivered" : null;
}

function findBodyProblem(value: unknown, path: string[]): string | undefined {
  if (!isJsonObject(value) && !Array.isArray(value)) return undefined;
  if (path.length >= MAX_BODY_DEPTH) return `extra_body is nested more than ${MAX_BODY_DEPTH} levels deep`;
  for (const [name, inner] of Object.entries(value)) {
    const reason = reservedFieldReason(name, path.at(-1) ?? null);
    const problem = reason
      ? `extra_body can't set ${[...path, name].join(".")}: ${reason}`
      : findBodyProblem(inner, [...path, name]);
    if (problem) return problem;
  }
  return undefined;
}

export const ExtraBody = JsonObject.superRefine((body, context) => {
  const message =
    findBodyProblem(body, []) ??
    (JSON.stringify(body).length > MAX_BODY_CHARS && "extra_body is longer than 64,000 characters of JSON");
  if (message) context.addIssue({ code: "custom", message });
});

const CREDENTIAL_HEADER =
  /^((proxy-)?authorization|(x-(goog-)?)?api-key|cookie|x-amz-(date|security-token|content-sha256))$/i;
const FRAMING_HEADER =
  /^(host|content-.*|(transfer|accept)-encoding|connection|keep-alive|upgrade|te|trailer|expect|x-whetstone-.*)$/i;

/** Why `extra_headers` may not hold this header, or null if it may. */
export function headerProblem(name: string, value: string): string | null {
  if (!/^[\w!#$%&'*+.^`|~-]{1,100}$/.test(name)) {
    return `${JSON.stringify(name.slice(0, 100))} is not a header's name: use up to 100 letters, digits and hyphens`;
  }
  if (CREDENTIAL_HEADER.test(name)) return `extra_headers can't set ${name}: save the provider's key in Settings`;
  if (FRAMING_HEADER.test(name)) return `extra_headers can't set ${name}: Whetstone sets it itself`;
  return value.length > MAX_HEADER_CHARS || /[^\x20-\x7e]/.test(value)
    ? `The header ${name} must be one line of at most 2,000 ASCII characters`
    : null;
}

export const ExtraHeaders = z.record(z.string(), z.string()).superRefine((headers, context) => {
  const entries = Object.entries(headers);
  const message =
    entries.length > MAX_HEADERS
      ? `extra_headers has more than ${MAX_HEADERS} headers`
      : entries.map(([name, value]) => headerProblem(name, value)).find(Boolean);
  if (message) context.addIssue({ code: "custom", message });
});
