import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
} from "@ai-sdk/provider";
import { z } from "zod";
import type { AdaptationName } from "../../core/models/adaptations.ts";
import type { Price } from "../../core/models/model.ts";
import type { ReasoningEffort } from "../../core/models/parameters.ts";
import type { Provider } from "../../core/models/providers.ts";
import type { Platform } from "../../platform/platform.ts";
import { ModelFailure } from "../failure.ts";
import type { CatalogueEntry } from "../prices.ts";
import type { Delta, ModelRequest, TokenLogprobs } from "../request.ts";
import type { Embed } from "../wire/embeddings.ts";
import type { Authorize, Http } from "../wire/http.ts";

/** Where a provider is, and the key that belongs to that address. */
export interface Connection {
  /** Without its query, which `http` adds. */
  address: string;
  /** The `api-version` in the address's query. */
  apiVersion: string | null;
  key: string | null;
  http: Http;
}

export interface Credentials {
  address: string | null;
  key: string | null;
  /** The environment variable that the key is from; null for a saved key. */
  keyVariable: string | null;
}

/** For a provider that runs in this process. */
export type Host = Pick<Platform, "clock" | "env">;

/** A request with the reasoning effort that its model takes. */
export interface AdapterRequest extends ModelRequest {
  effort: ReasoningEffort | undefined;
  adaptations: AdaptationName[];
  /** Puts a warning on the reply. */
  warn(message: string): void;
  /** Notes where the server departed from its protocol, for `whetstone doctor`. */
  onRepair(what: string): void;
}

export type Result = LanguageModelV3GenerateResult;

/** Sends one request, streamed if there is an `onDelta`. */
export type Client = (
  options: LanguageModelV3CallOptions,
  request: AdapterRequest,
  onDelta?: (delta: Delta) => void,
) => Promise<Result>;

/** One model, and what its provider needs beyond the common request and reply. */
export interface Adapter {
  client: Client;
  /** Unset where the provider has no embedding models. */
  embed?: Embed;
  prepare?(options: LanguageModelV3CallOptions, request: AdapterRequest): LanguageModelV3CallOptions;
  contentOf?(result: Result): LanguageModelV3Content[];
  billedUsdOf?(result: Result): number | null;
  logprobsOf?(result: Result): TokenLogprobs[] | null;
}

export interface Sampling {
  temperature?: number;
  topP?: number;
}

export interface ListedModel {
  name: string;
  window?: number | null;
}

/** All that differs between providers. */
export interface ProviderType {
  title: string;
  /** `none` runs in this process, and has neither key nor address. */
  needs: "key" | "address" | "none";
  defaultAddress?: string;
  /** The address that the provider's usual environment variable gives. */
  addressFrom?(env: Record<string, string | undefined>): string | undefined;
  keyVariables?: string[];
  /** Variables that are secret besides the key, and so are taken out of error messages. */
  secretVariables?: string[];
  /** For credentials that are more than a fixed key. */
  authorizer?(credentials: Credentials, env: Host["env"]): Authorize | undefined;
  /** What Settings says of its address and of its key. */
  hints?: Provider["hints"];
  /** Its id in the catalogue of prices and windows. */
  catalogue?: string;
  /** Set where models are called by other names than the catalogue's, such as deployments', so none are suggested. */
  hasOwnNames?: boolean;
  /** For names that the catalogue doesn't have as they are. */
  lookUp?(name: string, inCatalogue: (name: string) => Promise<CatalogueEntry>): Promise<CatalogueEntry>;
  /** Of all its models, for a provider that is in no catalogue. */
  price?: Price;
  logprobs: boolean;
  /** Set where it is the same for all its models. See `Abilities`. */
  freeFormObjects?: boolean;
  /** The reasoning efforts that its API takes; by default all. */
  efforts?: ReasoningEffort[];
  /** Imports its library here, so that only the providers in use are loaded. */
  adapter(connection: Connection, name: string, host: Host): Promise<Adapter>;
  /** Also the connection test, so it fails with a wrong key. Unset where there is no free request to make. */
  listModels?(connection: Connection): Promise<ListedModel[]>;
  /**
   * For a server that silently drops what doesn't fit: the window it has now. No larger request is sent. `known` is
   * the one that the user set.
   */
  loadedWindow?(connection: Connection, name: string, known: number | null): Promise<number | null>;
  /** For a server that would ignore a model's own sampling settings unless they are sent. */
  samplingDefaults?(connection: Connection, name: string): Promise<Sampling>;
}

export function bearer({ key, apiVersion }: Connection): Record<string, string> {
  if (!key) return {};
  // Azure's dated API takes a bearer token only from Entra ID.
  return apiVersion === null ? { authorization: `Bearer ${key}` } : { "api-key": key };
}

export const Window = z.number().int().positive().nullish().catch(null);

export function parseListing<T>(schema: z.ZodType<T>, body: unknown, { address }: Connection): T {
  const { data } = schema.safeParse(body);
  if (data !== undefined) return data;
  throw new ModelFailure("unavailable", `${address} gave no list of models. Check the address: most end in /v1.`);
}

const Logprob = z.object({ token: z.string(), logprob: z.number() });

/** llama.cpp writes the logarithm of zero as null. */
const Alternatives = z
  .array(Logprob.extend({ logprob: z.number().nullable() }))
  .transform((all) => all.flatMap(({ token, logprob }) => (logprob === null ? [] : [{ token, logprob }])));

export const Logprobs = z.array(Logprob.extend({ top_logprobs: Alternatives.default([]) })).min(1);
