import type { Estimate } from "../../core/evals/estimate.ts";
import type { Budget, Proposal } from "../../core/schemas.ts";
import { plainOutput } from "../../core/workspace/outputs.ts";
import { DEFAULT_MAX_TOKENS } from "../../core/workspace/run-configs.ts";
import { estimateInputTokens, type ModelInfo, type ModelRequest } from "../../models/index.ts";
import type { Db } from "../../storage/store.ts";
import type { Services } from "./services.ts";
import { type PreparedRun, survey } from "./survey.ts";

/** The length that is assumed for a verdict, and for an answer until its run config has given some. */
const LIKELY_OUTPUT_TOKENS = 200;
const OUTPUTS_SAMPLED = 200;
/** Answers vary in length, and a job that pauses just short of its end helps nobody. */
const HEADROOM = 3;
/** Each call in flight reserves its worst case, so a ceiling leaves room for this many of them. */
const CALLS_RESERVED = 8;
/** What is reserved at a crash counts as spent, and the job should still go on by itself. */
const RESERVATIONS = 2;
/** A reservation counts a token for each byte, and an estimate one for about three. */
const RESERVED_PER_ESTIMATED_TOKEN = 3;

interface PlannedCall {
  model: ModelInfo;
  inputTokens: number;
  outputTokens: number;
  maxOutputTokens: number;
}

export const judgeCalls = (model: ModelInfo, requests: ModelRequest[]): PlannedCall[] =>
  requests.map((request) => ({
    model,
    inputTokens: estimateInputTokens(request),
    outputTokens: Math.min(LIKELY_OUTPUT_TOKENS, request.maxOutputTokens),
    maxOutputTokens: request.maxOutputTokens,
  }));

/** Adds up calls that would be made. Calls for the same key are made once. */
export function createTally() {
  const seen = new Set<string>();
  const used = new Set<ModelInfo>();
  const likely = { calls: 0, usd: 0, tokens: 0 };
  const largest = { usd: 0, tokens: 0 };
  let priced = true;

  return {
    /** A model may be called even if all is cached now, since an item can be edited before the job gets to it. */
    uses: (model: ModelInfo): void => void used.add(model),

    add(key: string, calls: PlannedCall[]): void {
      if (seen.has(key)) return;
      seen.add(key);
      for (const { model, inputTokens, outputTokens, maxOutputTokens } of calls) {
        const mostInput = inputTokens * RESERVED_PER_ESTIMATED_TOKEN;
        priced &&= model.price !== null;
        likely.calls++;
        likely.tokens += inputTokens + outputTokens;
        likely.usd += model.estimateUsd(inputTokens, outputTokens) ?? 0;
        largest.tokens = Math.max(largest.tokens, mostInput + maxOutputTokens);
        largest.usd = Math.max(largest.usd, model.estimateUsd(mostInput, maxOutputTokens) ?? 0);
      }
    },

    estimate(items: number): Estimate {
      const ceiling = (unit: "usd" | "tokens"): number =>
        HEADROOM * likely[unit] + RESERVATIONS * Math.min(likely.calls, CALLS_RESERVED) * largest[unit];
      const models = [...used];
      const budget: Budget = {};
      if (models.some((model) => model.price !== null)) budget.usd = Math.max(0.01, roundUp(ceiling("usd"), 0.01));
      if (models.some((model) => model.price === null))
        budget.tokens = Math.max(1000, roundUp(ceiling("tokens"), 1000));
      const usd = priced ? likely.usd : null;
      return { items, calls: likely.calls, usd, tokens: likely.tokens, budget: models.length > 0 ? budget : null };
    },
  };
}

/** To two significant digits, and no finer than `finest`. */
function roundUp(value: number, finest: number): number {
  const step = Math.max(finest, 10 ** (Math.floor(Math.log10(value)) - 1));
  return Number((Math.ceil(value / step) * step).toPrecision(3));
}

/** What a run would still have to pay for. It reads every item, a page at a time. */
export async function estimateRun({ models }: Services, db: Db, run: PreparedRun): Promise<Estimate> {
  const { judge, producer, params } = run;
  const tally = createTally();
  const judging = judge.model && (await models.describe(judge.model, { keyless: true }));
  for (const model of [producer.model, judging]) if (model) tally.uses(model);
  const usualTokens = await usualOutputTokens(db, params.run_config_id);
  const maxOutputTokens = producer.config.parameters.max_tokens ?? DEFAULT_MAX_TOKENS;
  const likelyOutput = plainOutput("an ".repeat(usualTokens ?? Math.min(LIKELY_OUTPUT_TOKENS, maxOutputTokens)));
  let items = 0;

  for await (const units of survey(db, run, run.selection.pages())) {
    for (const { item, repeat, source, score } of units) {
      if (repeat === 0) items++;
      if (source.type === "request" && producer.model) {
        const { inputTokens, outputTokens } = source.plan.likelyCost();
        tally.add(source.key, [
          { model: producer.model, inputTokens, outputTokens: usualTokens ?? outputTokens, maxOutputTokens },
        ]);
      }
      if (!judging || score || source.type === "impossible") continue;
      const subject = { item, output: source.type === "known" ? source.output : likelyOutput };
      const key = judge.keyOf(subject) + (source.type === "request" ? source.key : "");
      tally.add(key, judgeCalls(judging, judge.requestsFor(subject)));
    }
  }
  return tally.estimate(items);
}

async function usualOutputTokens(db: Db, runConfigId: string): Promise<number | undefined> {
  const cells = await db
    .selectFrom("runs")
    .innerJoin("cells", "cells.run_id", "runs.id")
    .select("cells.output_tokens")
    .where("runs.run_config_id", "=", runConfigId)
    .limit(OUTPUTS_SAMPLED)
    .execute();
  const lengths = cells.map((cell) => cell.output_tokens).filter((tokens) => tokens > 0);
  if (lengths.length === 0) return undefined;
  return Math.ceil(lengths.reduce((sum, tokens) => sum + tokens) / lengths.length);
}

/** What an approval box shows. A ceiling that the caller asked for stands in for the suggested one. */
export function quoteOf({ items, usd, tokens, budget }: Estimate, asked: Budget | undefined): Proposal["spend"] {
  if (!budget) return null;
  return { items, estimated_usd: usd, estimated_tokens: tokens, budget: { ...budget, ...asked } };
}
