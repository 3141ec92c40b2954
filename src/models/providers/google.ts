import { z } from "zod";
import { thinkingBudget } from "../abilities.ts";
import { familyOf } from "../families.ts";
import { sdkEmbed } from "../wire/embeddings.ts";
import { withToolsOverSchema } from "../wire/schemas.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import { type Adapter, type ProviderType, parseListing, Window } from "./provider.ts";

/** The least that every Gemini 2.5 model takes. */
const MIN_THINKING_BUDGET = 512;

const Listing = z.object({
  models: z.array(
    z.object({ name: z.string(), inputTokenLimit: Window, supportedGenerationMethods: z.array(z.string()).optional() }),
  ),
});

export function prepareForGemini(name: string): Adapter["prepare"] {
  const { usesThinkingBudget } = familyOf(name);
  const takesSchemaWithTools = !/gemini-[12]\b|gemma/.test(name);
  return (plain, { effort, maxOutputTokens }) => {
    const options = takesSchemaWithTools ? plain : withToolsOverSchema(plain);
    if (effort === undefined) return options;
    const thinkingConfig = usesThinkingBudget
      ? {
          thinkingBudget:
            effort === "none" ? 0 : Math.max(MIN_THINKING_BUDGET, thinkingBudget(effort, maxOutputTokens)),
        }
      : { thinkingLevel: effort === "none" ? "minimal" : effort };
    return { ...options, providerOptions: { google: { thinkingConfig } } };
  };
}

export const google: ProviderType = {
  title: "Google Gemini",
  needs: "key",
  defaultAddress: "https://generativelanguage.googleapis.com/v1beta",
  // Google's own SDKs take this variable without the version.
  addressFrom: (env) => env.GOOGLE_GEMINI_BASE_URL?.replace(/(?<=.)(\/v1beta)?\/*$/, "/v1beta"),
  keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
  catalogue: "google",
  logprobs: false,
  freeFormObjects: false,

  async adapter({ address, key, http }, name) {
    const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
    const provider = createGoogleGenerativeAI({ baseURL: address, apiKey: key ?? "", fetch: http.fetch });
    return {
      client: sdkClient(provider(name)),
      embed: sdkEmbed(() => provider.embeddingModel(name)),
      prepare: prepareForGemini(name),
    };
  },

  async listModels(connection) {
    const headers = { "x-goog-api-key": connection.key ?? "" };
    const body = await connection.http.json(`${connection.address}/models?pageSize=1000`, { headers });
    return parseListing(Listing, body, connection)
      .models.filter((model) => model.supportedGenerationMethods?.includes("generateContent") ?? true)
      .map((model) => ({ name: model.name.replace(/^models\//, ""), window: model.inputTokenLimit }));
  },
};
