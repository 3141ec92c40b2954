import { hash } from "node:crypto";
import type { JsonObject } from "../../core/json.ts";
import { callParametersIn } from "../../core/models/parameters.ts";
import type { ChatTurn } from "../../core/workspace/items.ts";
import { DEFAULT_MAX_ROUNDS, DEFAULT_MAX_TOKENS } from "../../core/workspace/run-configs.ts";
import { estimateInputTokens, estimateTokens, type ModelInfo, type ModelRequest } from "../../models/index.ts";
import { mostInputTokens } from "../../models/tokens.ts";
import type { ModelTarget } from "../../workspace/index.ts";
import type { Validator } from "../../workspace/safe-schema.ts";
import { LIKELY_OUTPUT_TOKENS, LIKELY_REASONING_TOKENS } from "../executor/estimate.ts";
import type { Target } from "../executor/steps.ts";
import { createSharedPrefix } from "../shared-prefix.ts";
import { isResponseFormat, type Renderer, toMessage } from "./render.ts";
import { runToolLoop } from "./tool-loop.ts";
import { MAX_RESULT_CHARACTERS, type Toolbox } from "./toolbox.ts";

const LIKELY_TOOL_RESULT_TOKENS = 500;

interface ModelTargetParts {
  model: ModelInfo;
  render: Renderer;
  toolbox: Toolbox;
  /** Names each tool's server as it is set up now, so that another address gives another key. */
  toolServers: string[];
  outputSchema: JsonObject | null;
  validator: Validator | null;
}

/** Not canonical JSON: the order of a schema's properties is the order in which a model writes them. */
export const keyOf = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts)).slice(0, 32);

const systemOf = ([first]: ChatTurn[]): string => (first?.role === "system" ? first.content : "");

/** A model with a prompt, and any tools and skills. Each item then costs only its template and a hash. */
export function modelTarget(target: ModelTarget, parts: ModelTargetParts): Target {
  const { model, render, toolbox, toolServers, outputSchema, validator } = parts;
  const { parameters, default_max_tokens } = target;
  const hasTools = toolbox.tools.length > 0;
  const maxRounds = hasTools ? (parameters.max_rounds ?? DEFAULT_MAX_ROUNDS) : 1;
  const maxOutputTokens = parameters.max_tokens ?? default_max_tokens ?? DEFAULT_MAX_TOKENS;
  // Stored outputs are keyed by these fields in this order. A new field must be undefined unless it is set.
  const settings: Omit<ModelRequest, "messages"> = {
    maxOutputTokens,
    temperature: parameters.temperature,
    topP: parameters.top_p,
    schema: isResponseFormat(outputSchema) ? outputSchema : undefined,
    tools: hasTools ? toolbox.tools : undefined,
    parameters: callParametersIn(parameters),
  };
  const skills = target.skills.map(({ document }) => document);
  const sharedKey = keyOf(model.endpoint, model.model, settings, maxRounds, toolServers, skills);
  const minOutputTokens = default_max_tokens === null ? undefined : Math.min(DEFAULT_MAX_TOKENS, maxOutputTokens);
  const prefix = createSharedPrefix(model, toolbox.tools);
  const reasoningTokens = model.abilities(parameters.reasoning_effort).reasons ? LIKELY_REASONING_TOKENS : 0;

  const requestOf = (turns: ChatTurn[]): ModelRequest => ({
    minOutputTokens,
    cache: prefix.tokensOf(systemOf(turns)) > 0 ? "prefix" : undefined,
    messages: turns.map(toMessage),
    ...settings,
  });

  return {
    models: [model],
    close: toolbox.close,
    async plan({ input, expected }) {
      const turns = render(input);
      prefix.note(systemOf(turns));
      // Rendered again when it is needed, so that a page of plans doesn't hold a long prompt once for each item.
      const request = (): ModelRequest => requestOf(render(input));
      return {
        type: "external",
        key: keyOf(
          sharedKey,
          turns.map(({ role, content }) => [role, content]),
        ),
        run: ({ callModel, signal }) =>
          runToolLoop(request(), { send: (next) => callModel(target, next), toolbox, maxRounds, validator, signal }),

        // With tools, one round of them before the answer.
        likelyCalls() {
          const answer = Math.max(LIKELY_OUTPUT_TOKENS, estimateTokens(expected ?? "")) + reasoningTokens;
          const [rounds, output] = [Math.min(maxRounds, 2), Math.min(maxOutputTokens, answer)];
          return [
            {
              model,
              sharedTokens: prefix.tokensOf(systemOf(render(input))),
              maxOutputTokens,
              minOutputTokens,
              ...tokensOver(rounds, estimateInputTokens(request()), output, LIKELY_TOOL_RESULT_TOKENS),
            },
          ];
        },

        // Every round taken, each with its longest reply and one tool result of the largest size.
        worstCase() {
          const { inputTokens, outputTokens } = tokensOver(
            maxRounds,
            mostInputTokens(request()),
            maxOutputTokens,
            MAX_RESULT_CHARACTERS,
          );
          return { tokens: inputTokens + outputTokens, usd: model.estimateUsd(inputTokens, outputTokens) };
        },
      };
    },
  };
}

/** Each round sends all the earlier replies and tool results again. */
const tokensOver = (rounds: number, input: number, output: number, toolResult: number) => ({
  inputTokens: rounds * input + ((rounds * (rounds - 1)) / 2) * (output + toolResult),
  outputTokens: rounds * output,
});
