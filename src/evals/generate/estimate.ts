import { estimateInputTokens, estimateTokens, type ModelInfo, type ModelRequest } from "../../models/index.ts";
import { mostInputTokens } from "../../models/tokens.ts";
import { MAX_RESULT_CHARACTERS } from "./toolbox.ts";

/** A short answer with some explanation. */
const TYPICAL_OUTPUT_TOKENS = 200;
const TYPICAL_RESULT_TOKENS = 500;

export interface Cost {
  inputTokens: number;
  outputTokens: number;
  /** Null where the price is unknown. */
  usd: number | null;
}

export const FREE: Cost = { inputTokens: 0, outputTokens: 0, usd: 0 };

/** With tools, one round of them before the answer. */
export function likelyCost(model: ModelInfo, request: ModelRequest, maxRounds: number, expected: string | null): Cost {
  const output = Math.min(request.maxOutputTokens, Math.max(TYPICAL_OUTPUT_TOKENS, estimateTokens(expected ?? "")));
  return costOf(model, Math.min(maxRounds, 2), estimateInputTokens(request), output, TYPICAL_RESULT_TOKENS);
}

/** Every round taken, each with its longest reply and one tool result of the largest size. */
export const worstCost = (model: ModelInfo, request: ModelRequest, maxRounds: number): Cost =>
  costOf(model, maxRounds, mostInputTokens(request), request.maxOutputTokens, MAX_RESULT_CHARACTERS);

function costOf(model: ModelInfo, rounds: number, input: number, output: number, result: number): Cost {
  // Each round sends all the earlier replies and results again.
  const inputTokens = rounds * input + ((rounds * (rounds - 1)) / 2) * (output + result);
  const outputTokens = rounds * output;
  return { inputTokens, outputTokens, usd: model.estimateUsd(inputTokens, outputTokens) };
}
