import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3GenerateResult,
  LanguageModelV3Message,
  LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import { z } from "zod";
import type { Message, Part } from "../../core/models/messages.ts";
import { splitModelName } from "../../core/models/model.ts";
import { PRACTICE_ASSISTANT, PRACTICE_CLASSIFIER } from "../../core/models/practice.ts";
import { ModelFailure } from "../failure.ts";
import type { ModelRequest } from "../request.ts";
import { estimateInputTokens, estimateTokens } from "../tokens.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import type { Host, ProviderType } from "./provider.ts";

const WINDOW = 200_000;

/** Multiplies every delay. They are there only so that a person can follow what happens. */
const Pace = z.coerce.number().min(0).max(100).catch(1);

interface Player {
  answer(request: ModelRequest): Part[];
  firstWordMs: number;
  wordMs: number;
}

async function playerNamed(name: string): Promise<Player> {
  if (name.endsWith("assistant")) {
    const { respond } = await import("../../practice/agent/respond.ts");
    return { answer: respond, firstWordMs: 700, wordMs: 45 };
  }
  if (name.endsWith("classifier")) {
    const { classify } = await import("../../practice/classifier/classify.ts");
    return { answer: ({ messages }) => [{ type: "text", text: classify(messages) }], firstWordMs: 100, wordMs: 0 };
  }
  const message = `There is no model practice/${name}. Use ${PRACTICE_CLASSIFIER} or ${PRACTICE_ASSISTANT}.`;
  throw new ModelFailure("unavailable", message);
}

function messagesOf(message: LanguageModelV3Message): Message[] {
  switch (message.role) {
    case "system":
      return [{ role: "system", text: message.content }];
    case "user":
      return message.content.flatMap((part) => (part.type === "text" ? { role: "user", text: part.text } : []));
    case "assistant": {
      const parts = message.content.flatMap((part): Part[] => {
        if (part.type !== "tool-call") return part.type === "text" ? [{ type: "text", text: part.text }] : [];
        return [{ type: "tool_call", id: part.toolCallId, name: part.toolName, arguments: JSON.stringify(part.input) }];
      });
      return [{ role: "assistant", parts }];
    }
    case "tool":
      return message.content.flatMap((part) => {
        if (part.type !== "tool-result" || (part.output.type !== "text" && part.output.type !== "error-text"))
          return [];
        const { toolCallId: call_id, toolName: name, output } = part;
        return { role: "tool", call_id, name, text: output.value, is_error: output.type === "error-text" };
      });
  }
}

/** The practice models know only what any provider is sent. */
const requestOf = ({
  prompt,
  tools = [],
  toolChoice,
  maxOutputTokens = 0,
}: LanguageModelV3CallOptions): ModelRequest => ({
  messages: prompt.flatMap(messagesOf),
  tools: tools.flatMap((tool) =>
    tool.type === "function"
      ? { name: tool.name, description: tool.description ?? "", parameters: { ...tool.inputSchema } }
      : [],
  ),
  toolChoice: toolChoice?.type === "none" ? "none" : "auto",
  maxOutputTokens,
});

function resultOf(request: ModelRequest, parts: Part[]): LanguageModelV3GenerateResult {
  const written = parts.map((part) => (part.type === "tool_call" ? part.name + part.arguments : part.text)).join("");
  const [input, output] = [estimateInputTokens(request), Math.min(estimateTokens(written), request.maxOutputTokens)];
  return {
    content: parts.map((part) =>
      part.type === "tool_call"
        ? { type: "tool-call", toolCallId: part.id, toolName: part.name, input: part.arguments }
        : part,
    ),
    finishReason: { unified: "stop", raw: "stop" },
    usage: {
      inputTokens: { total: input, noCache: input, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: output, text: output, reasoning: 0 },
    },
    warnings: [],
  };
}

function modelOf(name: string, player: Player, { clock, env }: Host): LanguageModelV3 {
  const pace = Pace.parse(env.WHETSTONE_PRACTICE_PACE);

  async function doGenerate(options: LanguageModelV3CallOptions): Promise<LanguageModelV3GenerateResult> {
    if (pace > 0) await clock.sleep(player.firstWordMs * pace, options.abortSignal);
    const request = requestOf(options);
    return resultOf(request, player.answer(request));
  }

  async function write(
    stream: ReadableStreamDefaultController<LanguageModelV3StreamPart>,
    options: LanguageModelV3CallOptions,
  ): Promise<void> {
    const { content, finishReason, usage } = await doGenerate(options);
    for (const part of content) {
      if (part.type === "tool-call") stream.enqueue(part);
      for (const delta of part.type === "text" ? part.text.split(/(?<= )/) : []) {
        stream.enqueue({ type: "text-delta", id: "text", delta });
        if (pace > 0) await clock.sleep(player.wordMs * pace, options.abortSignal);
      }
    }
    stream.enqueue({ type: "finish", finishReason, usage });
    stream.close();
  }

  const doStream: LanguageModelV3["doStream"] = async (options) => ({
    stream: new ReadableStream({ start: (stream) => write(stream, options) }),
  });
  return { specificationVersion: "v3", provider: "practice", modelId: name, supportedUrls: {}, doGenerate, doStream };
}

export const practice: ProviderType = {
  title: "Practice (simulation)",
  needs: "none",
  price: { input: 0, output: 0 },
  logprobs: false,
  efforts: [],

  adapter: async (_, name, host) => ({ client: sdkClient(modelOf(name, await playerNamed(name), host)) }),
  listModels: async () =>
    [PRACTICE_ASSISTANT, PRACTICE_CLASSIFIER].map((model) => ({ name: splitModelName(model).name, window: WINDOW })),
};
