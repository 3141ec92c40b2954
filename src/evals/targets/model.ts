import { hash } from "node:crypto";
import { type DescribedTool, mergeTools } from "../../core/agents/described-tools.ts";
import { toolsOfItem } from "../../core/agents/item-script.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Message } from "../../core/models/messages.ts";
import { callParametersIn } from "../../core/models/parameters.ts";
import type { ChatTurn } from "../../core/workspace/items.ts";
import { DEFAULT_MAX_ROUNDS, DEFAULT_MAX_TOKENS } from "../../core/workspace/run-configs.ts";
import { estimateInputTokens, estimateTokens, type ModelInfo, type ModelRequest } from "../../models/index.ts";
import { mostInputTokens } from "../../models/tokens.ts";
import type { ModelTarget } from "../../workspace/index.ts";
import type { Validator } from "../../workspace/safe-schema.ts";
import { LIKELY_OUTPUT_TOKENS, LIKELY_REASONING_TOKENS } from "../executor/estimate.ts";
import type { StepContext } from "../executor/steps.ts";
import { createSharedPrefix } from "../shared-prefix.ts";
import { toMessages } from "./chat-messages.ts";
import { isResponseFormat, type Renderer } from "./render.ts";
import type { ChatTarget } from "./session.ts";
import { runToolLoop } from "./tool-loop.ts";
import { type Equipment, MAX_RESULT_CHARACTERS } from "./toolbox.ts";

const LIKELY_TOOL_RESULT_TOKENS = 500;

interface ModelTargetParts {
  model: ModelInfo;
  render: Renderer;
  equipment: Equipment;
  describedTools: DescribedTool[];
  /** Names each tool's server as it is set up now, so that another address gives another key. */
  toolServers: string[];
  outputSchema: JsonObject | null;
  validator: Validator | null;
}

/** Not canonical JSON: the order of a schema's properties is the order in which a model writes them. */
export const keyOf = (...parts: unknown[]): string => hash("sha256", JSON.stringify(parts)).slice(0, 32);

const systemOf = ([first]: ChatTurn[]): string => (first?.role === "system" ? first.content : "");

/** A turn without calls keeps the form in which stored outputs were keyed. */
const keyedTurn = ({ role, content, tool_calls, tool_call_id }: ChatTurn): unknown[] =>
  tool_calls || tool_call_id ? [role, content, tool_calls, tool_call_id] : [role, content];

/** A model with a prompt, and any tools and skills. An item without tools of its own costs only its template and a hash. */
export function modelTarget(target: ModelTarget, parts: ModelTargetParts): ChatTarget {
  const { model, render, equipment, describedTools, toolServers, outputSchema, validator } = parts;
  const { parameters, default_max_tokens } = target;
  const maxOutputTokens = parameters.max_tokens ?? default_max_tokens ?? DEFAULT_MAX_TOKENS;
  const skills = target.skills.map(({ document }) => document);

  function setUp(described: DescribedTool[]) {
    const toolbox = equipment.with(described);
    const maxRounds = toolbox.hasResults ? (parameters.max_rounds ?? DEFAULT_MAX_ROUNDS) : 1;
    // Stored outputs are keyed by these fields in this order. A new field must be undefined unless it is set.
    const settings: Omit<ModelRequest, "messages"> = {
      maxOutputTokens,
      temperature: parameters.temperature,
      topP: parameters.top_p,
      schema: isResponseFormat(outputSchema) ? outputSchema : undefined,
      tools: toolbox.tools.length > 0 ? toolbox.tools : undefined,
      parameters: callParametersIn(parameters),
    };
    const key = keyOf(model.endpoint, model.model, settings, maxRounds, toolServers, skills);
    return { toolbox, maxRounds, settings, sharedKey: described.length > 0 ? keyOf(key, described) : key };
  }

  const usual = setUp(describedTools);
  const minOutputTokens = default_max_tokens === null ? undefined : Math.min(DEFAULT_MAX_TOKENS, maxOutputTokens);
  const prefix = createSharedPrefix(model, usual.toolbox.tools);
  const reasoningTokens = model.abilities(parameters.reasoning_effort).reasons ? LIKELY_REASONING_TOKENS : 0;

  return {
    models: [model],
    close: equipment.close,
    async plan({ input, expected, metadata }) {
      const ownTools = toolsOfItem(metadata);
      const { toolbox, maxRounds, settings, sharedKey } =
        ownTools.length > 0 ? setUp(mergeTools(describedTools, ownTools)) : usual;
      const turns = render(input);
      prefix.note(systemOf(turns));

      // Rendered again when it is needed, so that a page of plans doesn't hold a long prompt once for each item.
      function request(): ModelRequest {
        const turns = render(input);
        const cache = prefix.tokensOf(systemOf(turns)) > 0 ? "prefix" : undefined;
        return { minOutputTokens, cache, messages: toMessages(turns, toolbox.nameFor), ...settings };
      }
      const answer = (first: ModelRequest, { callModel, signal }: StepContext) =>
        runToolLoop(first, { send: (next) => callModel(target, next), toolbox, maxRounds, validator, signal });

      return {
        type: "external",
        key: keyOf(sharedKey, turns.map(keyedTurn)),
        run: (context) => answer(request(), context),

        startSession() {
          let history: Message[] = [];
          return async (context, message) => {
            const next = request();
            if (message !== undefined) next.messages = [...history, { role: "user", text: message }];
            const { messages, ...reply } = await answer(next, context);
            history = messages;
            return reply;
          };
        },

        // With tools, one round of them before the answer.
        likelyCalls() {
          const length = Math.max(LIKELY_OUTPUT_TOKENS, estimateTokens(expected ?? "")) + reasoningTokens;
          const [rounds, output] = [Math.min(maxRounds, 2), Math.min(maxOutputTokens, length)];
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
