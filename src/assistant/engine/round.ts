import { isAutonomous } from "../../core/conversation/control.ts";
import type { Entry } from "../../core/conversation/state.ts";
import { newId } from "../../core/ids.ts";
import type { Part } from "../../core/models/messages.ts";
import { estimateInputTokens, estimateTokens, ModelFailure, type Reply } from "../../models/index.ts";
import { giveUp } from "../actions/endings.ts";
import { frame } from "../context/frames.ts";
import { planRequest, windowAfterRefusal } from "../context/plan.ts";
import { prompt } from "../context/prompts.ts";
import { remindersFor } from "../context/reminders.ts";
import type { Locked } from "../log/log.ts";
import type { Services } from "../services.ts";
import { followsBackToWork, mayHaveLeftWork } from "./asides.ts";
import { ask } from "./ask.ts";
import { whyNoSummaryHelps } from "./compaction.ts";
import type { Step } from "./step.ts";

const REASONED_TOO_LONG =
  "It reached its output limit before it answered. Raise that limit or lower the reasoning effort, " +
  "in Settings or with --max-tokens and --reasoning-effort, then retry.";

/** Asks the model for its next reply. */
export async function callModel(services: Services, step: Step): Promise<void> {
  const plan = await planRequest(services, step.id, step.control, step.settings);
  if ("refusal" in plan) return step.begin((it) => giveUp(services, it, "error", plan.refusal));
  const { model, request, window, entries } = plan;
  const tokens = estimateInputTokens(request);
  if (tokens > window.usable) return step.begin((it) => it.append({ type: "context_filled", window: null }));

  const attempt = await step.begin(async (conversation) => {
    await conversation.append({ type: "round_started", model, context_tokens: tokens, context_limit: window.size });
    return conversation.control.seq;
  });

  const overflowed = (conversation: Locked, { message, details }: ModelFailure): Promise<void> => {
    const why = details.window === undefined && whyNoSummaryHelps(plan, step);
    if (why) return giveUp(services, conversation, "error", `${why} The provider said: ${message}`);
    return conversation.append({ type: "context_filled", window: details.window ?? windowAfterRefusal(plan, tokens) });
  };

  async function conclude(conversation: Locked, outcome: Reply | ModelFailure): Promise<void> {
    if (outcome instanceof ModelFailure) return overflowed(conversation, outcome);
    const { finish, rawFinish, usage, text, toolCalls } = outcome;
    const mayBeSilent = finish === "stop" && followsBackToWork(entries);
    if (text.trim() === "" && toolCalls.length === 0 && !mayBeSilent) {
      const mayNudge = finish === "stop" && !step.control.nudged && followsToolResults(entries);
      if (mayNudge) return conversation.append({ type: "reply_discarded" });
      const advice = finish === "length" ? ` ${REASONED_TOO_LONG}` : "";
      const why = `The model returned nothing (finish reason: ${rawFinish ?? finish}).${advice}`;
      return giveUp(services, conversation, "error", why);
    }
    const parts = withDistinctIds(outcome.parts);
    const context_tokens = (usage?.input_tokens ?? tokens) + estimateTokens(JSON.stringify(parts));
    await conversation.append({ type: "reply_received", model, parts, finish, usage, context_tokens });
    if (finish === "length") await failIfUnattended(services, conversation);
    else if (toolCalls.length === 0 && mayHaveLeftWork(conversation.control, entries)) {
      await conversation.append({ type: "aside_answered" });
    }
  }

  const draft = services.drafts.open(step.id, attempt);
  await ask(services, step, { model, request, onDelta: draft.add }, conclude).finally(draft.close);
}

/** A reply that is cut off before its first call would otherwise pass for the end of the work. */
async function failIfUnattended(services: Services, conversation: Locked): Promise<void> {
  const { control } = conversation;
  if (!isAutonomous(control) || control.reply_due || control.inbox.length > 0) return;
  // Retry needs a history that ends with something to answer.
  const text = frame("system-reminder", {}, prompt("cut-off"));
  await conversation.append(...(await remindersFor(services, conversation)), { type: "model_reminded", text });
  await giveUp(
    services,
    conversation,
    "error",
    "The reply was cut off at the output limit, so the work may be unfinished.",
  );
}

/** A message straight after tool results can draw an empty turn from a model, which a nudge cures. */
function followsToolResults(entries: Entry[]): boolean {
  const reply = entries.findLast((entry) => entry.kind === "reply");
  const last = entries.findLast((entry) => entry.kind === "message" || entry.kind === "reminder");
  return reply !== undefined && reply.calls.length > 0 && last !== undefined && last.seq > reply.seq;
}

/** Some servers give several calls one id, or none, and a result must name exactly one call. */
function withDistinctIds(parts: Part[]): Part[] {
  const seen = new Set([""]);
  return parts.map((part) => {
    if (part.type !== "tool_call") return part;
    const id = seen.has(part.id) ? newId("call") : part.id;
    seen.add(id);
    return { ...part, id };
  });
}
