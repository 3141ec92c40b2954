import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3StreamPart,
  SharedV3ProviderMetadata,
  SharedV3Warning,
} from "@ai-sdk/provider";
import type { Usage } from "../../core/models/model.ts";
import type { Client, Result } from "../providers/provider.ts";
import type { Delta } from "../request.ts";
import { asFailure, endedEarly, failureInside, withUsageSoFar } from "./classify.ts";
import { usageBeside } from "./usage.ts";

/** Calls a model through one of the AI SDK's adapters. */
export const sdkClient =
  (model: LanguageModelV3): Client =>
  async (options, _request, onDelta) =>
    onDelta ? stream(model, options, onDelta) : model.doGenerate(options);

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
    throw withUsageSoFar(asFailure(error), usageSoFar);
  }
  // A stream that is cut cleanly ends with no finish part, or with one that the adapter made up.
  if (!result || (result.finishReason.unified === "other" && result.finishReason.raw === undefined)) {
    throw withUsageSoFar(endedEarly(), usageSoFar);
  }
  return result;
}
