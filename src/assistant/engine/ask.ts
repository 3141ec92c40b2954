import { formatDuration } from "../../core/format.ts";
import type { CallOptions } from "../../models/call.ts";
import { MAX_TRIES, ModelFailure, type ModelRequest, type Reply, retryWait } from "../../models/index.ts";
import { pauseAtCeiling } from "../actions/ceiling.ts";
import { giveUp } from "../actions/endings.ts";
import type { Locked } from "../log/log.ts";
import type { Services } from "../services.ts";
import type { Step } from "./step.ts";

interface Question {
  model: string;
  request: ModelRequest;
  onDelta: CallOptions["onDelta"];
}

/**
 * One try at a request of a conversation, for a round or a summary. What comes of it commits together with its cost.
 * `conclude` gets a reply or an overflow; every other failure is dealt with here.
 */
export async function ask<T>(
  services: Services,
  { id, personId, control, signal, commit }: Step,
  { model, request, onDelta }: Question,
  conclude: (conversation: Locked, outcome: Reply | ModelFailure) => Promise<T>,
): Promise<T | undefined> {
  const { models } = services;
  const grantId = control.on_budget ? control.grant_id : null;
  const account = models.spending.open({ holderId: id, conversationId: id, grantId, personId });
  try {
    const outcome = await models
      .call({ model }, request, { account, signal, priority: "chat", conversationId: id, onDelta })
      .catch((error: unknown) => (error instanceof ModelFailure ? error : Promise.reject(error)));
    return await commit(async (conversation) => {
      await account.close(conversation.tx);
      if (!(outcome instanceof ModelFailure) || outcome.kind === "overflow") return conclude(conversation, outcome);
      await failed(services, conversation, outcome);
      return undefined;
    });
  } finally {
    await account.close();
  }
}

/**
 * Takes its waits from `retryWait`, as `withRetries` does. Here a wait is an event and not a timer, so that it outlasts a
 * restart and holds no worker.
 */
async function failed(services: Services, conversation: Locked, failure: ModelFailure): Promise<void> {
  const { retry } = conversation.control;
  if (failure.kind === "budget" && !failure.details.needsOwner) {
    // The pause ends the retries, and with them the only sign of an outage.
    const outage = retry ? ` The provider was failing, and a try that breaks off counts in full: ${retry.error}` : "";
    return pauseAtCeiling(services, conversation, failure.message + outage, failure.details.need);
  }
  const tries = retry?.try ?? 1;
  const wait = retryWait(failure, tries);
  if (wait === null) return giveUp(services, conversation, "error", withTimeToWait(failure));
  const at = services.platform.clock.now() + wait;
  await conversation.append({
    type: "retry_scheduled",
    retry: { try: tries + 1, of: MAX_TRIES, at, error: failure.message },
  });
}

function withTimeToWait({ message, needsUser, details: { retryAfterMs } }: ModelFailure): string {
  return needsUser && retryAfterMs ? `The provider asks to wait ${formatDuration(retryAfterMs)}: ${message}` : message;
}
