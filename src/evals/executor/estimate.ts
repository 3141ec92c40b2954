import { type Estimate, suggestedCalls } from "../../core/evals/estimate.ts";
import type { Budget } from "../../core/schemas.ts";
import { type Output, plainOutput } from "../../core/workspace/outputs.ts";
import type { AppTerms, ModelInfo } from "../../models/index.ts";
import type { Db } from "../../storage/store.ts";
import { type CasePlan, type Evaluation, type PlannedOutput, planCases, type TestCase } from "./plan.ts";
import type { LikelyCall, Target } from "./steps.ts";

/** The length that is assumed for a verdict, and for an answer until its run config has given some. */
export const LIKELY_OUTPUT_TOKENS = 200;
/** Assumed on top of that for a model that reasons. */
export const LIKELY_REASONING_TOKENS = 800;
/** Answers vary in length, and a job that pauses just short of its end helps nobody. */
const HEADROOM = 3;
/** Each call in flight reserves its worst case, so a ceiling leaves room for this many of them. */
const CALLS_RESERVED = 8;
/** What is reserved at a crash counts as spent, and the job should still go on by itself. */
const RESERVATIONS = 2;
/** A reservation counts a token for each byte, and an estimate one for about three. */
const RESERVED_PER_ESTIMATED_TOKEN = 3;

/**
 * What these evaluations of the same items would still have to pay for. It runs no target and no judge.
 * `usualOutputTokens` is the mean length of the target's earlier outputs, if it has any. `scale` is for items that stand in
 * for so many times as many.
 */
export async function estimate(
  db: Db,
  evaluations: Evaluation<TestCase>[],
  usualOutputTokens?: number,
  scale = 1,
): Promise<Estimate> {
  const total = createTotal();
  let items = 0;
  for (const evaluation of evaluations) {
    items = 0;
    for await (const plans of planCases(db, evaluation)) {
      for (const plan of plans) {
        if (plan.testCase.repeat === 0) items++;
        addCase(total, evaluation, plan, usualOutputTokens);
      }
    }
  }
  // A model may be called even if all is cached now, since an item can be edited before the job gets to it.
  const callers = evaluations.flatMap(({ target, judges }) => [
    target,
    ...judges,
    ...judges.flatMap((it) => it.baseline ?? []),
  ]);
  const [models, apps] = [callers.flatMap((it) => it.models), callers.flatMap((it) => it.app ?? [])];
  return { items: Math.round(items * scale), ...total.estimate(models, apps, scale) };
}

function addCase(
  total: ReturnType<typeof createTotal>,
  { target, judges }: Evaluation<TestCase>,
  { testCase: { item }, output, baseline, verdicts }: CasePlan<TestCase>,
  usualOutputTokens: number | undefined,
): void {
  /** An output that is yet to be made is added to the total, and a text of its likely length stands in for it. */
  function likely(planned: PlannedOutput, maker: Target | undefined): { key: string; output: Output } | undefined {
    if (planned.type === "impossible") return undefined;
    if (planned.type === "ready") return { key: "", output: planned.value };
    const calls = planned.likelyCalls().map((call, _, all) => ({
      ...call,
      outputTokens: usualOutputTokens === undefined ? call.outputTokens : Math.ceil(usualOutputTokens / all.length),
    }));
    total.add(planned.key, calls, maker?.app, planned.appCalls);
    const length = Math.min(LIKELY_OUTPUT_TOKENS, calls[0]?.maxOutputTokens ?? LIKELY_OUTPUT_TOKENS);
    return { key: planned.key, output: plainOutput("an ".repeat(usualOutputTokens ?? length)) };
  }

  const own = likely(output, target);
  if (!own) return;
  const rival = baseline && likely(baseline, judges.find((judge) => judge.baseline)?.baseline);
  // Two stand-ins would be equal, and a pairwise judge asks nothing about equal outputs.
  const compared = rival?.key && rival.key !== own.key ? plainOutput(`${rival.output.text}.`) : rival?.output;
  const steps = verdicts ?? judges.map((judge) => judge.plan({ item, output: own.output, baseline: compared }));
  for (const [index, step] of steps.entries()) {
    if (step.type === "external")
      total.add(step.key + own.key + (rival?.key ?? ""), step.likelyCalls(), judges[index]?.app);
  }
}

/** Adds up calls. Those of one key are made once. */
export function createTotal() {
  const seen = new Set<string>();
  const callsTo = new Map<ModelInfo, number>();
  const sum = { calls: 0, usd: 0, tokens: 0 };
  const largest = { usd: 0, tokens: 0 };
  let priced = true;
  /** As `largest`, where each call lowers a default output limit as far as it may. */
  const needed = { usd: 0, tokens: 0 };

  return {
    add(key: string, calls: LikelyCall[], app?: AppTerms, appCalls = 1): void {
      if (seen.has(key)) return;
      seen.add(key);
      if (app) {
        const declared = app.maxCostUsd ?? 0;
        priced &&= app.maxCostUsd !== null;
        sum.calls += appCalls;
        sum.usd += appCalls * declared;
        largest.usd = Math.max(largest.usd, declared);
        needed.usd = Math.max(needed.usd, declared);
      }
      for (const { model, inputTokens, sharedTokens, outputTokens, maxOutputTokens, minOutputTokens } of calls) {
        // The calls that start before the first has answered write the provider's cache, and later ones read it.
        const earlier = callsTo.get(model) ?? 0;
        callsTo.set(model, earlier + 1);
        const cached = earlier < CALLS_RESERVED ? { write: sharedTokens } : { read: sharedTokens };
        const mostInput = inputTokens * RESERVED_PER_ESTIMATED_TOKEN;
        priced &&= model.price !== null;
        sum.calls++;
        sum.tokens += inputTokens + outputTokens;
        sum.usd += model.estimateUsd(inputTokens, outputTokens, cached) ?? 0;
        largest.tokens = Math.max(largest.tokens, mostInput + maxOutputTokens);
        largest.usd = Math.max(largest.usd, model.estimateUsd(mostInput, maxOutputTokens) ?? 0);
        const leastOutput = minOutputTokens ?? maxOutputTokens;
        needed.tokens = Math.max(needed.tokens, mostInput + leastOutput);
        needed.usd = Math.max(needed.usd, model.estimateUsd(mostInput, leastOutput) ?? 0);
      }
    },

    estimate(models: ModelInfo[], apps: AppTerms[], scale: number): Omit<Estimate, "items"> {
      const likely = {
        calls: Math.round(sum.calls * scale),
        usd: sum.usd * scale,
        tokens: Math.round(sum.tokens * scale),
      };
      const ceiling = (unit: "usd" | "tokens"): number =>
        HEADROOM * likely[unit] + RESERVATIONS * Math.min(likely.calls, CALLS_RESERVED) * largest[unit];
      const budget: Budget = {};
      // What an app reports counts too, so a ceiling that was sized for the models alone would pause the job for nothing.
      const hasPrices = models.some(({ price }) => price !== null) || apps.some(({ maxCostUsd }) => maxCostUsd);
      if (hasPrices && apps.every(({ maxCostUsd }) => maxCostUsd !== null)) {
        budget.usd = Math.max(0.01, roundUp(ceiling("usd"), 0.01));
      }
      if (models.some(({ price }) => price === null) && (apps.length === 0 || budget.usd)) {
        budget.tokens = Math.max(1000, roundUp(ceiling("tokens"), 1000));
      }
      if (apps.length > 0) budget.calls = suggestedCalls(likely.calls);
      const min_budget = {
        usd: needed.usd > 0 ? roundUp(needed.usd, 0.0001) : undefined,
        tokens: needed.tokens || undefined,
      };
      return {
        ...likely,
        usd: priced ? likely.usd : null,
        budget: models.length + apps.length > 0 ? budget : null,
        min_budget: needed.tokens > 0 || needed.usd > 0 ? min_budget : null,
      };
    },
  };
}

/** To two significant digits, and no finer than `finest`. */
function roundUp(value: number, finest: number): number {
  const step = Math.max(finest, 10 ** (Math.floor(Math.log10(value)) - 1));
  return Number((Math.ceil(value / step) * step).toPrecision(3));
}
