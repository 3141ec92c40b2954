import { estimateTokens, type ModelInfo, type Tool } from "../models/index.ts";

/** `estimateTokens` errs high by about this much, and a saving must not be overstated. */
const REAL_TOKENS_PER_ESTIMATED = 0.75;

/** Finds out whether one item's request after another starts with the same system text, long enough for the provider to cache. */
export function createSharedPrefix({ minCacheTokens }: ModelInfo, tools: Tool[] = []) {
  let last: string | undefined;
  let shared: { system: string; tokens: number } | undefined;
  return {
    /** Call it once for each request that is planned. */
    note(system: string): void {
      if (minCacheTokens !== null && system === last && system !== shared?.system) {
        const tokens = Math.floor(REAL_TOKENS_PER_ESTIMATED * estimateTokens(system + JSON.stringify(tools)));
        shared = { system, tokens: tokens >= minCacheTokens ? tokens : 0 };
      }
      last = system;
    },
    /** How many tokens of such a request can come from the provider's cache. */
    tokensOf: (system: string): number => (system === shared?.system ? shared.tokens : 0),
  };
}
