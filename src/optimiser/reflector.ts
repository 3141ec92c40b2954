import { formatCount } from "../core/format.ts";
import { plainOutput } from "../core/workspace/outputs.ts";
import { DEFAULT_MAX_TOKENS } from "../core/workspace/run-configs.ts";
import { inputText } from "../core/workspace/template.ts";
import { LIKELY_OUTPUT_TOKENS, LIKELY_REASONING_TOKENS } from "../evals/executor/estimate.ts";
import type { Target } from "../evals/executor/steps.ts";
import { keyOf } from "../evals/targets/model.ts";
import { type DescribeOptions, estimateTokens, type ModelRequest, type Models } from "../models/index.ts";
import type { Plan } from "./params.ts";

/**
 * The reflection model as a target, whose input is the whole request. The executor then caches, retries and meters a
 * rewrite like any output. `textTokens` is the length of the longest text that it starts from.
 */
export async function reflector(
  models: Models,
  { reflection, seed }: Pick<Plan, "reflection" | "seed">,
  textTokens: number,
  options?: DescribeOptions,
): Promise<Target | null> {
  if (!reflection) return null;
  const { max_tokens, temperature, reasoning_effort } = reflection.parameters ?? {};
  const model = await models.describe(reflection, options);
  const { defaultOutputLimit, reasons } = model.abilities(reasoning_effort);
  const maxOutputTokens = max_tokens ?? defaultOutputLimit(DEFAULT_MAX_TOKENS + 2 * textTokens);
  const minOutputTokens = max_tokens ? undefined : Math.min(maxOutputTokens, DEFAULT_MAX_TOKENS + textTokens);
  const settings = { maxOutputTokens, temperature, parameters: reasoning_effort && { reasoning_effort } };

  return {
    models: [model],
    async plan({ input }) {
      const text = inputText(input);
      const request: ModelRequest = { messages: [{ role: "user", text }], minOutputTokens, ...settings };
      const inputTokens = estimateTokens(text);
      const outputTokens = textTokens + 2 * LIKELY_OUTPUT_TOKENS + (reasons ? LIKELY_REASONING_TOKENS : 0);
      return {
        type: "external",
        key: keyOf("reflection", model.endpoint, model.model, settings, seed, text),
        likelyCalls: () => [{ model, inputTokens, sharedTokens: 0, outputTokens, maxOutputTokens, minOutputTokens }],
        worstCase: () => ({
          tokens: inputTokens + maxOutputTokens,
          usd: model.estimateUsd(inputTokens, maxOutputTokens),
        }),
        async run({ callModel }) {
          const { text, finish, outputLimit, latencyMs } = await callModel(reflection, request);
          const output = plainOutput(text);
          if (finish === "refusal") output.flaw = { kind: "refused", message: "The reflection model refused." };
          if (finish === "length") {
            output.flaw = { kind: "truncated", message: `It was cut off at ${formatCount(outputLimit)} tokens.` };
          }
          return { output, latencyMs };
        },
      };
    },
  };
}

export const longestTokens = (texts: Record<string, string>): number =>
  Math.max(0, ...Object.values(texts).map((text) => estimateTokens(text)));
