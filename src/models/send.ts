import type { Adaptation, AdaptationName } from "../core/models/adaptations.ts";
import { type Message, withoutReasoning } from "../core/models/messages.ts";
import type { ReasoningEffort } from "../core/models/parameters.ts";
import { abilitiesOf, supportedEffort } from "./abilities.ts";
import { ModelFailure } from "./failure.ts";
import { explainTokensPerMinute, limitAfterRefusal } from "./output-limit.ts";
import type { Model } from "./registry.ts";
import type { Answer, Delta, ModelRequest } from "./request.ts";
import { adaptationFor, droppedWarning } from "./wire/dialect.ts";
import { answerOf } from "./wire/embeddings.ts";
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

/** Earlier reasoning that the provider can no longer verify, as after a gateway has switched hosts. */
const BAD_SIGNATURE = /(corrupted|invalid) `?(thought )?signature|thought signature is not valid/i;

const refusesLogprobs = ({ message, kind }: ModelFailure): boolean =>
  kind !== "rate_limited" && /log.?prob|handle the requested parameters/i.test(message);

/**
 * Sends a request in the form that its model takes. A refusal of the form is free, so another is tried at once, each
 * at most once. An adaptation is remembered only when it has led to an answer.
 */
export async function send(model: Model, asked: ModelRequest, options: SendOptions): Promise<Answer> {
  if (asked.textToEmbed !== undefined) return embed(model, asked.textToEmbed, options.signal);
  let adaptations = await model.adaptations();
  const added: Adaptation[] = [];
  let request = asked;
  let { takesTurns } = model.learned;

  /** Whether there is another form to try. */
  function adapt(refusal: ModelFailure): boolean {
    if (!takesTurns && TURN_COMPLAINT.test(refusal.message)) {
      takesTurns = true;
      model.learned.takesTurns = true;
      return true;
    }
    if (refusal.details.billable || refusal.details.usage) return false;
    const limit = request.maxOutputTokens === asked.maxOutputTokens && limitAfterRefusal(model, request, refusal);
    if (limit) {
      request = { ...request, maxOutputTokens: limit };
      return true;
    }
    if (request.messages === asked.messages && BAD_SIGNATURE.test(refusal.message)) {
      request = { ...request, messages: request.messages.map(dropReasoning) };
      return true;
    }
    const streams = options.onDelta !== undefined;
    const next = adaptationFor(refusal, { request, streams, modelName: model.name, adaptations });
    if (!next) return false;
    added.push(next);
    adaptations = [...adaptations, next.name];
    return true;
  }

  for (;;) {
    try {
      const answer = await sendOnce(model, request, { adaptations, takesTurns }, options);
      if (added.length > 0) await model.remember(added);
      return answer;
    } catch (error) {
      if (!(error instanceof ModelFailure) || error.details.status === undefined) throw error;
      if (request.topLogprobs !== undefined && refusesLogprobs(error)) {
        const message = `${model.id} gives no log-probabilities. Use another model, or another kind of judge. Its provider said: ${error.message}`;
        throw new ModelFailure("unavailable", message, error.details);
      }
      if (!adapt(error)) throw explainTokensPerMinute(request, error);
    }
  }
}

async function embed(model: Model, text: string, signal: AbortSignal): Promise<Answer> {
  const adapter = await model.adapter();
  if (adapter.embed) return answerOf(await adapter.embed(text, signal));
  const message = `${model.endpoint.type.title} has no embeddings. Use another provider's model, such as openai/text-embedding-3-small.`;
  throw new ModelFailure("unavailable", message);
}

const dropReasoning = (message: Message): Message =>
  message.role === "assistant" ? { ...message, parts: withoutReasoning(message.parts) } : message;

function effortToSend(
  model: Model,
  asked: ReasoningEffort | undefined,
  adaptations: AdaptationName[],
  warn: (message: string) => void,
): ReasoningEffort | undefined {
  const effort = supportedEffort(model.endpoint.type, model.family, asked);
  if (effort === undefined) {
    if (asked !== undefined && asked !== "none") warn("This model takes no reasoning_effort, so none was sent.");
    return undefined;
  }
  if (adaptations.includes("no_reasoning_effort") || (effort === "none" && adaptations.includes("no_effort_none"))) {
    warn(droppedWarning(`reasoning_effort "${effort}"`));
    return undefined;
  }
  if (effort !== asked) warn(`This model has no reasoning_effort "${asked}", so "${effort}" was sent.`);
  return effort;
}

interface Form {
  adaptations: AdaptationName[];
  takesTurns: boolean;
}

async function sendOnce(model: Model, request: ModelRequest, form: Form, options: SendOptions): Promise<Answer> {
  const { adaptations } = form;
  const { reasoning_effort, extra_body, extra_headers } = request.parameters ?? {};
  const warnings: string[] = [];
  const warn = (message: string) => void warnings.push(message);
  const onRepair = (what: string) => void model.learned.repairs.add(what);
  const effort = effortToSend(model, reasoning_effort, adaptations, warn);

  const history = mendHistory(request.messages);
  const callOptions = callOptionsOf(request, form.takesTurns ? takeTurns(history) : history);
  if (model.samplingDefaults) {
    const defaults = await model.samplingDefaults();
    callOptions.temperature ??= defaults.temperature;
    callOptions.topP ??= defaults.topP;
  }
  callOptions.abortSignal = options.signal;
  if (extra_headers) callOptions.headers = allowedHeaders(extra_headers);
  if (options.conversationId) {
    callOptions.headers = { ...callOptions.headers, "X-Whetstone-Conversation-Id": options.conversationId };
  }

  const expectsBlock = model.learned.startsInThinkBlock && effort !== "none";
  const splitter = options.onDelta && createThinkSplitter(options.onDelta, expectsBlock);
  const adapterRequest = Object.assign({ effort, adaptations, warn, onRepair }, request);
  const answer = await exchange(await model.adapter(extra_body), adapterRequest, callOptions, splitter?.push);
  splitter?.end();
  answer.warnings.push(...warnings);
  return separateReasoning(model, request, answer, expectsBlock);
}

/** Takes reasoning that the server left in the text out of it. */
function separateReasoning(model: Model, request: ModelRequest, answer: Answer, expectsBlock: boolean): Answer {
  const reasons = () =>
    expectsBlock || abilitiesOf(model.endpoint.type, model.family, null, request.parameters?.reasoning_effort).reasons;
  const closes =
    closesUnopenedBlock(answer.parts, reasons) &&
    !request.messages.some((message) => message.role !== "assistant" && mentionsThinkTag(message.text));
  const isCutOffInside =
    expectsBlock && answer.finish === "length" && !answer.parts.some(({ type }) => type === "reasoning");
  // A whole reply shows whether the template opens the block, and the next one is expected to do the same.
  if (answer.finish !== "length" || closes) model.learned.startsInThinkBlock = closes;
  const parts = splitThinkBlock(answer.parts, closes || isCutOffInside);
  if (answer.logprobs && (parts !== answer.parts || parts.some(({ type }) => type === "reasoning"))) {
    answer.logprobs = withoutThinkTokens(answer.logprobs);
  }
  if (parts !== answer.parts) model.learned.repairs.add("It leaves its reasoning in the text, between <think> tags.");
  answer.parts = parts;
  return answer;
}
