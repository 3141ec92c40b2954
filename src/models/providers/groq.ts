import { isStrict, withObjectRoot, withToolsOverSchema } from "../wire/schemas.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import { listCompatibleModels } from "./compatible.ts";
import type { ProviderType } from "./provider.ts";

export const groq: ProviderType = {
  title: "Groq",
  needs: "key",
  defaultAddress: "https://api.groq.com/openai/v1",
  // Groq's own SDKs take this variable without the path.
  addressFrom: (env) => env.GROQ_BASE_URL?.replace(/(?<=.)(\/v1)?\/*$/, (_, version) => version ?? "/openai/v1"),
  keyVariables: ["GROQ_API_KEY"],
  catalogue: "groq",
  logprobs: false,
  efforts: ["none", "low", "medium", "high"],

  async adapter({ address, key, http }, name) {
    const { createGroq } = await import("@ai-sdk/groq");
    const hasNoLevels = name.endsWith("qwen3-32b");
    return {
      client: sdkClient(createGroq({ baseURL: address, apiKey: key ?? "", fetch: http.fetch })(name)),
      prepare: (options, { schema, effort }) => ({
        ...withObjectRoot(withToolsOverSchema(options)),
        providerOptions: {
          groq: {
            strictJsonSchema: isStrict(schema),
            reasoningEffort: hasNoLevels && effort && effort !== "none" ? "default" : effort,
          },
        },
      }),
    };
  },

  listModels: listCompatibleModels,
};
