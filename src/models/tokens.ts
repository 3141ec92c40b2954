import type { Message } from "../core/models/messages.ts";
import type { ModelRequest } from "./request.ts";

type Input = Pick<ModelRequest, "messages" | "tools" | "schema" | "counted">;

/** What a chat template puts around a message, a call or a request. */
const FRAME_BYTES = 24;
/** Providers explain tools and schemas to the model in a hidden prompt of their own. */
const HIDDEN_PROMPT_BYTES = 600;
/** English takes about four bytes a token, and JSON about three. */
const BYTES_PER_TOKEN = 3;

/** The tokens of a text, erring high. */
export const estimateTokens = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

/** The input tokens of a request, erring high. */
export const estimateInputTokens = (input: Input): number =>
  (input.counted?.tokens ?? 0) + Math.ceil(uncountedBytes(input) / BYTES_PER_TOKEN);

/** The most input tokens that a request can be billed for: no token is shorter than a byte. */
export const mostInputTokens = (input: Input): number => (input.counted?.tokens ?? 0) + uncountedBytes(input);

function uncountedBytes({ messages, tools, schema, counted }: Input): number {
  let bytes = FRAME_BYTES;
  for (const message of messages.slice(counted?.messages)) bytes += FRAME_BYTES + bytesOf(message);
  if (counted || !(tools?.length || schema)) return bytes;
  return bytes + HIDDEN_PROMPT_BYTES + Buffer.byteLength(JSON.stringify([tools, schema]));
}

function bytesOf(message: Message): number {
  if (message.role !== "assistant") return Buffer.byteLength(message.text);
  // Hidden reasoning travels in a part's metadata, and is billed as input.
  return Buffer.byteLength(JSON.stringify(message.parts));
}
