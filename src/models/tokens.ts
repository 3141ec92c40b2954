import type { Message } from "../core/models/messages.ts";
import { WEIGHT_PER_TOKEN, weightOf } from "../core/models/weight.ts";
import type { ModelRequest } from "./request.ts";

type Input = Pick<ModelRequest, "messages" | "tools" | "schema" | "counted" | "textToEmbed">;

/** What a chat template puts around a message or a request. */
const FRAME = "<|im_start|>assistant\n<|im_end|>";
/** Providers explain tools and schemas to the model in a hidden prompt of their own. */
const HIDDEN_PROMPT_FRAMES = 20;

/** The tokens of a text, erring high. */
export const estimateTokens = (text: string): number => Math.ceil(weightOf(text) / WEIGHT_PER_TOKEN);

/** The input tokens of a request, erring high. */
export const estimateInputTokens = (input: Input): number => measure(input, estimateTokens);

/** The most input tokens that a request can be billed for: no token is shorter than a byte. */
export const mostInputTokens = (input: Input): number => measure(input, Buffer.byteLength);

function measure(
  { messages, tools, schema, counted, textToEmbed = "" }: Input,
  size: (text: string) => number,
): number {
  const frame = size(FRAME);
  let tokens = frame + (counted?.tokens ?? 0) + size(textToEmbed);
  for (const message of messages.slice(counted?.messages)) tokens += frame + size(textOf(message));
  if (counted || !(tools?.length || schema)) return tokens;
  return tokens + HIDDEN_PROMPT_FRAMES * frame + size(JSON.stringify([tools, schema]));
}

// Hidden reasoning travels in a part's metadata, and is billed as input.
const textOf = (message: Message): string =>
  message.role === "assistant" ? JSON.stringify(message.parts) : message.text;
