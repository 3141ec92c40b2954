import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  SharedV3ProviderMetadata,
  SharedV3Warning,
} from "@ai-sdk/provider";
import type { Finish, Part } from "../../core/models/messages.ts";
import type { Usage } from "../../core/models/model.ts";
import { ModelFailure } from "../failure.ts";
import type { Adapter, AdapterRequest } from "../providers/provider.ts";
import type { Answer, Delta } from "../request.ts";
import { asFailure, failureInside } from "./classify.ts";
import { adaptOptions, withoutSystemRole } from "./dialect.ts";
import { usageBeside, usageOf } from "./usage.ts";

type Result = LanguageModelV3GenerateResult;

/** Sends one request through an adapter, streamed if there is an `onDelta`. */
export async function exchange(
  adapter: Adapter,
  request: AdapterRequest,
  plainOptions: LanguageModelV3CallOptions,
  onDelta?: (delta: Delta) => void,
): Promise<Answer> {
  const adapted = adaptOptions(plainOptions, request.adaptations, request.warn);
  const options = adapter.prepare?.(adapted, request) ?? adapted;
  if (request.adaptations.includes("no_system_role")) options.prompt = withoutSystemRole(options.prompt);
  const model = adapter.modelFor?.(request) ?? adapter.model;
  const streams = onDelta && !request.adaptations.includes("no_stream");
  const result = await (streams ? stream(model, options, onDelta) : model.doGenerate(options));
  const parts = (adapter.contentOf?.(result) ?? result.content).flatMap(toParts);
  const usage = usageOf(result.usage);
  const finish = finishOf(result, parts, usage);
  if (onDelta && !streams) {
    for (const part of parts) if (part.type !== "tool_call" && part.text) onDelta({ type: part.type, text: part.text });
  }
  return {
    parts,
    finish,
    rawFinish: result.finishReason.raw ?? null,
    usage,
    billedUsd: adapter.billedUsdOf?.(result) ?? null,
    outputLimit: request.maxOutputTokens,
    logprobs: request.topLogprobs === undefined ? null : (adapter.logprobsOf?.(result) ?? null),
    warnings: result.warnings.map(wordsOf),
  };
}

/** Gathers a stream into what a plain call would have returned. */
async function stream(
  model: LanguageModelV3,
  options: LanguageModelV3CallOptions,
  onDelta: (delta: Delta) => void,
): Promise<Result> {
  const content: LanguageModelV3Content[] = [];
  const blocks = new Map<string, Delta & { providerMetadata?: SharedV3ProviderMetadata }>();
  let warnings: SharedV3Warning[] = [];
  let result: Result | undefined;
  let lastEvent: unknown;
  let usageSoFar: Usage | undefined;

  function extend(type: Delta["type"], id: string, text: string, metadata?: SharedV3ProviderMetadata): void {
    let block = blocks.get(type + id);
    if (!block) {
      block = { type, text: "" };
      blocks.set(type + id, block);
      content.push(block);
    }
    block.text += text;
    // A block's id and its signature may come in different chunks.
    for (const [provider, fields] of Object.entries(metadata ?? {})) {
      const known = block.providerMetadata;
      block.providerMetadata = { ...known, [provider]: { ...known?.[provider], ...fields } };
    }
    if (text !== "") onDelta({ type, text });
  }

  /** Usage that came before the failure may not be all of it. */
  function withUsageSoFar(failure: ModelFailure): ModelFailure {
    if (usageSoFar && !failure.details.usage) Object.assign(failure.details, { usage: usageSoFar, billable: true });
    return failure;
  }

  function read(part: LanguageModelV3StreamPart): void {
    switch (part.type) {
      case "raw":
        // Adapters drop the usage of an event that holds an error.
        lastEvent = part.rawValue;
        usageSoFar = usageBeside(lastEvent) ?? usageSoFar;
        break;
      case "stream-start":
        warnings = part.warnings;
        break;
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const type = part.type.startsWith("text") ? "text" : "reasoning";
        extend(type, part.id, "delta" in part ? part.delta : "", part.providerMetadata);
        if (part.type.endsWith("-end")) blocks.delete(type + part.id);
        break;
      }
      case "tool-call":
        content.push(part);
        break;
      case "error":
        throw failureInside(part.error, lastEvent, { hasAnswered: content.length > 0 });
      case "finish":
        result = { ...part, content, warnings };
    }
  }

  try {
    for await (const part of (await model.doStream({ ...options, includeRawChunks: true })).stream) read(part);
  } catch (error) {
    throw withUsageSoFar(asFailure(error));
  }
  // A stream that is cut cleanly ends with no finish part, or with one that the adapter made up.
  if (!result || (result.finishReason.unified === "other" && result.finishReason.raw === undefined)) {
    const message = "The response stream ended without a finish reason.";
    throw withUsageSoFar(new ModelFailure("transient", message, { billable: true }));
  }
  return result;
}

function toParts(content: LanguageModelV3Content): Part[] {
  const metadata = content.providerMetadata && { metadata: content.providerMetadata };
  switch (content.type) {
    case "text":
    case "reasoning":
      return content.text === "" && !metadata ? [] : [{ type: content.type, text: content.text, ...metadata }];
    case "tool-call":
      return [
        { type: "tool_call", id: content.toolCallId, name: content.toolName, arguments: content.input, ...metadata },
      ];
    default:
      return [];
  }
}

function finishOf({ finishReason: { unified, raw } }: Result, parts: Part[], usage: Usage | null): Finish {
  if (unified === "error" || raw === "error") {
    throw new ModelFailure(
      "transient",
      `The provider ended its answer with ${raw ?? "an error"}.`,
      usage ? { usage } : { billable: true },
    );
  }
  if (unified === "length") return "length";
  if (unified === "content-filter") return "refusal";
  // Some servers say "stop" after calling a tool.
  if (parts.some((part) => part.type === "tool_call")) return "tool_calls";
  return unified === "stop" ? "stop" : "other";
}

function wordsOf(warning: SharedV3Warning): string {
  if (warning.type === "other") return warning.message;
  return warning.details ?? `This model does not support ${warning.feature.replace("stopSequences", "stop")}.`;
}
