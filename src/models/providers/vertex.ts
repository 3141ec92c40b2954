import { readFile } from "node:fs/promises";
import type { AuthClient } from "google-auth-library";
import { messageOf } from "../../core/errors.ts";
import { isJsonObject, parseJson } from "../../core/json.ts";
import { ModelFailure } from "../failure.ts";
import { sdkEmbed } from "../wire/embeddings.ts";
import { sdkClient } from "../wire/sdk-client.ts";
import { prepareForClaude } from "./anthropic.ts";
import { prepareForGemini } from "./google.ts";
import type { Host, ProviderType } from "./provider.ts";

const CREDENTIALS_FILE = "GOOGLE_APPLICATION_CREDENTIALS";
const SIGN_IN_TIMEOUT_MS = 30_000;

function addressOfProject(env: Host["env"]): string | undefined {
  const project = env.GOOGLE_VERTEX_PROJECT || env.GOOGLE_CLOUD_PROJECT;
  const location = env.GOOGLE_VERTEX_LOCATION || env.GOOGLE_CLOUD_LOCATION || "global";
  const regional = /^(us|eu)$/.test(location) ? `aiplatform.${location}.rep` : `${location}-aiplatform`;
  const host = `${location === "global" ? "aiplatform" : regional}.googleapis.com`;
  return project && `https://${host}/v1/projects/${project}/locations/${location}`;
}

/** Reads only the file that is named, and so never asks a metadata server or gcloud. */
async function clientFrom(file: string): Promise<AuthClient> {
  const credentials = parseJson(await readFile(file, "utf8"));
  if (!isJsonObject(credentials)) throw new Error("it is not a JSON file");
  const { GoogleAuth } = await import("google-auth-library");
  const scopes = ["https://www.googleapis.com/auth/cloud-platform"];
  return new GoogleAuth({ scopes }).fromJSON(credentials, { transporterOptions: { timeout: SIGN_IN_TIMEOUT_MS } });
}

export const vertex: ProviderType = {
  title: "Google Vertex AI",
  needs: "key",
  defaultAddress: "https://aiplatform.googleapis.com/v1",
  addressFrom: (env) => env.GOOGLE_VERTEX_BASE_URL || addressOfProject(env),
  keyVariables: ["GOOGLE_VERTEX_API_KEY", CREDENTIALS_FILE],
  hints: {
    address: "Leave it empty for an express key. Otherwise it ends in /v1/projects/PROJECT/locations/LOCATION.",
    key: `An API key, which serves Gemini. For a service account or Claude, set ${CREDENTIALS_FILE} and GOOGLE_CLOUD_PROJECT instead.`,
  },
  catalogue: "google",
  hasOwnNames: true,
  logprobs: false,

  authorizer({ address, key, keyVariable }) {
    if (key === null) return undefined;
    let client: Promise<AuthClient> | undefined;
    return async (url, { headers: { authorization: _bearer, "x-goog-api-key": _key, ...headers } = {} }) => {
      if (keyVariable !== CREDENTIALS_FILE) return { ...headers, "x-goog-api-key": key };
      if (!address?.includes("/projects/")) {
        throw new ModelFailure(
          "unavailable",
          `${CREDENTIALS_FILE} needs a project. Set GOOGLE_CLOUD_PROJECT, and restart.`,
        );
      }
      try {
        client ??= clientFrom(key);
        return { ...headers, ...Object.fromEntries(await (await client).getRequestHeaders(url)) };
      } catch (error) {
        // Read again at the next call, by when the user may have signed in anew.
        client = undefined;
        throw new ModelFailure(
          "bad_key",
          `Could not sign in with the file in ${CREDENTIALS_FILE}: ${messageOf(error)}`,
        );
      }
    };
  },

  // The adapters get a placeholder, so that they look for no credentials of their own.
  async adapter({ address, http: { fetch } }, name) {
    if (name.startsWith("claude")) {
      const { createVertexAnthropic } = await import("@ai-sdk/google-vertex/anthropic");
      const baseURL = `${address}/publishers/anthropic/models`;
      const provider = createVertexAnthropic({ baseURL, fetch, generateAuthToken: async () => "placeholder" });
      return { client: sdkClient(provider(name)), prepare: prepareForClaude(name, { atAnthropic: false }) };
    }
    const { createVertex } = await import("@ai-sdk/google-vertex");
    const provider = createVertex({ baseURL: `${address}/publishers/google`, fetch, apiKey: "placeholder" });
    return {
      client: sdkClient(provider(name)),
      prepare: prepareForGemini(name),
      embed: sdkEmbed(() => provider.embeddingModel(name)),
    };
  },
};
