import type { EmbeddingModelV3 } from "@ai-sdk/provider";
import { z } from "zod";
import { parseJson } from "../../core/json.ts";
import { ModelFailure } from "../failure.ts";
import type { Answer, ModelRequest } from "../request.ts";
import type { Http } from "./http.ts";

/** Embeds one text, since several providers take no more at a time. `tokens` is unset where the provider counts none. */
export type Embed = (text: string, signal: AbortSignal) => Promise<{ vector: number[]; tokens?: number }>;

/** It goes the way of any other call, and so is reserved, limited and priced like one. */
export const embeddingRequest = (text: string): ModelRequest => ({
  messages: [],
  maxOutputTokens: 0,
  textToEmbed: text,
});

const Body = z.object({
  data: z.tuple([z.object({ embedding: z.array(z.number()).min(1) })]),
  usage: z
    .object({ prompt_tokens: z.number().int().min(0) })
    .optional()
    .catch(undefined),
});

/** OpenAI's route, which most other servers have too. */
export const embedAt =
  (http: Http, url: string, headers: Record<string, string>, model: string): Embed =>
  async (text, signal) => {
    const content = await http.post(url, { headers, body: { model, input: [text] }, signal });
    const { data } = Body.safeParse(Buffer.isBuffer(content) ? parseJson(content.toString()) : undefined);
    if (data) return { vector: data.data[0].embedding, tokens: data.usage?.prompt_tokens };
    const message = `${url} gave no embedding. Check that ${model} is an embedding model.`;
    throw new ModelFailure("unavailable", message, { billable: true });
  };

export const sdkEmbed =
  (model: () => EmbeddingModelV3): Embed =>
  async (text, abortSignal) => {
    const { embeddings, usage } = await model().doEmbed({ values: [text], abortSignal });
    return { vector: embeddings[0] ?? [], tokens: Number.isFinite(usage?.tokens) ? usage?.tokens : undefined };
  };

export const answerOf = ({ vector, tokens }: Awaited<ReturnType<Embed>>): Answer => ({
  parts: [],
  embedding: vector,
  finish: "stop",
  rawFinish: null,
  usage:
    tokens === undefined
      ? null
      : { input_tokens: tokens, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 },
  billedUsd: null,
  outputLimit: 0,
  logprobs: null,
  warnings: [],
});
