import { invalid } from "../core/errors.ts";
import { BaseUrl, type ModelRef, type Price } from "../core/models/model.ts";
import type { ReasoningEffort } from "../core/models/parameters.ts";
import type { AssistantParameters, Settings } from "../core/models/settings.ts";
import type { Spend } from "../core/models/spend.ts";
import type { Platform } from "../platform/platform.ts";
import type { Db, Tx } from "../storage/store.ts";
import { type Abilities, abilitiesOf } from "./abilities.ts";
import { type Call, createCall } from "./call.ts";
import { createConfiguration } from "./configuration.ts";
import { createDoctor, type Doctor } from "./doctor/doctor.ts";
import { costOf, flatTariff } from "./prices.ts";
import { createRegistry } from "./registry.ts";
import { createSetup, type Setup } from "./setup.ts";
import { type Account, type AccountOptions, openAccount } from "./spending/account.ts";
import { createFirstCalls } from "./spending/first-calls.ts";
import { createGrants, type Grants } from "./spending/grants.ts";
import { type ConversationSpend, spendByConversation, spendByJob, takeOver } from "./spending/ledger.ts";

export type { CallOptions } from "./call.ts";
export { ModelFailure } from "./failure.ts";
export type { Delta, JsonSchema, ModelRequest, Reply, TokenLogprobs, Tool } from "./request.ts";
export { MAX_TRIES, type Retry, type RetryPolicy, retryWait, withRetries } from "./retry.ts";
export type { Account, AccountOptions } from "./spending/account.ts";
export type { Amount, Charge } from "./spending/amount.ts";
export { type Bill, type PaidCall, reserveAppCall } from "./spending/app-call.ts";
export type { AppTerms } from "./spending/callee.ts";
export { announceNewTerms, spentInMonth } from "./spending/monthly.ts";
export { spendChanged } from "./spending/topics.ts";
export { estimateInputTokens, estimateTokens } from "./tokens.ts";
export { embeddingRequest } from "./wire/embeddings.ts";

const USUAL_MIN_CACHE_TOKENS = 1024;

export interface ModelOptions {
  /** The assistant's model, from `--model`. */
  model?: string;
  /** How it is called, from `--reasoning-effort` and the like. */
  parameters?: AssistantParameters;
  /** The address of the `custom` provider, from `--base-url`. */
  baseUrl?: string;
}

export interface ModelInfo {
  model: string;
  provider: string;
  /** The address that is called, for cache keys. */
  endpoint: string;
  price: Price | null;
  abilities(effort?: ReasoningEffort): Abilities;
  /**
   * The shortest prefix that the provider caches, in tokens; null where it is not known to cache or to charge less for
   * it. Send `cache: "prefix"` where calls share at least this much of tools and system text. The calls that start
   * before the first has answered then write that prefix to the cache, and the later ones read it.
   */
  minCacheTokens: number | null;
  /** The cost of so many tokens; null where the price is unknown. `cached` says how many of `inputTokens` are read or written. */
  estimateUsd(inputTokens: number, outputTokens: number, cached?: { read?: number; write?: number }): number | null;
}

export interface DescribeOptions {
  /** Lets a missing key pass, for what stores or prices a model and doesn't call it. */
  keyless?: boolean;
}

export interface Models {
  call: Call;
  /** Contacts nobody. Throws a `UserError` for an unknown provider, or a missing key or address. */
  describe(ref: ModelRef, options?: DescribeOptions): Promise<ModelInfo>;
  /** The context window in tokens, or null where it is unknown. It may ask the provider, and never throws. */
  window(ref: ModelRef): Promise<number | null>;
  /** With the command line's model and parameters in place of the stored ones. */
  settings(): Promise<Settings>;
  /** Throws a `UserError` if the command line's model can't be used. */
  checkOptions(): Promise<void>;
  setup: Setup;
  doctor: Doctor;
  grants: Grants;
  spending: {
    /** Costs nothing until its first call, so open one for each round of a conversation or run of a slice. */
    open(options: AccountOptions): Account;
    /** Turns what an earlier holder left reserved into unconfirmed spend. Call it when raising the epoch. */
    takeOver(tx: Tx, holderId: string): Promise<void>;
    /** Ids that spent nothing are absent. */
    byConversation(db: Db, ids: string[]): Promise<Map<string, ConversationSpend>>;
    byJob(db: Db, ids: string[]): Promise<Map<string, Spend>>;
  };
}

export function createModels(platform: Platform, options: ModelOptions): Models {
  const firstCalls = createFirstCalls(platform);
  const open = (account: AccountOptions): Account => openAccount(platform, firstCalls, account);
  const configuration = createConfiguration(platform);
  const registry = createRegistry(platform, configuration, options.baseUrl);
  const setup = createSetup(platform, configuration, registry, options.model, options.parameters);
  const call = createCall(platform, registry);
  const grants = createGrants(platform.bus);

  async function describe(ref: ModelRef, { keyless }: DescribeOptions = {}): Promise<ModelInfo> {
    const { endpoint, tariff, family, knownWindow } = await (keyless ? registry.inspect(ref) : registry.resolve(ref));
    const price = tariff?.base ?? null;
    return {
      model: ref.model,
      provider: endpoint.provider,
      endpoint: endpoint.address ?? endpoint.provider,
      price,
      abilities: (effort) => abilitiesOf(endpoint.type, family, knownWindow, effort),
      minCacheTokens: price?.cache_read === undefined ? null : (family.minCacheTokens ?? USUAL_MIN_CACHE_TOKENS),
      // At the base price, since callers also pass the sum of many calls, which would reach a long input's tier.
      estimateUsd: (input_tokens, output_tokens, { read = 0, write = 0 } = {}) =>
        price &&
        costOf(flatTariff(price), { input_tokens, output_tokens, cache_read_tokens: read, cache_write_tokens: write }),
    };
  }

  return {
    call,
    describe,
    window: (ref) =>
      registry
        .resolve(ref)
        .then((model) => model.window())
        .catch(() => null),
    settings: setup.settings,

    async checkOptions() {
      const { error } = BaseUrl.optional().safeParse(options.baseUrl);
      if (error) throw invalid(`--base-url is not valid. ${error.issues[0]?.message}.`);
      if (options.model !== undefined) await describe({ model: options.model });
    },

    setup,
    doctor: createDoctor(platform, registry, call, grants, open),
    grants,
    spending: {
      open,
      takeOver: (tx, holderId) => takeOver(tx, platform.bus, holderId),
      byConversation: spendByConversation,
      byJob: spendByJob,
    },
  };
}
