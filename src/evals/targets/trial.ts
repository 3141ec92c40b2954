import { forbidden, UserError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import type { Usage } from "../../core/models/model.ts";
import type { Output } from "../../core/workspace/outputs.ts";
import { ModelFailure, type PaidCall, type RetryPolicy, withRetries } from "../../models/index.ts";
import type { Caller } from "../../operations/caller.ts";
import { costOf } from "../executor/executor.ts";
import { stepContext } from "../executor/step-context.ts";
import { BlockedError, type Calls, type OutputStep, type Target } from "../executor/steps.ts";
import type { Services } from "../services.ts";

/** Somebody is waiting for the answer, so it gives up far sooner than a job. */
const RETRIES: RetryPolicy = { maxTries: 2, giveUp: ({ waitMs }) => waitMs > 10_000 };

export interface Trial {
  output: Output;
  usage: Usage | null;
  cost_usd: number | null;
  latency_ms: number;
}

/** Runs one step outside any job. Its cost is recorded, and its output is neither cached nor read from the cache. */
export async function runTrial(
  { platform, models }: Services,
  target: Target,
  step: OutputStep,
  { payer }: Caller,
  signal: AbortSignal,
): Promise<Trial> {
  const { grantId } = payer;
  if (payer.needsGrant) {
    if (target.app) await models.grants.checkLimitsCalls(platform.store.db, grantId, target.app.name);
    if (grantId === null) throw forbidden("Calling a model needs a budget. Ask the user for one.");
    await models.grants.checkCovers(platform.store.db, grantId, target.models);
  }
  const personId = payer.account.person?.id ?? null;
  const conversationId = payer.account.conversation_id ?? undefined;
  // After a crash, the conversation that takes up its work again also accounts for this call.
  const account = models.spending.open({
    holderId: conversationId ?? newId("trial"),
    grantId,
    personId,
    conversationId,
  });
  const paid: PaidCall[] = [];
  const calls: Calls = (_name, send) => withRetries(send, RETRIES, platform.clock, signal);
  const callOptions = { account, signal, priority: "chat" as const, conversationId };

  try {
    const { output, latencyMs } = await step.run(stepContext({ models, calls, callOptions }, paid));
    const usage = paid.length > 0 ? paid.map((call) => call.usage).reduce(addUsage) : null;
    return { output, usage, cost_usd: costOf(paid).cost_usd, latency_ms: latencyMs };
  } catch (error) {
    if (error instanceof BlockedError) throw new UserError("provider_failed", error.detail ?? error.message);
    if (!(error instanceof ModelFailure)) throw error;
    if (error.kind !== "budget") throw new UserError("provider_failed", error.message, { cause: error });
    if (error.details.needsOwner) throw forbidden(error.message);
    throw new UserError("over_budget", `${error.message} It needs a higher budget.`, { cause: error });
  } finally {
    await Promise.all([account.close(), target.close?.()]);
  }
}

const addUsage = (a: Usage | null, b: Usage | null): Usage | null =>
  a &&
  b && {
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cache_read_tokens: a.cache_read_tokens + b.cache_read_tokens,
    cache_write_tokens: a.cache_write_tokens + b.cache_write_tokens,
  };
