import { invalid } from "../../core/errors.ts";
import { isBounded, keyAt, type Score } from "../../core/evals/scores.ts";
import { type JudgeSpec, judgeKind, judgeModel } from "../../core/judges/index.ts";
import { type AskModel, JudgeError, type Subject, verdictOf } from "../../core/judges/judge.ts";
import { type PanelMember, shareScores } from "../../core/judges/panel.ts";
import type { DescribeOptions } from "../../models/index.ts";
import { compilePattern } from "../../workspace/safe-pattern.ts";
import { compileSchema } from "../../workspace/safe-schema.ts";
import type { Judge, VerdictStep } from "../executor/steps.ts";
import { GIVEN_BASELINE, prepareBaseline } from "../pairwise/baseline.ts";
import type { Services } from "../services.ts";
import { codeJudge } from "./code.ts";
import { embeddingJudge } from "./embedding.ts";
import { modelSteps, noLogprobs } from "./model.ts";

export { mergeVerdicts } from "./verdicts.ts";

export type JudgeServices = Pick<Services, "platform" | "models" | "workspace">;

export interface JudgeOptions extends DescribeOptions {
  /** For a pairwise judge whose baseline is an app without a version: the run within which its outputs are reused. */
  runId?: string;
  /** For outputs that exist already, which one kind of judge takes singly and the other in pairs. No baseline is run. */
  only?: "single" | "pairwise";
}

/** `ignore_unsupported` and `baseline_id` decide what is judged, and change no verdict on it. */
const verdictOptions = (spec: JudgeSpec): object => ({
  ...spec,
  ignore_unsupported: undefined,
  baseline_id: undefined,
});

/** An output that a person rated is only a text. In a panel these would fail on every one, and with them the job. */
const OF_A_CALL: Array<JudgeSpec["type"]> = ["latency", "cost", "max_latency", "max_cost"];

const noModel: AskModel = () => Promise.reject(new Error("A judge that has no model asked one"));

/** A judge, or each judge of a panel, ready to run. It starts nothing, and throws a `UserError` where one never could. */
export async function prepareJudges(
  services: JudgeServices,
  spec: JudgeSpec,
  scores: Score[],
  { runId, only, ...options }: JudgeOptions = {},
): Promise<Judge[]> {
  const shares = spec.type === "panel" ? shareScores(spec, scores) : [{ member: { judge: spec }, scores }];
  const sharedBy = spec.type === "panel" && spec.all_must_pass ? shares.length : undefined;
  const judges: Judge[] = [];
  for (const { member, scores: given } of shares) {
    const { judge: single } = member;
    if (only && (only === "pairwise") !== (single.type === "pairwise")) continue;
    if (only && "name" in member && sharedBy === undefined && OF_A_CALL.includes(single.type)) continue;
    const judge = await ("name" in member
      ? prepareMember(services, { member, scores: given, sharedBy }, options)
      : prepareJudge(services, single, given, options));
    if (single.type !== "pairwise") judges.push(judge);
    else
      judges.push({
        ...judge,
        baseline: only ? GIVEN_BASELINE : await prepareBaseline(services, single, { ...options, runId }),
      });
  }
  return judges;
}

/** Ends whatever their steps have started. */
export async function closeJudges(judges: Judge[]): Promise<void> {
  await Promise.all(judges.flatMap(({ close, baseline }) => [close?.(), baseline?.close?.()]));
}

/** It sees only its own scores, so its cache keys are those that it would have alone. */
async function prepareMember(
  services: JudgeServices,
  { member, scores, sharedBy }: { member: PanelMember; scores: Score[]; sharedBy: number | undefined },
  options?: DescribeOptions,
): Promise<Judge> {
  const { name, asked_as } = member;
  const askedAbout = (score: Score): Score =>
    asked_as ? { ...score, name: asked_as, key: keyAt(asked_as, 0) } : score;
  const judge = await prepareJudge(services, member.judge, scores.map(askedAbout), options);
  return {
    ...judge,
    name,
    plan(subject) {
      const problem = judge.problemWith(subject.item);
      return problem === null
        ? judge.plan(subject)
        : { type: "local", run: () => Promise.reject(new JudgeError(problem)) };
    },
    label(verdict) {
      const byKey = <Value>(read: (asked: string) => Value | null | undefined): Record<string, Value> =>
        Object.fromEntries(
          scores.flatMap((score) => {
            const value = read(askedAbout(score).key) ?? null;
            return value === null ? [] : [[score.key, value]];
          }),
        );
      return {
        scores: byKey((key) => verdict.scores[key]),
        reason: verdict.reason,
        details: verdict.details,
        sharedBy,
        reasons: byKey((key) => (verdict.reasons ? verdict.reasons[key] : verdict.reason)),
      };
    },
  };
}

async function prepareJudge(
  { platform, models }: JudgeServices,
  spec: JudgeSpec,
  scores: Score[],
  options?: DescribeOptions,
): Promise<Judge> {
  const winRate = scores.find(({ format }) => format === "win_rate");
  if (winRate && spec.type !== "pairwise")
    throw invalid(`"${winRate.name}" is a win rate, which only a pairwise judge gives.`);
  if (spec.type === "code") return failingFlaws(codeJudge(platform, spec, scores), scores);
  if (spec.type === "embedding_similarity") {
    return failingFlaws(embeddingJudge(spec, await models.describe(spec, options), scores), scores);
  }
  const kind = judgeKind(spec.type);
  const settings = judgeModel(spec);
  const model = settings && (await models.describe(settings, options));
  if (kind.needsLogprobs && model && !model.abilities(settings.reasoning_effort).logprobs) {
    throw invalid(noLogprobs(model.model));
  }
  const scorer = await kind.prepare(spec, scores, { compilePattern, compileSchema });
  const plan = model
    ? modelSteps(scorer, model, settings, JSON.stringify([verdictOptions(spec), scores, model.endpoint]))
    : (subject: Subject): VerdictStep => ({ type: "local", run: () => scorer.score(subject, noModel) });
  const judge = { models: model ? [model] : [], problemWith: scorer.problemWith, plan };
  return kind.scoresFlaws ? judge : failingFlaws(judge, scores);
}

/**
 * A refusal or a broken answer is wrong whatever its words, and must not pass a negated check. A score with an open
 * end has no worst value to give it, and measures it like any other.
 */
const failingFlaws = (judge: Judge, scores: Score[]): Judge => ({
  ...judge,
  plan(subject) {
    const { flaw } = subject.output;
    if (!flaw || flaw.kind === "truncated" || !scores.every(isBounded)) return judge.plan(subject);
    return { type: "local", run: async () => verdictOf(scores, { passed: false, reason: flaw.message }) };
  },
});
