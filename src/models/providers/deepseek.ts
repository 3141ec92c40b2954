import type { LanguageModelV3Message } from "@ai-sdk/provider";
import { withJsonMode, withToolsOverSchema } from "../wire/schemas.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import { chatLogprobsOf, listCompatibleModels } from "./compatible.ts";
import type { ProviderType } from "./provider.ts";

/** In thinking mode every earlier reply must have its reasoning. An empty one will do for what a summary has dropped. */
const withReasoning = (message: LanguageModelV3Message): LanguageModelV3Message =>
  message.role === "assistant" && !message.content.some(({ type }) => type === "reasoning")
    ? { ...message, content: [{ type: "reasoning", text: "" }, ...message.content] }
    : message;

export const deepseek: ProviderType = {
  title: "DeepSeek",
  needs: "key",
  defaultAddress: "https://api.deepseek.com",
  addressFrom: (env) => env.DEEPSEEK_BASE_URL,
  keyVariables: ["DEEPSEEK_API_KEY"],
  catalogue: "deepseek",
  logprobs: true,
  efforts: ["none", "low", "high", "xhigh"],

  async adapter({ address, key, http }, name) {
    const { createDeepSeek } = await import("@ai-sdk/deepseek");
    return {
      client: sdkClient(createDeepSeek({ baseURL: address, apiKey: key ?? "", fetch: http.fetch })(name)),
      prepare(plain, { effort, topLogprobs }) {
        const options = withJsonMode(withToolsOverSchema(plain));
        const thinking = effort && { type: effort === "none" ? "disabled" : "enabled" };
        const reasoningEffort = effort === "none" ? undefined : effort?.replace("xhigh", "max");
        return {
          ...options,
          prompt: options.prompt.map(withReasoning),
          providerOptions: { deepseek: { thinking, reasoningEffort, topLogprobs } },
        };
      },
      logprobsOf: chatLogprobsOf,
    };
  },

  listModels: listCompatibleModels,
};
