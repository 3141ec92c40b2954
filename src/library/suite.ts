import type { components } from "./suite.generated.ts";

type Written = components["schemas"]["SuiteFile"];
type MaybePromise<T> = T | Promise<T>;
/** Each member of a union that has `Key` also takes `More` there. */
type Allowing<Union, Key extends string, More> =
  Union extends Record<Key, infer Given> ? Omit<Union, Key> & Record<Key, Given | More> : Union;

export interface ToolCall {
  name: string;
  arguments?: unknown;
  result?: unknown;
}

export interface AppAnswer {
  /** Anything but a text is judged as its JSON. */
  output: unknown;
  /** The passages that the app retrieved. */
  context?: readonly unknown[];
  tool_calls?: readonly object[];
  usage?: object;
  cost_usd?: number;
  metadata?: Record<string, unknown>;
}

export type ChatTurn = components["schemas"]["ChatTurn"];

export interface AppContext {
  /** The text of each of the target's named prompts. */
  prompts: Record<string, string>;
  /** Aborts when the call runs out of time, or the run is stopped. */
  signal: AbortSignal;
  /** In a conversation: the same for all of its turns. */
  session_id?: string;
  /** In a conversation: what has been said, up to the user's newest message. */
  messages?: ChatTurn[];
}

export type App<Input = string> = (input: Input, context: AppContext) => MaybePromise<string | AppAnswer>;

export interface ScorerArguments<Input = string> {
  input: Input;
  output: string;
  expected?: string;
  metadata: Record<string, unknown>;
  context: string[];
  tool_calls: ToolCall[];
  /** Where the row has several turns: all that followed its input. */
  conversation?: ChatTurn[];
}

export interface ScorerResult {
  /** Null is an error, and never a score. */
  score: number | boolean | null;
  reason?: string;
  name?: string;
}

export type Scorer<Input = string> = (
  subject: ScorerArguments<Input>,
) => MaybePromise<boolean | number | ScorerResult | ScorerResult[]>;

export type Row<Input = string> = Omit<components["schemas"]["SuiteRow"], "input"> & { input: Input };
export type Target<Input = string> = Allowing<Written["targets"][number], "app", App<Input>>;
export type Judge<Input = string> = Allowing<NonNullable<Written["judges"]>[number], "scorer", Scorer<Input>>;
export type Gate = components["schemas"]["Gate"];

/** What `whetstone.yaml` holds, where an app or a scorer can also be a function. */
export interface Suite<Input = string> extends Omit<Written, "data" | "targets" | "judges"> {
  /** The rows, a file of them, or a task of the workbench. */
  data: Row<Input>[] | { rows: Row<Input>[] } | Exclude<Written["data"], unknown[] | { rows: unknown }>;
  /** What to run. The first is the baseline. */
  targets: Target<Input>[];
  /** How to score; by default the rows' own checks, or else an exact match. */
  judges?: Judge<Input>[];
}

/** Gives a suite its types, and returns it as it is. Make it the default export of a `*.eval.ts`. */
export const defineSuite = <Input = string>(suite: Suite<Input>): Suite<Input> => suite;
