import { abilitiesOf, supportedEffort } from "./abilities.ts";
import { ModelFailure } from "./failure.ts";
import type { Model } from "./registry.ts";
import type { Answer, Delta, ModelRequest } from "./request.ts";
import { exchange } from "./wire/exchange.ts";
import { mendHistory, TURN_COMPLAINT, takeTurns } from "./wire/history.ts";
import { allowedHeaders } from "./wire/passthrough.ts";
import { callOptionsOf } from "./wire/prompt.ts";
import {
  closesUnopenedBlock,
  createThinkSplitter,
  mentionsThinkTag,
  splitThinkBlock,
  withoutThinkTokens,
} from "./wire/think-tags.ts";

export interface SendOptions {
  /** Aborting rejects the call with the signal's reason, wherever it is waiting. */
  signal: AbortSignal;
  /** Sent as `X-Whetstone-Conversation-Id`. */
  conversationId?: string;
  /** With this the reply is streamed. */
  onDelta?(delta: Delta): void;
}

/** Sends a request in the form that its model takes. After a refusal of the form, which is free, it tries another. */
export async function send(model: Model, request: ModelRequest, options: SendOptions): Promise<Answer> {
  const { takesTurns } = model.learned;
  try {
    return await sendOnce(model, request, options);
  } catch (error) {
    if (!(error instanceof ModelFailure) || error.details.status === undefined) throw error;
    if (request.topLogprobs !== undefined && refusesLogprobs(error)) {
      const message = `${model.id} gives no log-probabilities. Use another model, or another kind of judge. Its provider said: ${error.message}`;
      throw new ModelFailure("unavailable", message, error.details);
    }
    if (takesTurns || !TURN_COMPLAINT.test(error.message)) throw error;
    model.learned.takesTurns = true;
    return send(model, request, options);
  }
}

const refusesLogprobs = ({ message, kind }: ModelFailure): boolean =>
  kind !== "rate_limited" && /log.?prob|handle the requested parameters/i.test(message);

async function sendOnce(model: Model, request: ModelRequest, options: SendOptions): Promise<Answer> {
  const { reasoning_effort: asked, extra_body, extra_headers } = request.parameters ?? {};
  const effort = supportedEffort(model.endpoint.type, model.family, asked);
  const warnings: string[] = [];
  if (effort === undefined && asked !== undefined && asked !== "none") {
    warnings.push("This model takes no reasoning_effort, so none was sent.");
  } else if (effort !== undefined && effort !== asked) {
    warnings.push(`This model has no reasoning_effort "${asked}", so "${effort}" was sent.`);
  }

  const history = mendHistory(request.messages);
  const callOptions = callOptionsOf(request, model.learned.takesTurns ? takeTurns(history) : history);
  callOptions.abortSignal = options.signal;
  if (extra_headers) callOptions.headers = allowedHeaders(extra_headers);
  if (options.conversationId) {
    callOptions.headers = { ...callOptions.headers, "X-Whetstone-Conversation-Id": options.conversationId };
  }

  const expectsBlock = model.learned.startsInThinkBlock && effort !== "none";
  const splitter = options.onDelta && createThinkSplitter(options.onDelta, expectsBlock);
  const adapterRequest = { ...request, effort, warn: (message: string) => void warnings.push(message) };
  const answer = await exchange(await model.adapter(extra_body), adapterRequest, callOptions, splitter?.push);
  splitter?.end();
  answer.warnings.push(...warnings);
  return separateReasoning(model, request, answer, expectsBlock);
}

/** Takes reasoning that the server left in the text out of it. */
function separateReasoning(model: Model, request: ModelRequest, answer: Answer, expectsBlock: boolean): Answer {
  const { reasons } = abilitiesOf(model.endpoint.type, model.family, null, request.parameters?.reasoning_effort);
  const closes =
    closesUnopenedBlock(answer.parts, reasons || expectsBlock) &&
    !request.messages.some((message) => message.role !== "assistant" && mentionsThinkTag(message.text));
  const isCutOffInside =
    expectsBlock && answer.finish === "length" && !answer.parts.some(({ type }) => type === "reasoning");
  // A whole reply shows whether the template opens the block, and the next one is expected to do the same.
  if (answer.finish !== "length" || closes) model.learned.startsInThinkBlock = closes;
  const parts = splitThinkBlock(answer.parts, closes || isCutOffInside);
  if (answer.logprobs && (parts !== answer.parts || parts.some(({ type }) => type === "reasoning"))) {
    answer.logprobs = withoutThinkTokens(answer.logprobs);
  }
  answer.parts = parts;
  return answer;
}
