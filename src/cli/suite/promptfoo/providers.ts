import { invalid } from "../../../core/errors.ts";
import { isJsonObject, type JsonObject } from "../../../core/json.ts";
import { familyOf } from "../../../models/families.ts";
import type { AppPlan } from "./apps.ts";
import { codeFile, codeIn } from "./code.ts";
import { type Config, Provider } from "./config.ts";
import { expandDataFiles, noteUnknown, type Project, parseAs } from "./project.ts";
import { withEnvironment } from "./templates.ts";

export const readProviders = (project: Project, { providers, targets }: Config): Provider[] =>
  expandDataFiles(project, providers ?? targets ?? []).map((given) => {
    const provider = parseAs(Provider, given, "a provider");
    noteUnknown(project, "A provider's", provider, ["id", "label", "config", "transform", "prompts", "delay"]);
    return provider;
  });

/** By promptfoo's name for it, Whetstone's, and the kinds of endpoint that may stand before a model's name. */
const MODEL_PROVIDERS = new Map<string, [string, RegExp?]>([
  ["openai", ["openai", /^(chat|responses):/]],
  ["anthropic", ["anthropic", /^messages:/]],
  ["google", ["google"]],
  ["vertex", ["vertex", /^chat:/]],
  ["azure", ["azure", /^(chat|responses):/]],
  ["azureopenai", ["azure", /^chat:/]],
  ["bedrock", ["bedrock", /^converse:/]],
  ["openrouter", ["openrouter"]],
  ["groq", ["groq"]],
  ["deepseek", ["deepseek"]],
  ["mistral", ["mistral", /^chat:/]],
  ["ollama", ["ollama", /^(chat|completion):/]],
]);
const NOT_CHAT =
  /^(embeddings?|image|moderation|assistant|realtime|completion|agents?|kb|live|video):|-sdk$|^claude-code/;

/** By the name in a provider's `config`. */
const PARAMETERS: Record<string, string> = {
  temperature: "temperature",
  top_p: "top_p",
  topP: "top_p",
  max_tokens: "max_tokens",
  max_completion_tokens: "max_tokens",
  max_output_tokens: "max_tokens",
  maxOutputTokens: "max_tokens",
  num_predict: "max_tokens",
  seed: "seed",
  stop: "stop",
  stop_sequences: "stop",
  reasoning_effort: "reasoning_effort",
  headers: "extra_headers",
};
/** Sent as they are, to a server that speaks Chat Completions. */
const BODY_FIELDS = ["response_format", "frequency_penalty", "presence_penalty", "top_k", "logit_bias"];
const CHAT_COMPLETIONS = ["custom", "openrouter", "groq", "deepseek", "mistral", "ollama"];
/** Keys are Whetstone's own, and these others change no answer. */
const NOT_NEEDED = ["apiKey", "apiKeyEnvar", "apiKeyRequired", "showThinking", "maxRetries", "inputCost", "outputCost"];

/** A suite's `model`, `base_url` and parameters. Undefined if the provider is no model that Whetstone can call. */
export function modelOf(project: Project, given: Provider): (JsonObject & { model: string }) | undefined {
  const { id, config } = parseAs(Provider, withEnvironment(given, project.env), "a provider");
  const [prefix = "", ...rest] = id.split(":");
  const [ours, endpoint] = MODEL_PROVIDERS.get(prefix) ?? [];
  const { model, apiBaseUrl, passthrough, ...settings } = config ?? {};
  const name = `${rest.join(":")}${rest.length === 1 && model ? `:${model}` : ""}`.replace(endpoint ?? "", "");
  if (!ours || name === "" || NOT_CHAT.test(name)) return undefined;

  // Whetstone's `openai` speaks the Responses API, which a server at another address seldom does.
  const elsewhere = prefix === "openai" && rest[0] !== "responses";
  const base_url = elsewhere
    ? (apiBaseUrl ?? project.env.OPENAI_API_BASE_URL ?? project.env.OPENAI_BASE_URL)
    : undefined;
  const provider = base_url ? "custom" : ours;
  // promptfoo sends these a temperature of 0 unless it is told otherwise.
  const isGreedy = ["openai", "anthropic", "azure", "openrouter"].includes(ours) && !familyOf(name).reasonsByDefault;
  const parameters: JsonObject = isGreedy ? { temperature: 0 } : {};
  const extra: JsonObject = isJsonObject(passthrough) ? passthrough : {};
  for (const [key, value] of Object.entries({ ...settings, ...(apiBaseUrl && !base_url ? { apiBaseUrl } : {}) })) {
    const parameter = Object.hasOwn(PARAMETERS, key) ? PARAMETERS[key] : undefined;
    if (parameter) parameters[parameter] = parameter === "stop" ? [value].flat() : value;
    else if (BODY_FIELDS.includes(key) && CHAT_COMPLETIONS.includes(provider)) extra[key] = value;
    else if (key === "response_format" && provider === "openai") extra.text = { format: responsesFormat(value) };
    else noteUnknown(project, `For ${id}, the setting`, { [key]: value }, NOT_NEEDED);
  }
  if (Object.keys(extra).length > 0) parameters.extra_body = extra;
  return { model: `${provider}/${name}`, base_url, ...parameters };
}

function responsesFormat(format: unknown): unknown {
  if (!isJsonObject(format)) throw invalid("A response_format must be written in the config itself.");
  return { type: format.type, ...Object(format.json_schema) };
}

const HTTP_SETTINGS = ["url", "method", "headers", "body", "queryParams", "transformResponse", "responseParser"];

/** Undefined if the provider is not the user's own code or endpoint. */
export function appOf(project: Project, { id, label, config: given, transform }: Provider): AppPlan | undefined {
  const config = given ?? {};
  const common = { transform: transform === undefined ? undefined : codeIn(project, transform) };
  if (id === "echo") return { ...common, type: "echo" };
  if (id.startsWith("exec:")) return { ...common, type: "exec", command: id.slice("exec:".length), config };
  if (/^https?(:\/\/|$)/.test(id)) {
    noteUnknown(project, "The HTTP setting", config, [...HTTP_SETTINGS, "maxRetries", "responseTimeout", "timeout"]);
    const parser = config.transformResponse ?? config.responseParser;
    const parse = typeof parser === "string" ? codeIn(project, parser) : undefined;
    return { ...common, type: "http", request: { ...config, url: config.url ?? id }, parse };
  }
  const code = /^(file:\/\/|python:|\.)|^[^:]+$/.test(id) ? codeFile(project, id.replace(/^python:/, "")) : undefined;
  return code && { ...common, type: "code", code, id: label ?? id, config };
}
