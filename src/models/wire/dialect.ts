import type { LanguageModelV3CallOptions, LanguageModelV3Message } from "@ai-sdk/provider";
import type { Adaptation, AdaptationName } from "../../core/models/adaptations.ts";
import type { ModelFailure } from "../failure.ts";
import type { ModelRequest } from "../request.ts";
import { withJsonMode, withSchemaInPrompt } from "./schemas.ts";

const REFUSED =
  "unsupported|not supported|n.t support|not support|unavailable|not available|not enabled|not allowed|not permitted|unknown (field|param|name|arg|key|variant)|unrecogni[sz]ed|unexpected|extra_forbidden|deprecated";

/** A field's name close to words of refusal. A complaint about its value, such as a wrong range, doesn't match. */
const refuses = (field: string): RegExp =>
  new RegExp(`(${REFUSED}).{0,50}?\\b(${field})\\b|\\b(${field})\\b.{0,50}?(${REFUSED})`, "is");

interface Rule {
  complaint: RegExp;
  /** Whether it would change this request. */
  changes(request: ModelRequest, streams: boolean): boolean;
  /** Set where it alters what a model answers, so that one model's refusal must not reach the server's others. */
  perModel?: boolean;
}

const always = () => true;
const hasHistory = ({ messages }: ModelRequest) => messages.some(({ role }) => role === "assistant");
const hasSchema = ({ schema }: ModelRequest) => schema !== undefined;
const effortOf = ({ parameters }: ModelRequest) => parameters?.reasoning_effort;
const SCHEMA_REFUSED = refuses("response.format|json_schema");

/** In the order in which they are tried. */
const RULES: Record<AdaptationName, Rule> = {
  max_completion_tokens: { complaint: /\bmax_tokens\b.*(use|instead).*\bmax_completion_tokens/is, changes: always },
  no_stream_options: { complaint: refuses("stream_options|include_usage"), changes: (_, streams) => streams },
  no_chat_template_kwargs: { complaint: refuses("chat_template_kwargs"), changes: (it) => effortOf(it) !== undefined },
  always_replay_reasoning: {
    complaint: /reasoning_content.{0,60}(passed back|missing)|missing.{0,9}reasoning_content/i,
    changes: hasHistory,
  },
  never_replay_reasoning: { complaint: refuses("reasoning_content|reasoning(?=['\"`])"), changes: hasHistory },
  object_arguments: { complaint: /arguments.{0,80}(valid dict|be an? (object|dict|map))/is, changes: hasHistory },
  json_object: { complaint: SCHEMA_REFUSED, changes: hasSchema },
  no_response_format: {
    complaint: new RegExp(`${SCHEMA_REFUSED.source}|'json_schema' or 'text'`, "is"),
    changes: hasSchema,
  },
  no_stream: { complaint: refuses("stream|streaming"), changes: (_, streams) => streams },
  no_system_role: {
    complaint:
      /system role (is )?not supported|does not support 'system'|n.t support system messages|developer instruction is not enabled/i,
    changes: always,
    perModel: true,
  },
  no_effort_none: { complaint: /reasoning_effort/, changes: (it) => effortOf(it) === "none", perModel: true },
  no_reasoning_effort: {
    // A model that lacks one level may well have the others.
    complaint: new RegExp(
      `^(?!.*\\bvalues?\\b).*?(${refuses("reasoning.?(effort|config)").source}|does not support thinking)`,
      "is",
    ),
    changes: (it) => effortOf(it) !== undefined,
    perModel: true,
  },
  no_temperature: { complaint: refuses("temperature"), changes: (it) => it.temperature !== undefined, perModel: true },
  no_top_p: { complaint: refuses("top_p"), changes: (it) => it.topP !== undefined, perModel: true },
  no_seed: { complaint: refuses("seed"), changes: (it) => it.parameters?.seed !== undefined, perModel: true },
  no_stop: {
    complaint: refuses("stop|stopSequences"),
    changes: (it) => it.parameters?.stop !== undefined,
    perModel: true,
  },
};

/** The next adaptation to try after a refusal, if the refusal names something that one would change. */
export function adaptationFor(
  { kind, message }: ModelFailure,
  sent: { request: ModelRequest; streams: boolean; modelName: string; adaptations: AdaptationName[] },
): Adaptation | undefined {
  if (kind !== "bad_request") return undefined;
  const complaint = message.slice(0, 2000);
  const name = (Object.keys(RULES) as AdaptationName[]).find(
    (each) =>
      !sent.adaptations.includes(each) &&
      RULES[each].changes(sent.request, sent.streams) &&
      RULES[each].complaint.test(complaint),
  );
  if (name === undefined) return undefined;
  const blamesModel = name !== "max_completion_tokens" && /\bmodel\b/i.test(complaint);
  return { name, model: RULES[name].perModel || blamesModel ? sent.modelName : null };
}

const DROPPED = [
  ["no_temperature", "temperature", "temperature"],
  ["no_top_p", "topP", "top_p"],
  ["no_seed", "seed", "seed"],
  ["no_stop", "stopSequences", "stop"],
] as const;

export const droppedWarning = (field: string): string =>
  `The server refuses ${field} for this model, so none was sent.`;

/** Applies the adaptations that are the same for every protocol. The rest are in chat/request.ts. */
export function adaptOptions(
  plain: LanguageModelV3CallOptions,
  adaptations: AdaptationName[],
  warn: (message: string) => void,
): LanguageModelV3CallOptions {
  if (adaptations.length === 0) return plain;
  let options = { ...plain };
  for (const [name, option, field] of DROPPED) {
    if (!adaptations.includes(name) || options[option] === undefined) continue;
    options[option] = undefined;
    warn(droppedWarning(field));
  }
  if (adaptations.includes("no_response_format")) options = withSchemaInPrompt(options);
  else if (adaptations.includes("json_object")) options = withJsonMode(options);
  if (adaptations.includes("never_replay_reasoning")) options.prompt = options.prompt.map(withoutReasoningText);
  return options;
}

const withoutReasoningText = (message: LanguageModelV3Message): LanguageModelV3Message =>
  message.role === "assistant"
    ? { ...message, content: message.content.filter(({ type }) => type !== "reasoning") }
    : message;

export function withoutSystemRole(prompt: LanguageModelV3Message[]): LanguageModelV3Message[] {
  const system = prompt.flatMap((message) => (message.role === "system" ? message.content : [])).join("\n\n");
  const [first, ...rest] = prompt.filter(({ role }) => role !== "system");
  if (system === "" || first?.role !== "user") return prompt;
  const said = first.content.map((part) => (part.type === "text" ? part.text : "")).join("");
  return [{ role: "user", content: [{ type: "text", text: `${system}\n\n${said}` }] }, ...rest];
}
