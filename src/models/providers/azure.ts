import { familyOf } from "../families.ts";
import { sdkEmbed } from "../wire/embeddings.ts";
import { isStrict, withObjectRoot } from "../wire/schemas.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import { chatLogprobsOf } from "./compatible.ts";
import { responsesAdapter } from "./openai.ts";
import type { Adapter, Connection, ProviderType } from "./provider.ts";

const API_VERSION = "2024-10-21";

/** The portal shows the resource's address, or that of its API, or one as far as a deployment's route. */
const rootOf = (address: string): string =>
  `${address.replace(/(\/openai)?(\/(v1|deployments\/[^/]+))?(\/responses)?$/, "")}/openai`;

/** The dated version of the API that the address asks for, or null for today's `/v1`. */
function datedVersion({ address, apiVersion }: Connection): string | null {
  if (/^\d{4}-/.test(apiVersion ?? "")) return apiVersion;
  return address.includes("/deployments/") ? API_VERSION : null;
}

function prepareForChat(name: string): Adapter["prepare"] {
  const { reasonsByDefault = false } = familyOf(name);
  return (options, { schema, topLogprobs, effort, adaptations, maxOutputTokens }) => {
    const reasons = effort === undefined ? reasonsByDefault : effort !== "none";
    // Reasoning models refuse max_tokens, and early versions of the API know nothing else.
    const isNewLimit = reasons || adaptations.includes("max_completion_tokens");
    return {
      ...withObjectRoot(options),
      maxOutputTokens: isNewLimit ? undefined : maxOutputTokens,
      providerOptions: {
        openai: {
          maxCompletionTokens: isNewLimit ? maxOutputTokens : undefined,
          strictJsonSchema: isStrict(schema),
          logprobs: topLogprobs,
          reasoningEffort: effort,
        },
      },
    };
  };
}

export const azure: ProviderType = {
  title: "Azure OpenAI",
  needs: "key",
  addressFrom: (env) =>
    env.AZURE_OPENAI_ENDPOINT || (env.AZURE_RESOURCE_NAME && `https://${env.AZURE_RESOURCE_NAME}.openai.azure.com`),
  keyVariables: ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"],
  hints: {
    address: "The resource's endpoint, as the Azure portal shows it. A model's name is that of its deployment.",
    example_address: "https://RESOURCE.openai.azure.com",
  },
  catalogue: "azure",
  hasOwnNames: true,
  logprobs: true,

  async adapter(connection, name) {
    const { createAzure } = await import("@ai-sdk/azure");
    const common = { apiKey: connection.key ?? "", fetch: connection.http.fetch };
    const root = rootOf(connection.address);
    const apiVersion = datedVersion(connection);
    if (apiVersion === null) {
      const current = createAzure({ ...common, baseURL: `${root}/v1` });
      return { ...responsesAdapter(current.responses(name)), embed: sdkEmbed(() => current.embeddingModel(name)) };
    }
    const provider = createAzure({ ...common, baseURL: root, apiVersion, useDeploymentBasedUrls: true });
    return {
      client: sdkClient(provider.chat(encodeURIComponent(name))),
      embed: sdkEmbed(() => provider.embeddingModel(encodeURIComponent(name))),
      prepare: prepareForChat(name),
      logprobsOf: chatLogprobsOf,
    };
  },

  /** It lists the models that could be deployed, which can't be called by those names. So this only tests the key. */
  async listModels(connection) {
    const version = datedVersion(connection);
    const path = version === null ? "v1/models" : `models?api-version=${version}`;
    await connection.http.json(`${rootOf(connection.address)}/${path}`, {
      headers: { "api-key": connection.key ?? "" },
    });
    return [];
  },
};
