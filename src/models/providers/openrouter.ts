import type { MetadataExtractor } from "@ai-sdk/openai-compatible";
import type { LanguageModelV3Message, SharedV3ProviderMetadata } from "@ai-sdk/provider";
import { z } from "zod";
import { withObjectRoot } from "../wire/schemas.ts";
import { compatible, compatibleAdapter } from "./compatible.ts";
import { bearer, type ProviderType } from "./provider.ts";

const Detail = z.record(z.string(), z.json());
type Detail = z.infer<typeof Detail>;

const Holder = z.object({ reasoning_details: z.array(Detail).nullish() }).optional();
const Body = z.object({ choices: z.array(z.object({ message: Holder, delta: Holder })) });

function detailsIn(body: unknown): Detail[] {
  const choice = Body.safeParse(body).data?.choices[0];
  return (choice?.message ?? choice?.delta)?.reasoning_details ?? [];
}

/** A stream sends a block of reasoning in pieces, with its signature last. It must go back whole. */
function addPiece(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  const field = piece.type === "reasoning.text" ? "text" : piece.type === "reasoning.summary" ? "summary" : undefined;
  if (!field || !last || last.type !== piece.type || last.index !== piece.index) {
    details.push(piece);
    return;
  }
  const given = Object.entries(piece).filter(([, value]) => value !== null && value !== "");
  Object.assign(last, Object.fromEntries(given), { [field]: `${last[field] ?? ""}${piece[field] ?? ""}` });
}

const metadataOf = (details: Detail[]): SharedV3ProviderMetadata | undefined =>
  details.length > 0 ? { openrouter: { reasoning_details: details } } : undefined;

const reasoningDetails: MetadataExtractor = {
  extractMetadata: async ({ parsedBody }) => metadataOf(detailsIn(parsedBody)),
  createStreamExtractor() {
    const details: Detail[] = [];
    return {
      processChunk(chunk) {
        for (const piece of detailsIn(chunk)) addPiece(details, piece);
      },
      buildMetadata: () => metadataOf(details),
    };
  },
};

function replayReasoning(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role !== "assistant") return message;
  const details = message.content.find((part) => part.providerOptions?.openrouter)?.providerOptions?.openrouter;
  if (!details) return message;
  const content = message.content.filter((part) => part.type !== "reasoning");
  return { role: "assistant", content, providerOptions: { openaiCompatible: details } };
}

export const openrouter: ProviderType = {
  title: "OpenRouter",
  needs: "key",
  defaultAddress: "https://openrouter.ai/api/v1",
  addressFrom: (env) => env.OPENROUTER_BASE_URL,
  keyVariables: ["OPENROUTER_API_KEY"],
  catalogue: "openrouter",
  logprobs: true,

  async adapter(connection, name) {
    const adapter = await compatibleAdapter(connection, name, {
      metadataExtractor: reasoningDetails,
      fieldsFor: ({ effort, topLogprobs }) => ({
        reasoning: effort && { effort },
        // Otherwise it may pick a host that gives none, and charge for the call.
        provider: topLogprobs === undefined ? undefined : { require_parameters: true },
      }),
    });
    return {
      ...adapter,
      prepare: (options, request) =>
        adapter.prepare(withObjectRoot({ ...options, prompt: options.prompt.map(replayReasoning) }), request),
      contentOf({ content, providerMetadata }) {
        if (!providerMetadata?.openrouter) return content;
        const text = content.map((part) => (part.type === "reasoning" ? part.text : "")).join("");
        const rest = content.filter((part) => part.type !== "reasoning");
        return [{ type: "reasoning", text, providerMetadata: { openrouter: providerMetadata.openrouter } }, ...rest];
      },
    };
  },

  async listModels(connection) {
    // The list is public, so it would not show that the key is wrong.
    await connection.http.json(`${connection.address}/key`, { headers: bearer(connection) });
    return compatible.listModels(connection);
  },
};
