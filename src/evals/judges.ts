import { createHash } from "node:crypto";
import { invalid } from "../core/errors.ts";
import type { Score } from "../core/evals/scores.ts";
import { formatCount } from "../core/format.ts";
import type { ModelSettings } from "../core/judges/fields.ts";
import { type JudgeSpec, judgeKind, judgeModel } from "../core/judges/index.ts";
import {
  type AskModel,
  JudgeError,
  type JudgePrompt,
  type Scorer,
  type Subject,
  verdictOf,
} from "../core/judges/judge.ts";
import { callParametersIn } from "../core/models/parameters.ts";
import { type DescribeOptions, estimateInputTokens, type ModelInfo, type Models } from "../models/index.ts";
import { compilePattern } from "../workspace/safe-pattern.ts";
import { compileSchema } from "../workspace/safe-schema.ts";
import { LIKELY_OUTPUT_TOKENS, LIKELY_REASONING_TOKENS } from "./executor/estimate.ts";
import { BlockedError, type Judge, type StepContext, type VerdictStep } from "./executor/steps.ts";
import { createSharedPrefix } from "./shared-prefix.ts";

/** The room for a verdict itself. A model that reasons gets more. */
const VERDICT_TOKENS = 2048;

const noLogprobs = (model: string): string =>
  `G-Eval needs log-probabilities, and ${model} gives none. Choose a model that does, or an "llm" judge.`;

const systemOf = ({ messages: [first] }: JudgePrompt): string => (first?.role === "system" ? first.text : "");

/** `ignore_unsupported` decides which items are judged, and changes no verdict. */
const verdictOptions = (spec: JudgeSpec): object => ({ ...spec, ignore_unsupported: undefined });

const noModel: AskModel = () => Promise.reject(new Error("A judge that has no model asked one"));

/** Connects a judge's descriptor to its model. Throws a `UserError` where the judge can't run at all. */
export async function prepareJudge(
  models: Models,
  spec: JudgeSpec,
  scores: Score[],
  options?: DescribeOptions,
): Promise<Judge> {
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

  return {
    models: model ? [model] : [],
    problemWith: scorer.problemWith,
    plan(subject) {
      const { flaw } = subject.output;
      if (!flaw || flaw.kind === "truncated") return plan(subject);
      // A refusal or a broken answer is wrong whatever its words, and must not pass a negated check.
      return { type: "local", run: async () => verdictOf(scores, { passed: false, reason: flaw.message }) };
    },
  };
}

function modelSteps(scorer: Scorer, model: ModelInfo, settings: ModelSettings, identity: string): Judge["plan"] {
  const { max_tokens, temperature } = settings;
  const abilities = model.abilities(settings.reasoning_effort);
  const maxOutputTokens = max_tokens ?? abilities.defaultOutputLimit(VERDICT_TOKENS);
  const request = {
    maxOutputTokens,
    minOutputTokens: max_tokens === undefined ? Math.min(VERDICT_TOKENS, maxOutputTokens) : undefined,
    temperature: temperature ?? (abilities.temperature ? 0 : undefined),
    parameters: callParametersIn(settings),
  };
  const outputTokens = Math.min(
    maxOutputTokens,
    LIKELY_OUTPUT_TOKENS + (abilities.reasons ? LIKELY_REASONING_TOKENS : 0),
  );
  const prefix = createSharedPrefix(model);
  let lacksLogprobs = false;

  async function ask(prompt: JudgePrompt, { callModel }: StepContext): ReturnType<AskModel> {
    // A server can't be asked whether it gives log-probabilities, so its first reply decides.
    if (lacksLogprobs) throw new BlockedError(noLogprobs(model.model));
    const cache = prefix.tokensOf(systemOf(prompt)) > 0 ? "prefix" : undefined;
    const { text, finish, logprobs, outputLimit } = await callModel(settings, { ...prompt, ...request, cache });
    if (finish === "length") {
      throw new JudgeError(
        `The judge was cut off at its output limit of ${formatCount(outputLimit)} tokens. Raise its max_tokens, or lower its reasoning_effort.`,
        [text],
      );
    }
    if (prompt.topLogprobs !== undefined && text !== "" && !logprobs?.length) {
      lacksLogprobs = true;
      throw new JudgeError(noLogprobs(model.model), [text]);
    }
    return { text: finish === "refusal" ? "" : text, logprobs: logprobs ?? [] };
  }

  /** Covers the judge's own prompts, which a later version may word differently, but no default that suits a model. */
  function keyOf({ item, output }: Subject, prompts: JudgePrompt[]): string {
    const seen = [item.input, item.expected, item.checks, output.text, output.flaw, output.trace];
    const asked = prompts.map(({ messages, schema, topLogprobs }) => ({
      messages,
      maxOutputTokens: max_tokens ?? VERDICT_TOKENS,
      schema,
      temperature: temperature ?? 0,
      topLogprobs,
    }));
    return createHash("sha256")
      .update(identity)
      .update(JSON.stringify([seen, asked]))
      .digest("base64url");
  }

  return (subject) => {
    const prompts = scorer.prompts?.(subject) ?? [];
    for (const prompt of prompts) prefix.note(systemOf(prompt));
    return {
      type: "external",
      key: keyOf(subject, prompts),
      // Made again, so that a page of plans doesn't hold a long rubric once for each item.
      likelyCalls: () =>
        (scorer.prompts?.(subject) ?? []).map((prompt) => ({
          model,
          inputTokens: estimateInputTokens(prompt),
          sharedTokens: prefix.tokensOf(systemOf(prompt)),
          outputTokens,
          maxOutputTokens,
          minOutputTokens: request.minOutputTokens,
        })),
      run: (context) => scorer.score(subject, (prompt) => ask(prompt, context)),
    };
  };
}
