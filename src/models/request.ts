import type { Finish, Message, Part, ToolCallPart } from "../core/models/messages.ts";
import type { Usage } from "../core/models/model.ts";
import type { CallParameters } from "../core/models/parameters.ts";
import type { Charge } from "./spending/amount.ts";

export type JsonSchema = Record<string, unknown>;

export interface Tool {
  /** A letter, then letters, digits, `_` or `-`; 64 at most. */
  name: string;
  description: string;
  /** An object at the top, not a union. */
  parameters: JsonSchema;
}

export interface ModelRequest {
  /** Empty texts, results without their call and runs of user messages are mended for the provider. */
  messages: Message[];
  /** Required, so that the worst case is known. It includes reasoning. */
  maxOutputTokens: number;
  /**
   * Set where `maxOutputTokens` is a default that the user didn't choose. The call may then lower it: to what the
   * model's window leaves, and under a tight budget as far as this.
   */
  minOutputTokens?: number;
  /** Asks for this text's embedding instead of a reply. See `embeddingRequest`. */
  textToEmbed?: string;
  parameters?: CallParameters;
  tools?: Tool[];
  /** `none` keeps the tools in the request, for the cache's sake, and forbids calling them. */
  toolChoice?: "auto" | "none";
  /** Asks for JSON of this shape. Not every provider enforces it, so validate the reply. */
  schema?: JsonSchema;
  temperature?: number;
  topP?: number;
  /** Asks for this many alternatives to each token, up to 20. */
  topLogprobs?: number;
  /**
   * For providers that cache only when asked. `true`: the next request will extend this one. `"prefix"`: other
   * requests share this one's tools and system text, and nothing after them.
   */
  cache?: boolean | "prefix";
  /** The `input_tokens` that this model reported for the first so many `messages`. It tightens estimates. */
  counted?: { messages: number; tokens: number };
}

export interface Delta {
  type: "text" | "reasoning";
  text: string;
}

export interface TokenLogprobs {
  token: string;
  logprob: number;
  top_logprobs: Array<{ token: string; logprob: number }>;
}

/** What a provider answered. */
export interface Answer {
  /** In order, and to be replayed as they are. */
  parts: Part[];
  /** Set for a request with a `textToEmbed`. */
  embedding?: number[];
  finish: Finish;
  /** The provider's own word for `finish`. */
  rawFinish: string | null;
  /** Null where the provider reported none, which is not zero. */
  usage: Usage | null;
  /** The cost that the provider itself states, where it does. */
  billedUsd: number | null;
  /** The output limit that was sent: `maxOutputTokens`, or less where the call lowered it. */
  outputLimit: number;
  /** Null where they were not asked for, or the model has none. */
  logprobs: TokenLogprobs[] | null;
  /** Such as a parameter that the model ignores. */
  warnings: string[];
}

export interface Reply extends Answer {
  text: string;
  toolCalls: ToolCallPart[];
  /** Null where the price or the usage is unknown. */
  costUsd: number | null;
  /** Without the time spent waiting for budget or for the limiter. */
  latencyMs: number;
  /** For `account.settle`. */
  charge: Charge;
}
