import { createHash } from "node:crypto";
import { formatCount } from "../../core/format.ts";
import type { ModelSettings } from "../../core/judges/fields.ts";
import { type AskModel, JudgeError, type JudgePrompt, type Scorer, type Subject } from "../../core/judges/judge.ts";
import { callParametersIn } from "../../core/models/parameters.ts";
import { estimateInputTokens, type ModelInfo } from "../../models/index.ts";
import { LIKELY_OUTPUT_TOKENS, LIKELY_REASONING_TOKENS } from "../executor/estimate.ts";
import { BlockedError, type Judge, type StepContext } from "../executor/steps.ts";
import { createSharedPrefix } from "../shared-prefix.ts";

/** The room for a verdict itself. A model that reasons gets more. */
const VERDICT_TOKENS = 2048;

export const noLogprobs = (model: string): string =>
  `G-Eval needs log-probabilities, and ${model} gives none. Choose a model that does, or an "llm" judge.`;

const systemOf = ({ messages: [first] }: JudgePrompt): string => (first?.role === "system" ? first.text : "");

/** Plans the verdicts of a judge that calls a model. `identity` stands for the judge in their cache keys. */
export function modelSteps(scorer: Scorer, model: ModelInfo, settings: ModelSettings, identity: string): Judge["plan"] {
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
  function keyOf(subject: Subject, prompts: JudgePrompt[]): string {
    const { item, output } = subject;
    const seen = [
      item.input,
      item.expected,
      item.checks,
      output.text,
      output.flaw,
      output.trace,
      ...(item.also_accepted ?? []),
      ...(scorer.alsoReads?.(subject) ?? []),
    ];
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
