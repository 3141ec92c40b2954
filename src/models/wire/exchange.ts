import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3FinishReason,
  LanguageModelV3GenerateResult,
  LanguageModelV3Usage,
  SharedV3ProviderMetadata,
  SharedV3Warning,
} from "@ai-sdk/provider";
import type { Finish, Part } from "../../core/models/messages.ts";
import type { Usage } from "../../core/models/model.ts";
import { ModelFailure } from "../failure.ts";
import type { Adapter, AdapterRequest } from "../providers/provider.ts";
import type { Answer, Delta } from "../request.ts";
import { failureFrom } from "./classify.ts";

type Result = LanguageModelV3GenerateResult;

/** Sends one request through an adapter, streamed if there is an `onDelta`. */
export async function exchange(
  adapter: Adapter,
  request: AdapterRequest,
  plainOptions: LanguageModelV3CallOptions,
  onDelta?: (delta: Delta) => void,
): Promise<Answer> {
  const options = adapter.prepare?.(plainOptions, request) ?? plainOptions;
  const result = await (onDelta ? stream(adapter.model, options, onDelta) : adapter.model.doGenerate(options));
  const parts = (adapter.contentOf?.(result) ?? result.content).flatMap(toParts);
  return {
    parts,
    finish: finishOf(result.finishReason, parts),
    rawFinish: result.finishReason.raw ?? null,
    usage: usageOf(result.usage),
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

  for await (const part of (await model.doStream(options)).stream) {
    switch (part.type) {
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
        throw failureFrom(part.error);
      case "finish":
        result = { ...part, content, warnings };
    }
  }
  // A stream that is cut cleanly ends with no finish part, or with one that the adapter made up.
  if (!result || (result.finishReason.unified === "other" && result.finishReason.raw === undefined)) {
    throw new ModelFailure("transient", "The response stream ended without a finish reason.", { billable: true });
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

function finishOf({ unified, raw }: LanguageModelV3FinishReason, parts: Part[]): Finish {
  if (unified === "error" || raw === "error") {
    throw new ModelFailure("transient", `The provider ended its answer with ${raw ?? "an error"}.`, { billable: true });
  }
  if (unified === "length") return "length";
  if (unified === "content-filter") return "refusal";
  // Some servers say "stop" after calling a tool.
  if (parts.some((part) => part.type === "tool_call")) return "tool_calls";
  return unified === "stop" ? "stop" : "other";
}

const count = (tokens: number | undefined): number => Math.max(0, Math.round(tokens ?? 0));

/** Adapters fill a missing count with zero. Half a count would pass for the whole bill, so it is taken as none. */
function usageOf({ inputTokens, outputTokens, raw }: LanguageModelV3Usage): Usage | null {
  const input_tokens = count(inputTokens.total);
  // Some servers count reasoning only in the total.
  const rest = typeof raw?.total_tokens === "number" ? raw.total_tokens - input_tokens : 0;
  const output_tokens = count(Math.max(outputTokens.total ?? 0, rest));
  const lacksOutput = output_tokens === 0 && raw?.prompt_tokens !== undefined && raw.completion_tokens !== 0;
  if (input_tokens === 0 || lacksOutput) return null;
  return {
    input_tokens,
    output_tokens,
    cache_read_tokens: count(inputTokens.cacheRead),
    cache_write_tokens: count(inputTokens.cacheWrite),
  };
}

function wordsOf(warning: SharedV3Warning): string {
  if (warning.type === "other") return warning.message;
  return warning.details ?? `This model does not support ${warning.feature.replace("stopSequences", "stop")}.`;
}
