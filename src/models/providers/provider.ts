import type {
  LanguageModelV3,
  LanguageModelV3CallOptions,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
} from "@ai-sdk/provider";
import { z } from "zod";
import type { Price } from "../../core/models/model.ts";
import type { ReasoningEffort } from "../../core/models/parameters.ts";
import type { Platform } from "../../platform/platform.ts";
import { ModelFailure } from "../failure.ts";
import type { ModelRequest, TokenLogprobs } from "../request.ts";
import type { Http } from "../wire/http.ts";

/** Where a provider is, and the key that belongs to that address. */
export interface Connection {
  address: string;
  key: string | null;
  http: Http;
}

/** For a provider that runs in this process. */
export type Host = Pick<Platform, "clock" | "env">;

/** A request with the reasoning effort that its model takes. */
export interface AdapterRequest extends ModelRequest {
  effort: ReasoningEffort | undefined;
  /** Puts a warning on the reply. */
  warn(message: string): void;
}

/** One model, and what its provider needs beyond the common request and reply. */
export interface Adapter {
  model: LanguageModelV3;
  prepare?(options: LanguageModelV3CallOptions, request: AdapterRequest): LanguageModelV3CallOptions;
  contentOf?(result: LanguageModelV3GenerateResult): LanguageModelV3Content[];
  logprobsOf?(result: LanguageModelV3GenerateResult): TokenLogprobs[] | null;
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
  /** Its id in the catalogue of prices and windows. */
  catalogue?: string;
  /** Of all its models, for a provider that is in no catalogue. */
  price?: Price;
  logprobs: boolean;
  /** Set where it is the same for all its models. See `Abilities`. */
  freeFormObjects?: boolean;
  /** The reasoning efforts that its API takes; by default all. */
  efforts?: ReasoningEffort[];
  /** Imports its library here, so that only the providers in use are loaded. */
  adapter(connection: Connection, name: string, host: Host): Promise<Adapter>;
  /** Also the connection test, so it fails with a wrong key. */
  listModels(connection: Connection): Promise<ListedModel[]>;
  /** For a server that silently drops what doesn't fit: the window it has now. No larger request is sent. */
  loadedWindow?(connection: Connection, name: string): Promise<number | null>;
}

export const bearer = ({ key }: Connection): Record<string, string> => (key ? { authorization: `Bearer ${key}` } : {});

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
