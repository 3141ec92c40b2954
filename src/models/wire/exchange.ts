import type { LanguageModelV3CallOptions, LanguageModelV3Content, SharedV3Warning } from "@ai-sdk/provider";
import type { Finish, Part } from "../../core/models/messages.ts";
import type { Usage } from "../../core/models/model.ts";
import { ModelFailure } from "../failure.ts";
import type { Adapter, AdapterRequest, Result } from "../providers/provider.ts";
import type { Answer, Delta } from "../request.ts";
import { adaptOptions, withoutSystemRole } from "./dialect.ts";
import { usageOf } from "./usage.ts";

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
  const streams = onDelta && !request.adaptations.includes("no_stream");
  const result = await adapter.client(options, request, streams ? onDelta : undefined);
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
