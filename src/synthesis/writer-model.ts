import type { JsonObject } from "../core/json.ts";
import { finalObject } from "../core/judges/replies.ts";
import { createCalls } from "../evals/executor/calls.ts";
import { LIKELY_REASONING_TOKENS } from "../evals/executor/estimate.ts";
import { stepContext } from "../evals/executor/step-context.ts";
import type { LikelyCall } from "../evals/executor/steps.ts";
import type { Services } from "../evals/services.ts";
import type { Slice } from "../jobs/index.ts";
import { type Charge, estimateTokens, ModelFailure, type ModelInfo, type PaidCall } from "../models/index.ts";
import type { WritingRequest } from "./requests.ts";

/** The room for a reply itself. A model that reasons gets more. */
const REPLY_TOKENS = 4096;

const outputLimits = (model: ModelInfo) => {
  const maxOutputTokens = model.abilities(undefined).defaultOutputLimit(REPLY_TOKENS);
  return { maxOutputTokens, minOutputTokens: Math.min(REPLY_TOKENS, maxOutputTokens) };
};

export const likelyCall = (model: ModelInfo, { system, user }: WritingRequest, replyTokens: number): LikelyCall => ({
  model,
  inputTokens: estimateTokens(system + user),
  sharedTokens: 0,
  outputTokens: replyTokens + (model.abilities(undefined).reasons ? LIKELY_REASONING_TOKENS : 0),
  ...outputLimits(model),
});

/** A reply's JSON object, or why there is none. Commit `charges` with whatever comes of it. */
export type WriterReply = { charges: Charge[] } & ({ answer: JsonObject } | { problem: string });

export type Ask = (request: WritingRequest, key: string) => Promise<WriterReply>;

/**
 * Calls the writing model under the job's budget, limit and retries. Replies are not cached as outputs are: the same
 * request has to give new items. `key` is a field that the reply's object has.
 */
export async function createAsk({ platform, models }: Services, name: string, slice: Slice): Promise<Ask> {
  const model = await models.describe({ model: name });
  const calls = createCalls(platform.clock, { ...slice, beforeCall: async () => {}, hasUnstartedItems: () => true });
  const callOptions = {
    account: slice.account,
    signal: slice.aborted,
    waitSignal: slice.stopping,
    priority: "job" as const,
  };

  return async ({ system, user, schema }, key) => {
    const paid: PaidCall[] = [];
    const { callModel } = stepContext({ models, calls, callOptions }, paid);
    try {
      const { text, finish, charge } = await callModel(
        { model: name },
        {
          messages: [
            { role: "system", text: system },
            { role: "user", text: user },
          ],
          schema,
          ...outputLimits(model),
        },
      );
      if (finish === "length") return { charges: [charge], problem: "The reply was cut off at its output limit." };
      const answer = finalObject(text, [key], "")?.answer;
      return { charges: [charge], ...(answer ? { answer } : { problem: "The reply held no JSON object." }) };
    } catch (error) {
      // A call that fails while the job stops is made again when it resumes.
      slice.stopping.throwIfAborted();
      if (!(error instanceof ModelFailure)) throw error;
      return { charges: [], problem: `The call failed: ${error.message}` };
    }
  };
}
