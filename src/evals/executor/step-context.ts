import { type CallOptions, ModelFailure, type Models, type PaidCall, reserveAppCall } from "../../models/index.ts";
import type { Calls, Meter, StepContext } from "./steps.ts";

interface StepContextOptions {
  models: Models;
  calls: Calls;
  callOptions: CallOptions;
  /** Told of an error that is neither an item's nor a provider's, such as the database's. */
  onFault?(error: unknown): void;
}

/** A step's context. It adds each call that was answered to `paid`, for the caller to settle. */
export function stepContext(options: StepContextOptions, paid: PaidCall[]): StepContext {
  const { models, calls, callOptions, onFault } = options;
  const { account, signal, waitSignal = signal } = callOptions;

  function report(error: unknown): never {
    if (!(error instanceof ModelFailure) && !waitSignal.aborted) onFault?.(error);
    throw error;
  }

  async function sendMetered<Answer>(send: () => Promise<Answer>, { app, billOf }: Meter<Answer>): Promise<Answer> {
    const reserved = await reserveAppCall(account, app, waitSignal).catch(report);
    try {
      const answer = await send();
      paid.push(reserved.answered(billOf(answer)));
      return answer;
    } catch (error) {
      reserved.failed(error);
      throw error;
    }
  }

  return {
    signal,
    call: (name, send, meter) => calls(name, meter ? () => sendMetered(send, meter) : send),
    async callModel(model, request) {
      const reply = await calls(model.model, () => models.call(model, request, callOptions)).catch(report);
      paid.push(reply);
      return reply;
    },
  };
}
