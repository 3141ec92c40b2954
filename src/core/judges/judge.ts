import type { z } from "zod";
import { invalid } from "../errors.ts";
import { bestValue, isBounded, type NewScore, type Score, type Verdict, worstValue } from "../evals/scores.ts";
import type { JsonObject } from "../json.ts";
import type { Message } from "../models/messages.ts";
import type { ChatTurn } from "../workspace/chat-turns.ts";
import type { Output } from "../workspace/outputs.ts";

/** All that there is to say about one kind of judge. The API, the command line and the web form are made from it. */
export interface JudgeKind<Schema extends SpecSchema = SpecSchema> {
  title: string;
  /** Its options, with a described `type`. One that has `modelFields` calls a model, so its verdicts are stored. */
  schema: Schema;
  needsLogprobs?: boolean;
  /** Set where it can judge no item that lacks an expected output. A check says so by its options instead. */
  needsExpected?: boolean;
  /** The score that it gives unless it is told otherwise. By default a pass or a fail. */
  usualScore?: NewScore;
  /** Set where a refusal or a broken answer is for it to score, and doesn't simply fail. */
  scoresFlaws?: boolean;
  /** Throws a `UserError` where the judge could never run, such as for a broken pattern. */
  prepare(spec: z.output<Schema>, scores: Score[], compilers: Compilers): Promise<Scorer>;
}

export type SpecSchema = z.ZodObject<{ type: z.ZodLiteral<string> }, z.core.$strict>;

export const defineJudge = <Schema extends SpecSchema>(kind: JudgeKind<Schema>): JudgeKind<Schema> => kind;

export function findKind<Kind extends JudgeKind>(kinds: readonly Kind[], type: string): Kind {
  const kind = kinds.find(({ schema }) => schema.shape.type.value === type);
  if (!kind) throw invalid(`This version of Whetstone has no judge of the type "${type}". Upgrade it.`);
  return kind;
}

type SchemasOf<Kinds> = { [Index in keyof Kinds]: Kinds[Index] extends { schema: infer Schema } ? Schema : never };

/** The cast only keeps the tuple's types, which `map` forgets. */
export const schemasOf = <Kinds extends ReadonlyArray<{ schema: SpecSchema }>>(kinds: Kinds): SchemasOf<Kinds> =>
  kinds.map(({ schema }) => schema) as SchemasOf<Kinds>;

/** A judge that is ready to score many outputs. */
export interface Scorer {
  /** Why this item can't be judged whatever its output, so that no output is paid for. */
  problemWith(item: JudgedItem): string | null;
  /** What it would ask its model. Estimates and the cache key are made from these. */
  prompts?(subject: Subject): JudgePrompt[];
  /** What a verdict depends on that neither those prompts, the item nor the output's text holds. */
  alsoReads?(subject: Subject): unknown[];
  /** Throws a `JudgeError` where it can't tell, or whatever `ask` throws. */
  score(subject: Subject, ask: AskModel): Promise<Verdict>;
}

export interface JudgedItem {
  input: string | JsonObject | ChatTurn[];
  expected: string | null;
  also_accepted?: string[];
  checks: unknown[];
  metadata: JsonObject;
}

export interface Subject {
  item: JudgedItem;
  output: Output;
  /** For a pairwise judge: what the baseline answered to the same item. */
  baseline?: Output;
  /** What the output cost when it was made. Null or absent where that is unknown, as for a logged one. */
  cost_usd?: number | null;
  /** How long it took to make. Null or absent where that is unknown. */
  latency_ms?: number | null;
}

export interface JudgePrompt {
  messages: Message[];
  /** The JSON Schema of the reply. */
  schema: JsonObject;
  /** Asks for this many alternatives to each token. */
  topLogprobs?: number;
}

export interface TokenLogprobs {
  token: string;
  logprob: number;
  top_logprobs: Array<{ token: string; logprob: number }>;
}

/** Calls the judge's model. The reply is always complete: one that is cut off throws a `JudgeError`. */
export type AskModel = (prompt: JudgePrompt) => Promise<{ text: string; logprobs: TokenLogprobs[] }>;

/** The server's safe engines for what users write. Each throws a `UserError` for input that it can't use. */
export interface Compilers {
  compilePattern(
    source: string,
    options?: { ignoreCase?: boolean },
  ): Promise<{ test(text: string): Promise<boolean>; lastMatch(text: string): Promise<string | null> }>;
  /** The validator resolves to what is wrong with a value, or to null. */
  compileSchema(schema: JsonObject): Promise<(value: unknown) => Promise<string | null>>;
}

/** A fault of the judge. It is the item's error, and never a score. */
export class JudgeError extends Error {
  override readonly name = "JudgeError";

  constructor(
    message: string,
    /** The model's replies that could not be read. */
    readonly replies: string[] = [],
  ) {
    super(message);
  }
}

export interface CheckResult {
  passed: boolean;
  /** What was seen, in words that are true whether or not the check is negated. */
  reason: string;
  details?: Verdict["details"];
}

/** `judge` needs a best and a worst value to give. */
export function requireBounded(scores: Score[], judge: string): void {
  const open = scores.find((score) => !isBounded(score));
  if (open) throw invalid(`${judge} can't give "${open.name}", whose range has an open end. Give it a min and a max.`);
}

/** For a judge that measures a share: the same point of each score's range. */
export const sharesOf = (scores: Score[], share: number): Verdict["scores"] =>
  Object.fromEntries(
    scores.map((score) => [score.key, worstValue(score) + share * (bestValue(score) - worstValue(score))]),
  );

/** A pass is each score's best value. A failure is its worst, but never critical, which takes judgement. */
export function verdictOf(scores: Score[], { passed, reason, details }: CheckResult): Verdict {
  const values: Verdict["scores"] = {};
  for (const score of scores) {
    values[score.key] = passed ? bestValue(score) : score.type === "pass_fail_critical" ? 0 : worstValue(score);
  }
  return { scores: values, reason, details };
}
