import { sdkEmbed } from "../wire/embeddings.ts";
import { isStrict, withObjectRoot, withToolsOverSchema } from "../wire/schemas.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import { listCompatibleModels } from "./compatible.ts";
import type { ProviderType } from "./provider.ts";

export const mistral: ProviderType = {
  title: "Mistral",
  needs: "key",
  defaultAddress: "https://api.mistral.ai/v1",
  addressFrom: (env) => env.MISTRAL_BASE_URL,
  keyVariables: ["MISTRAL_API_KEY"],
  catalogue: "mistral",
  logprobs: false,
  efforts: ["none", "high"],

  async adapter({ address, key, http }, name) {
    const { createMistral } = await import("@ai-sdk/mistral");
    const provider = createMistral({ baseURL: address, apiKey: key ?? "", fetch: http.fetch });
    return {
      client: sdkClient(provider(name)),
      embed: sdkEmbed(() => provider.embeddingModel(name)),
      prepare: (options, { schema, effort }) => ({
        ...withObjectRoot(withToolsOverSchema(options)),
        providerOptions: { mistral: { strictJsonSchema: isStrict(schema), reasoningEffort: effort } },
      }),
    };
  },

  listModels: listCompatibleModels,
};
