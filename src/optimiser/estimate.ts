import { type Estimate, suggestedCalls } from "../core/evals/estimate.ts";
import { formatAmount } from "../core/evals/figures.ts";
import { isBounded } from "../core/evals/scores.ts";
import { plural } from "../core/format.ts";
import { savesCost } from "../core/optimiser/request.ts";
import type { Budget } from "../core/schemas.ts";
import { estimate } from "../evals/executor/estimate.ts";
import type { Services } from "../evals/services.ts";
import type { DescribeOptions } from "../models/index.ts";
import type { Db } from "../storage/store.ts";
import { spanOf } from "./environment.ts";
import type { OptimisationParams } from "./params.ts";
import { longestTokens, reflector } from "./reflector.ts";
import { closeRunnable } from "./subjects/index.ts";
import type { Runnable, SearchCase, Subject } from "./subjects/subject.ts";

const SAMPLED = 50;
/** The share of a search's calls that go to the reflection model, as measured on simulated tasks. */
const REFLECTION_SHARE = 0.1;
/** What a text is assumed to have gained halfway through a search. */
const LIKELY_GROWTH = "rule ".repeat(300);
const NOTHING_STORED = { first: 0, last: -1 };

type Work = Pick<OptimisationParams, "goal" | "reflection" | "seed" | "test_size">;

/** What so many calls of the search, and the look, would cost. It is made from val items, as if nothing were stored. */
export async function estimateWork(
  services: Services,
  db: Db,
  work: Work,
  subject: Subject,
  searchCalls: number,
  options?: DescribeOptions,
): Promise<Estimate> {
  const sample: SearchCase[] = [];
  for await (const page of subject.cases(db, "val")) if (sample.push(...page.slice(0, SAMPLED)) >= SAMPLED) break;
  const price = (runnable: Runnable, cases: SearchCase[], outputs: number): Promise<Estimate> => {
    const pages = (async function* () {
      yield cases;
    })();
    const evaluation = { ...runnable, cases: pages, generations: NOTHING_STORED };
    return estimate(db, [evaluation], undefined, outputs / Math.max(1, cases.length));
  };

  const { texts, model } = subject.baseline;
  const [[part, text] = ["", ""]] = Object.entries(texts);
  const grown = savesCost(work.goal) ? texts : { ...texts, [part]: `${text}\n${LIKELY_GROWTH}` };
  const rewriter = await reflector(services.models, work, longestTokens(texts), options);
  const rewrites = rewriter ? Math.ceil(REFLECTION_SHARE * searchCalls) : 0;
  const runnable = await subject.prepare(db, { texts: grown, model }, options);
  const outputs = await price(runnable, sample, searchCalls - rewrites + 2 * work.test_size);
  await closeRunnable(runnable);
  if (!rewriter || rewrites === 0) return outputs;

  // The index keeps equal items from counting as one call.
  const requests = sample.map((each, index) => {
    const input = `${grown[part]}\n${LIKELY_GROWTH}\n${JSON.stringify([each.item.input, each.item.expected, index])}`;
    return { ...each, item: { ...each.item, input } };
  });
  return add(outputs, await price({ target: rewriter, judges: [] }, requests, rewrites));
}

function add(outputs: Estimate, rewrites: Estimate): Estimate {
  const calls = outputs.calls + rewrites.calls;
  const both = [outputs, rewrites];
  /** A ceiling in one unit holds for all calls, so the side that names none still needs room under it. */
  const ceiling = (unit: "usd" | "tokens"): number | undefined =>
    both.some(({ budget }) => budget?.[unit]) && !(outputs.budget?.calls && !outputs.budget[unit])
      ? Number(both.reduce((total, each) => total + (each.budget?.[unit] ?? 3 * (each[unit] ?? 0)), 0).toPrecision(3))
      : undefined;
  const largest = (unit: keyof Budget): number | undefined =>
    Math.max(...both.map(({ min_budget }) => min_budget?.[unit] ?? 0)) || undefined;
  return {
    items: outputs.items,
    calls,
    tokens: outputs.tokens + rewrites.tokens,
    usd: outputs.usd === null || rewrites.usd === null ? null : outputs.usd + rewrites.usd,
    budget: { usd: ceiling("usd"), tokens: ceiling("tokens"), calls: outputs.budget?.calls && suggestedCalls(calls) },
    min_budget: { usd: largest("usd"), tokens: largest("tokens") },
  };
}

/** What a look at so many test cases could show, before anything is paid for. Null if it could show nothing. */
export async function powerOf(
  { goal, margin, test_size }: Pick<OptimisationParams, "goal" | "margin" | "test_size">,
  { scores: [score] }: Subject,
  look: number,
): Promise<{ detectable_difference: number | null; note: string } | null> {
  const { detectableBeforehand } = await import("../core/statistics/paired.ts");
  const share = detectableBeforehand(test_size, look);
  if (share === null) return null;
  const cases = plural(test_size, goal === "rubric" ? "rated test output" : "test item");
  const opening = `${look > 1 ? `As look ${look} at test, ` : ""}${cases} can usually confirm`;
  if (!isBounded(score)) {
    const note = `${opening} a gain of about ${Math.round(200 * share)}% of the usual difference between two outputs for one item.`;
    return { detectable_difference: null, note };
  }
  const detectable_difference = share * spanOf(score);
  const amount = formatAmount(score, detectable_difference);
  if (margin === undefined) {
    return {
      detectable_difference,
      note: `${opening} a gain of about ${amount} or more. A smaller one needs more of them.`,
    };
  }
  const warning =
    margin < detectable_difference
      ? ` Your margin of ${formatAmount(score, margin, 6)} is narrower, so even a candidate that is as good may not be confirmed.`
      : "";
  return { detectable_difference, note: `${opening} a margin of about ${amount} or more.${warning}` };
}
