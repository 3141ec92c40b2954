import { forbidden, UserError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { ModelFailure, type Models, retryWait } from "../../models/index.ts";
import type { Caller } from "../../operations/caller.ts";
import type { Platform } from "../../platform/platform.ts";
import type { Call } from "../call.ts";
import type { Generated } from "./answer.ts";
import type { Plan, Prepared } from "./prepare.ts";

/** Somebody is waiting for the answer, so it gives up far sooner than a job. */
const MOST_TRIES = 2;
const LONGEST_WAIT_MS = 10_000;

/** Runs one plan outside any job. Its cost is recorded, and its output is not. */
export function createTrials({ store, clock }: Platform, models: Models) {
  async function run(prepared: Prepared, plan: Plan, caller: Caller, signal: AbortSignal): Promise<Generated> {
    const { grantId, needsGrant } = caller.payer;
    if (needsGrant && prepared.model) {
      if (grantId === null) throw forbidden("Calling a model needs a budget. Ask the user for one.");
      await models.grants.checkCovers(store.db, grantId, [prepared.model]);
    }
    const conversationId = caller.payer.account.conversation_id ?? undefined;
    // After a crash, the conversation that takes up its work again also accounts for this call.
    const holderId = conversationId ?? newId("trial");
    const account = models.spending.open({ holderId, grantId, conversationId });

    const call: Call = async (ref, request) => {
      for (let tries = 1; ; tries++) {
        try {
          return await models.call(ref, request, { account, signal, priority: "chat", conversationId });
        } catch (error) {
          const wait = error instanceof ModelFailure ? retryWait(error, tries, MOST_TRIES) : null;
          if (wait === null || wait > LONGEST_WAIT_MS) throw error;
          await clock.sleep(wait, signal);
        }
      }
    };

    try {
      return await plan.generate(call, signal);
    } catch (error) {
      if (!(error instanceof ModelFailure)) throw error;
      if (error.kind !== "budget") throw new UserError("provider_failed", error.message, { cause: error });
      throw new UserError("over_budget", `${error.message} It needs a higher budget.`, { cause: error });
    } finally {
      await Promise.all([account.close(), prepared.close()]);
    }
  }
  return { run };
}
