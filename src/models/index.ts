import type { ModelRef, Price } from "../core/models/model.ts";
import type { Settings } from "../core/models/settings.ts";
import type { Grant, Spend } from "../core/models/spend.ts";
import type { Budget } from "../core/schemas.ts";
import type { Platform } from "../platform/platform.ts";
import { defineTopic } from "../queue/bus.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Delta, ModelRequest, Reply } from "./request.ts";
import type { Account, AccountOptions } from "./spending/account.ts";

export { type FailureKind, ModelFailure } from "./failure.ts";
export type { Delta, JsonSchema, ModelRequest, Reply, TokenLogprobs, Tool } from "./request.ts";
export { MAX_TRIES, retryWait } from "./retry.ts";
export type { Account, AccountOptions, Charge } from "./spending/account.ts";
export { estimateInputTokens, estimateTokens } from "./tokens.ts";

/** A grant's ceiling was changed, so work that paused at it may go on. */
export const grantRaised = defineTopic<{ grant_id: string }>("grant-raised");
/** Spend was recorded. `root_id` is the top of the tree of grants that it counts against. */
export const spendChanged = defineTopic<{
  root_id: string | null;
  conversation_id: string | null;
  job_id: string | null;
}>("spend-changed");

export interface ModelOptions {
  /** The assistant's model, from `--model`. */
  model?: string;
  /** The address of the `custom` provider, from `--base-url`. */
  baseUrl?: string;
}

export interface CallOptions {
  account: Account;
  /** Aborting rejects the call with the signal's reason, wherever it is waiting. */
  signal: AbortSignal;
  /** `chat` goes ahead of `job` in the provider's queue. */
  priority: "chat" | "job";
  /** Sent as `X-Whetstone-Conversation-Id`. */
  conversationId?: string;
  /** With this the reply is streamed. */
  onDelta?(delta: Delta): void;
}

export interface ModelInfo {
  model: string;
  provider: string;
  /** The address that is called, for cache keys. */
  endpoint: string;
  price: Price | null;
  /** False where the provider is known to give no log-probabilities. */
  logprobs: boolean;
  /** The cost of so many tokens, with none cached; null where the price is unknown. */
  estimateUsd(inputTokens: number, outputTokens: number): number | null;
}

export interface Models {
  /** One try: reserves, queues, calls and prices. Throws a `ModelFailure`, and never retries. */
  call(ref: ModelRef, request: ModelRequest, options: CallOptions): Promise<Reply>;
  /** Contacts nobody. Throws a `UserError` for an unknown provider, or a missing key or address. */
  describe(ref: ModelRef): Promise<ModelInfo>;
  /** The context window in tokens, or null where it is unknown. It may ask the provider, and never throws. */
  window(ref: ModelRef): Promise<number | null>;
  /** With the command line's model in place of the stored one. */
  settings(): Promise<Settings>;
  grants: {
    /** Returns the id. With a parent, both ceilings hold. */
    create(tx: Tx, budget: Budget, parentId?: string | null): Promise<string>;
    get(db: Db, id: string): Promise<Grant>;
    /** Replaces the ceiling. */
    setCeiling(tx: Tx, id: string, budget: Budget): Promise<void>;
    /** Adds to the ceiling; one that the grant lacks is set to what it has used plus `more`. */
    raise(tx: Tx, id: string, more: Budget): Promise<void>;
    /** Throws a `UserError` if a dollar ceiling alone would have to bound a model with no known price. */
    checkCovers(db: Db, id: string, models: ModelInfo[]): Promise<void>;
  };
  spending: {
    /** Costs nothing until its first call, so open one for each round of a conversation or run of a slice. */
    open(options: AccountOptions): Account;
    /** Turns what an earlier holder left reserved into unconfirmed spend. Call it when raising the epoch. */
    takeOver(tx: Tx, holderId: string): Promise<void>;
    /** Ids that spent nothing are absent. `jobs` is the spend of the jobs that the conversation paid for. */
    byConversation(db: Db, ids: string[]): Promise<Map<string, { own: Spend; jobs: Spend }>>;
    byJob(db: Db, ids: string[]): Promise<Map<string, Spend>>;
  };
}

export function createModels(_platform: Platform, _options: ModelOptions): Models {
  return {} as Models;
}
