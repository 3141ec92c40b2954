import type { Verdict } from "../../core/evals/scores.ts";
import type { JudgedItem, Subject } from "../../core/judges/judge.ts";
import type { ModelRef } from "../../core/models/model.ts";
import type { Item } from "../../core/workspace/items.ts";
import type { Output } from "../../core/workspace/outputs.ts";
import type { AppTerms, Bill, ModelInfo, ModelRequest, Reply } from "../../models/index.ts";

/** Turns an item into an output. */
export interface Target {
  /** The models that it may call, which a budget has to cover. */
  models: ModelInfo[];
  /** The app that each of its steps calls, if any. */
  app?: AppTerms;
  /** Runs nothing. Throws if this item can have no output. */
  plan(item: TargetItem): Promise<{ type: "ready"; value: Output } | OutputStep>;
  /** Ends whatever its steps have started, such as tool servers. */
  close?(): Promise<void>;
}

export type TargetItem = Pick<Item, "input"> & Partial<Pick<Item, "expected" | "output" | "metadata">>;

export interface TimedOutput {
  output: Output;
  latencyMs: number;
}

export interface OutputStep extends ExternalStep<TimedOutput> {
  /** The most times that it calls the target's app; by default once. */
  appCalls?: number;
  /** The most that all of its calls could use. `usd` is null where a price is unknown. */
  worstCase(): { tokens: number; usd: number | null };
}

/** Turns an item and its output into scores. */
export interface Judge {
  /** Set for one of several, whose errors say which judge they are from. */
  name?: string;
  models: ModelInfo[];
  /** Set for a scorer that has a price, whose calls count as an app's do. */
  app?: AppTerms;
  /** Set for a pairwise judge, whose subject then also has this target's output for the item. */
  baseline?: Target;
  /** Why this item can't be judged whatever its output, so that no output is paid for. */
  problemWith(item: JudgedItem): string | null;
  /** Runs nothing. */
  plan(subject: Subject): VerdictStep;
  /** Turns a verdict as it is cached into one with the eval's own keys, and a reason for each. */
  label?(verdict: Verdict): Verdict;
  /** Ends whatever its steps have started, such as a scorer's process. */
  close?(): Promise<void>;
}

export type VerdictStep = { type: "local"; run(): Promise<Verdict> } | ExternalStep<Verdict>;

/** Work outside this process. The executor caches its result, and limits, retries and meters its calls. */
export interface ExternalStep<Value> {
  type: "external";
  /** A hash of all that determines the result. */
  key: string;
  /** The model calls that it is likely to make, for estimates. */
  likelyCalls(): LikelyCall[];
  run(context: StepContext): Promise<Value>;
}

export interface LikelyCall {
  model: ModelInfo;
  inputTokens: number;
  /** How many of those it shares with the other calls, and so can come from the provider's cache. */
  sharedTokens: number;
  outputTokens: number;
  maxOutputTokens: number;
  /** Set where a tight budget may lower that limit. */
  minOutputTokens?: number;
}

/** Makes a call under the limit on concurrency, and retries it. `send` classifies a failure by throwing a `ModelFailure`. */
export type Calls = <Answer>(name: string, send: () => Promise<Answer>) => Promise<Answer>;

/** How a call to an app counts against a budget. */
export interface Meter<Answer> {
  app: AppTerms;
  billOf(answer: Answer): Bill;
}

export interface StepContext {
  callModel(model: ModelRef, request: ModelRequest): Promise<Reply>;
  /**
   * Makes any other call under the same limit and retries. `send` classifies a failure by throwing a `ModelFailure`.
   * With a `meter`, each try first reserves one call and the app's declared cost, and is charged what the app reports.
   */
  call<Answer>(name: string, send: () => Promise<Answer>, meter?: Meter<Answer>): Promise<Answer>;
  signal: AbortSignal;
}

/** Thrown by a step where every other item would fail alike until a person acts. A job pauses with its message. */
export class BlockedError extends Error {
  override readonly name = "BlockedError";

  constructor(
    message: string,
    /** The other side's own words, which may quote an item. */
    readonly detail?: string,
  ) {
    super(message);
  }
}
