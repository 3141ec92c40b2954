import type {
  JSONValue,
  LanguageModelV3Content,
  LanguageModelV3FinishReason,
  LanguageModelV3Usage,
} from "@ai-sdk/provider";
import { z } from "zod";
import { newId } from "../../../core/ids.ts";
import { isJsonObject } from "../../../core/json.ts";
import type { ModelFailure } from "../../failure.ts";
import type { Result } from "../../providers/provider.ts";
import type { Delta } from "../../request.ts";
import { failureInside } from "../classify.ts";

const Text = z.string().nullish();
const Count = z.number().nullish();
/** A reply is parsed JSON, so a field that is only passed on needs no second walk. */
const AnyJson = z.custom<JSONValue>();

const ToolCallPiece = z.object({
  index: Count,
  id: Text,
  function: z.object({ name: Text, arguments: z.unknown().optional() }).nullish(),
  extra_content: z.object({ google: z.object({ thought_signature: Text }).nullish() }).nullish(),
});

/** Mistral's reasoning models, and gateways in front of them, give content as typed blocks. */
const Block = z.object({
  type: z.string(),
  text: Text,
  thinking: z.array(z.object({ text: Text })).catch([]),
});

/** A whole message, or a stream's next piece of one. */
const Message = z.object({
  content: z.union([z.string(), z.array(Block)]).nullish(),
  refusal: z.unknown().optional(),
  reasoning_content: Text,
  reasoning: Text,
  tool_calls: z.array(ToolCallPiece).nullish(),
});

const ChatUsage = z
  .object({
    prompt_tokens: Count,
    completion_tokens: Count,
    prompt_tokens_details: z.object({ cached_tokens: Count }).catchall(AnyJson).nullish(),
  })
  .catchall(AnyJson);

const Chunk = z.object({
  error: z.unknown().optional(),
  choices: z.array(z.object({ message: Message.nullish(), delta: Message.nullish(), finish_reason: Text })).nullish(),
  usage: ChatUsage.nullish(),
});

const FINISH_REASONS = new Map<unknown, LanguageModelV3FinishReason["unified"]>([
  ["stop", "stop"],
  ["length", "length"],
  ["content_filter", "content-filter"],
  ["tool_calls", "tool-calls"],
  ["function_call", "tool-calls"],
]);

interface ToolCall {
  index: number | null | undefined;
  id: string;
  name: string;
  arguments: string;
  signature?: string;
}

export interface ReplyListener {
  onDelta?(delta: Delta): void;
  /** Told where the server departs from the protocol. */
  onRepair(what: string): void;
}

export const unreadable = (text: string, body?: unknown): ModelFailure =>
  failureInside({ message: `The provider's answer could not be read: ${text.slice(0, 1000)}` }, body);

/** Puts a reply together from its stream's events. A whole reply is read as a stream of one. */
export function createReplyReader({ onDelta, onRepair }: ReplyListener) {
  const texts: Delta[] = [];
  const calls: ToolCall[] = [];
  let finishReason: string | undefined;
  let usage: z.infer<typeof ChatUsage> | undefined;
  let refused = false;
  let hasChoice = false;

  function addText(type: Delta["type"], text: string | null | undefined): void {
    if (!text) return;
    const last = texts.at(-1);
    if (last?.type === type) last.text += text;
    else texts.push({ type, text });
    onDelta?.({ type, text });
  }

  /** Some servers number no call, and some give every call the number 0. A name under a new id starts one anyway. */
  function callContinuedBy({ index, id, function: piece }: z.infer<typeof ToolCallPiece>): ToolCall | undefined {
    if (typeof index !== "number") {
      return id ? calls.find((call) => call.id === id) : piece?.name ? undefined : calls.at(-1);
    }
    const call = calls.findLast((each) => each.index === index);
    return piece?.name && id && call?.name && call.id && call.id !== id ? undefined : call;
  }

  function addCall(piece: z.infer<typeof ToolCallPiece>, isWhole: boolean): void {
    const continued = isWhole ? undefined : callContinuedBy(piece);
    const call = continued ?? { index: piece.index, id: "", name: "", arguments: "" };
    if (!continued) calls.push(call);
    call.id ||= piece.id ?? "";
    call.name ||= piece.function?.name ?? "";
    call.signature ??= piece.extra_content?.google?.thought_signature ?? undefined;
    const given = piece.function?.arguments ?? "";
    if (isJsonObject(given)) onRepair("It sends tool arguments as an object.");
    call.arguments += typeof given === "string" ? given : JSON.stringify(given);
  }

  function addMessage(message: z.infer<typeof Message>, isWhole: boolean): void {
    const { content, refusal } = message;
    addText("reasoning", message.reasoning_content ?? message.reasoning);
    if (!Array.isArray(content)) addText("text", content);
    else {
      for (const block of content) {
        for (const { text } of block.thinking) addText("reasoning", text);
        if (block.type === "text") addText("text", block.text);
      }
    }
    if (typeof refusal === "string" && refusal !== "") {
      refused = true;
      addText("text", refusal);
    }
    for (const piece of message.tool_calls ?? []) addCall(piece, isWhole);
  }

  return {
    /** `json` is `text`, parsed. Throws a `ModelFailure` if it is an error, or no chunk at all. */
    add(json: unknown, text: string): void {
      const { data: chunk } = Chunk.safeParse(json);
      if (!chunk) throw unreadable(text, json);
      if (chunk.error) throw failureInside(chunk.error, json, { hasAnswered: texts.length + calls.length > 0 });
      usage = chunk.usage ?? usage;
      const choice = chunk.choices?.[0];
      const message = choice?.delta ?? choice?.message;
      if (message) addMessage(message, !choice?.delta);
      hasChoice ||= Boolean(message);
      finishReason = choice?.finish_reason || finishReason;
    },

    hasChoice: (): boolean => hasChoice,
    hasFinished: (): boolean => finishReason !== undefined,
    usageSoFar: (): unknown => usage,

    result(): Result {
      if (calls.some(({ name }) => name === "")) throw unreadable("a tool call has no name.", { usage });
      const unified = FINISH_REASONS.get(finishReason ?? "stop") ?? "other";
      return {
        content: [...texts, ...calls.map(contentOfCall)],
        finishReason: { unified: refused && unified === "stop" ? "content-filter" : unified, raw: finishReason },
        usage: usageFrom(usage),
        warnings: [],
      };
    },
  };
}

const contentOfCall = ({ id, name, arguments: input, signature }: ToolCall): LanguageModelV3Content => ({
  type: "tool-call",
  toolCallId: id || newId("call"),
  toolName: name,
  input,
  providerMetadata: signature ? { server: { thoughtSignature: signature } } : undefined,
});

const usageFrom = (raw: z.infer<typeof ChatUsage> | undefined): LanguageModelV3Usage => ({
  inputTokens: {
    total: raw?.prompt_tokens ?? undefined,
    noCache: undefined,
    cacheRead: raw?.prompt_tokens_details?.cached_tokens ?? undefined,
    cacheWrite: undefined,
  },
  outputTokens: { total: raw?.completion_tokens ?? undefined, text: undefined, reasoning: undefined },
  raw,
});
