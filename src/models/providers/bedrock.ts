import type { LanguageModelV3Message } from "@ai-sdk/provider";
import { ModelFailure } from "../failure.ts";
import { familyOf } from "../families.ts";
import { sdkEmbed } from "../wire/embeddings.ts";
import { markForCache } from "../wire/prompt.ts";
import { withObjectRoot, withSchemaInPrompt } from "../wire/schemas.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import { claudeThinking } from "./anthropic.ts";
import type { Adapter, Host, ProviderType } from "./provider.ts";

const CACHE_POINT = { bedrock: { cachePoint: { type: "default" } } };

const regionOf = (env: Host["env"]): string => env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";

/** Bedrock can't forbid tool calls, and without tools its adapter would drop every earlier call and result. */
function toolsAsText(message: LanguageModelV3Message): LanguageModelV3Message {
  if (message.role === "tool") {
    const results = message.content.flatMap((part) =>
      part.type === "tool-result" && "value" in part.output ? `Result of ${part.toolName}: ${part.output.value}` : [],
    );
    return { role: "user", content: [{ type: "text", text: results.join("\n\n") }] };
  }
  if (message.role !== "assistant") return message;
  const texts = message.content.flatMap((part) => {
    if (part.type === "tool-call") return `Called ${part.toolName} with ${JSON.stringify(part.input)}`;
    return part.type === "text" ? part.text : [];
  });
  return { role: "assistant", content: [{ type: "text", text: texts.join("\n\n") }] };
}

function prepareForBedrock(name: string): Adapter["prepare"] {
  const family = familyOf(name);
  const isClaude = name.includes("claude");
  // The others refuse a cache point.
  const caches = /nova|claude-(?!3-(haiku|sonnet|opus|5-sonnet)|v2|instant)/.test(name);
  return (given, request) => {
    const { effort, cache, toolChoice, maxOutputTokens } = request;
    const plain =
      toolChoice === "none"
        ? { ...given, tools: undefined, toolChoice: undefined, prompt: given.prompt.map(toolsAsText) }
        : given;
    const thinking = isClaude ? claudeThinking(family, request) : {};
    // A schema is sent as a forced tool call, which most other models refuse, and Claude does while it thinks.
    const options = isClaude && !thinking.budgetTokens ? withObjectRoot(plain) : withSchemaInPrompt(plain);
    const level = effort === "none" ? undefined : effort?.replace("minimal", "low");
    const reasoningConfig = isClaude
      ? { type: thinking.type, budgetTokens: thinking.budgetTokens, maxReasoningEffort: thinking.effort }
      : level && { type: "enabled", maxReasoningEffort: level };
    // The adapter sends nothing for this, and the newest models think unless told.
    const additionalModelRequestFields = thinking.type === "disabled" ? { thinking: { type: "disabled" } } : undefined;
    const { temperature, topP } = options;
    const dropsSampling = family.temperature === "never" && (temperature ?? topP) !== undefined;
    if (dropsSampling) request.warn("This model does not support temperature or top_p.");
    return {
      ...options,
      ...(dropsSampling && { temperature: undefined, topP: undefined }),
      // The adapter adds the thinking budget to the limit.
      maxOutputTokens: maxOutputTokens - (thinking.budgetTokens ?? 0),
      prompt: markForCache(options.prompt, caches && cache, CACHE_POINT),
      providerOptions: { bedrock: { reasoningConfig, additionalModelRequestFields } },
    };
  };
}

export const bedrock: ProviderType = {
  title: "Amazon Bedrock",
  needs: "key",
  addressFrom: (env) =>
    env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME || `https://bedrock-runtime.${regionOf(env)}.amazonaws.com`,
  keyVariables: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY"],
  secretVariables: ["AWS_SESSION_TOKEN"],
  hints: {
    address: "It names the region. Leave it empty for the one shown.",
    key: "A Bedrock API key. For IAM credentials, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY instead.",
  },
  catalogue: "aws",
  hasOwnNames: true,
  logprobs: false,

  // The adapter can sign too, but `extra_body` changes the request after that.
  authorizer({ address, key, keyVariable }, env) {
    if (keyVariable !== "AWS_SECRET_ACCESS_KEY") return undefined;
    const cache = new Map<string, ArrayBuffer>();
    return async (url, { headers: { authorization: _, ...headers } = {}, body }) => {
      const accessKeyId = env.AWS_ACCESS_KEY_ID?.trim();
      if (!accessKeyId)
        throw new ModelFailure("bad_key", "AWS_SECRET_ACCESS_KEY is set, and AWS_ACCESS_KEY_ID is not.");
      const { AwsV4Signer } = await import("aws4fetch");
      const signed = await new AwsV4Signer({
        url,
        method: "POST",
        headers,
        body,
        service: "bedrock",
        region: /bedrock-runtime(?:-fips)?\.([\w-]+)\./.exec(address ?? "")?.[1] ?? regionOf(env),
        accessKeyId,
        secretAccessKey: key ?? "",
        sessionToken: env.AWS_SESSION_TOKEN?.trim() || undefined,
        cache,
      }).sign();
      return Object.fromEntries(signed.headers);
    };
  },

  async adapter({ address, http, key }, name) {
    const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
    // With a key, the adapter looks for no other credentials.
    const provider = createAmazonBedrock({ baseURL: address, apiKey: key ?? "", fetch: http.fetch });
    return {
      client: sdkClient(provider(name)),
      prepare: prepareForBedrock(name),
      embed: sdkEmbed(() => provider.embeddingModel(name)),
    };
  },
};
