import type { Entry } from "../../core/conversation/state.ts";
import type { Message } from "../../core/models/messages.ts";
import { estimateInputTokens, ModelFailure, type ModelRequest } from "../../models/index.ts";
import { giveUp } from "../actions/endings.ts";
import { historyOf, liveEntries, messagesOf } from "../context/history.ts";
import { type Plan, planRequest } from "../context/plan.ts";
import { prompt } from "../context/prompts.ts";
import { recap } from "../context/recap.ts";
import type { Services } from "../services.ts";
import { ask } from "./ask.ts";
import type { Step } from "./step.ts";

const MOST_SUMMARY_TOKENS = 4000;
/** Shares of the room that the system prompt and tools leave. */
const KEPT_SHARE = 0.25;
const INSTRUCTIONS_SHARE = 0.3;
/** Each try after an overflow summarises half as much. */
const MOST_TRIES = 3;

const tokensOf = (messages: Message[]): number => estimateInputTokens({ messages });
const sizeOf = (entry: Entry): number => tokensOf(messagesOf(entry, true));
const totalOf = (entries: Entry[]): number => entries.reduce((sum, entry) => sum + sizeOf(entry), 0);
const newerHalf = (entries: Entry[]): Entry[] => newestWithin(entries, totalOf(entries) / 2);

/** Replaces older rounds with a summary. The log keeps them all. */
export async function compact(services: Services, step: Step): Promise<void> {
  const plan = await planRequest(services, step.id, step.control, step.settings);
  if ("refusal" in plan) return step.begin((it) => giveUp(services, it, "error", plan.refusal));
  const { model, entries, window, request } = plan;
  const fixed = estimateInputTokens({ messages: request.messages.slice(0, 1), tools: request.tools });
  const room = window.usable - fixed;

  const live = liveEntries(entries);
  const cut = cutFor(live, step.control.context.compactions === 0 ? room * KEPT_SHARE : 0);
  if (cut === 0) return step.begin((it) => giveUp(services, it, "error", tooLong(model)));
  const [older, kept] = [live.slice(0, cut), live.slice(cut)];
  const kept_from = kept[0]?.seq ?? step.control.seq + 1;
  const restate = await recap(services, step.id, step.control, {
    entries: entries.filter(({ seq }) => seq < kept_from),
    instructionTokens: room * INSTRUCTIONS_SHARE,
  });
  await step.begin((it) => it.append({ type: "compaction_started" }));

  let shown = older;
  while (shown.length > 0 && estimateInputTokens(summaryRequest(plan, shown)) > window.usable) shown = newerHalf(shown);
  for (let tries = 1; ; tries++) {
    const question = { model, request: summaryRequest(plan, shown), onDelta() {} };
    const again = await ask(services, step, question, async (conversation, outcome) => {
      if (outcome instanceof ModelFailure) {
        if (tries < MOST_TRIES && shown.length > 0) return true;
        await giveUp(services, conversation, "error", `Earlier messages could not be summarised: ${outcome.message}`);
        return false;
      }
      const summary = outcome.text.trim();
      const text = restate(summary);
      const context_tokens = fixed + tokensOf([{ role: "user", text }, ...kept.flatMap((it) => messagesOf(it, false))]);
      await conversation.append({ type: "context_compacted", summary, text, kept_from, context_tokens });
      return false;
    });
    if (!again) return;
    shown = newerHalf(shown);
  }
}

/**
 * The index of the first entry that stays whole. A reply holds its calls' results, so no cut parts them. Messages that
 * the model has yet to answer always stay, and so does at most half of the rest.
 */
function cutFor(live: Entry[], keptTokens: number): number {
  const answered = live.slice(0, live.findLastIndex((entry) => entry.kind === "reply") + 1);
  let cut = answered.length - newestWithin(answered, Math.min(keptTokens, totalOf(answered) / 2)).length;
  // Messages that were delivered together share a sequence number, which is all that marks a cut.
  while (cut > 0 && cut < answered.length && live[cut]?.seq === live[cut - 1]?.seq) cut++;
  return cut;
}

function newestWithin(entries: Entry[], tokens: number): Entry[] {
  let left = tokens;
  const tooOld = entries.findLastIndex((entry) => {
    left -= sizeOf(entry);
    return left < 0;
  });
  return entries.slice(tooOld + 1);
}

/** It begins as the requests before it did, so that a provider can read it from its cache. */
function summaryRequest({ model, request, entries }: Plan, shown: Entry[]): ModelRequest {
  const whole = shown[0] === liveEntries(entries)[0];
  // What a provider counted, and what a model thought, both depend on all that came before.
  const { messages, counted } = historyOf(entries, whole ? model : null, shown);
  const lead: Message[] = whole ? [] : [{ role: "user", text: prompt("history-cut") }];
  return {
    messages: [...request.messages.slice(0, 1), ...lead, ...messages, { role: "user", text: prompt("summarise") }],
    counted: counted && { ...counted, messages: counted.messages + 1 },
    tools: request.tools,
    toolChoice: "none",
    maxOutputTokens: Math.min(request.maxOutputTokens, MOST_SUMMARY_TOKENS),
  };
}

const tooLong = (model: string): string =>
  `The latest messages don't fit the context window of ${model}, and there is nothing left to summarise. ` +
  "Pick a model with a larger window, or start a new conversation and attach long text as a file.";
