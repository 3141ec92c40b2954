import { z } from "zod";
import { ReportedCall } from "../agents/tool-calls.ts";
import { clip } from "../format.ts";
import { isJsonObject, JsonObject } from "../json.ts";
import { describeProblems, fieldProblems } from "../validation.ts";
import type { ChatTurn, ItemInput } from "../workspace/items.ts";

/** All that an app is told. It never gets the expected output, the split or the checks. */
export interface AppRequest {
  input: ItemInput;
  prompts: Record<string, string>;
  /** In a conversation: the same for all of its turns, and never used again. */
  session_id?: string;
  /** In a conversation: what has been said, up to the user's newest message. */
  messages?: ChatTurn[];
}

export interface ScorerRequest {
  input: ItemInput;
  output: string;
  expected: string | null;
  metadata: JsonObject;
  context: unknown[];
  tool_calls: unknown[];
  /** Where the item has several turns: all that followed its input. */
  conversation?: ChatTurn[];
}

export interface AppAnswer {
  text: string;
  context?: Array<string | JsonObject>;
  tool_calls?: Array<{ name: string; arguments?: unknown; result?: unknown }>;
  usage?: { input_tokens: number; output_tokens: number };
  cost_usd?: number;
  metadata?: JsonObject;
}

/** Python has no `undefined`, so null also means that a field is left out. */
const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);

const Tokens = z.number().int().min(0).max(1e9);

const Usage = z.preprocess(
  (given) =>
    isJsonObject(given)
      ? {
          input_tokens: given.input_tokens ?? given.prompt_tokens ?? given.inputTokens ?? given.promptTokens,
          output_tokens: given.output_tokens ?? given.completion_tokens ?? given.outputTokens ?? given.completionTokens,
        }
      : given,
  z.object({ input_tokens: Tokens, output_tokens: Tokens }),
);

const AnswerDetails = z.object({
  context: optional(
    z.preprocess((given) => (typeof given === "string" ? [given] : given), z.array(z.union([z.string(), JsonObject]))),
  ),
  tool_calls: optional(z.array(ReportedCall)),
  usage: optional(Usage),
  cost_usd: optional(z.number().min(0).max(1e6)),
  metadata: optional(JsonObject),
});

const show = (value: unknown): string => (value == null ? "nothing" : clip(JSON.stringify(value), 200));

/** A problem is a sentence about the app, which it calls "it". An `output` that is not a text is kept as JSON. */
export function parseAppAnswer(value: unknown): { answer: AppAnswer } | { problem: string } {
  if (typeof value === "string") return { answer: { text: value } };
  if (!isJsonObject(value) || value.output == null) {
    return { problem: `It returned ${show(value)}. Return a text, or an object with the answer in "output".` };
  }
  const details = AnswerDetails.safeParse(value);
  if (!details.success) return { problem: `In its answer, ${describeProblems(fieldProblems(details.error))}` };
  const text = typeof value.output === "string" ? value.output : JSON.stringify(value.output);
  return { answer: { text, ...details.data } };
}

export interface ScorerResult {
  score: number | boolean;
  reason: string | null;
  name: string | null;
}

const textOrNull = (value: unknown): string | null => (typeof value === "string" && value !== "" ? value : null);

/** `metadata.rationale` and `error` are where a scorer from autoevals puts its reason and its failure. */
export function parseScorerResult(value: unknown): { result: ScorerResult } | { problem: string } {
  const { score, reason, name, metadata, error }: JsonObject = isJsonObject(value) ? value : { score: value };
  if (error) return { problem: `It reported an error: ${show(error)}` };
  if (typeof score !== "boolean" && !(typeof score === "number" && Number.isFinite(score))) {
    return { problem: `It returned ${show(value)}. Return true or false, a number, or an object with one in "score".` };
  }
  const rationale = isJsonObject(metadata) ? metadata.rationale : undefined;
  return { result: { score, reason: textOrNull(reason) ?? textOrNull(rationale), name: textOrNull(name) } };
}
