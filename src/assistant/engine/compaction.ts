import { MOST_COMPACTIONS, STILL_TOO_LONG } from "../../core/conversation/next-action.ts";
import type { Entry } from "../../core/conversation/state.ts";
import type { Message } from "../../core/models/messages.ts";
import { estimateInputTokens, ModelFailure, type ModelRequest } from "../../models/index.ts";
import { giveUp } from "../actions/endings.ts";
import { defusedJson, frame } from "../context/frames.ts";
import { historyOf, lastCompaction, liveEntries, messagesOf } from "../context/history.ts";
import { type Plan, planRequest } from "../context/plan.ts";
import { prompt } from "../context/prompts.ts";
import { recap } from "../context/recap.ts";
import type { Services } from "../services.ts";
import { clip } from "../tools/clip.ts";
import { ask } from "./ask.ts";
import type { Step } from "./step.ts";

const MOST_SUMMARY_TOKENS = 4000;
/** Shares of the room that the system prompt and tools leave. */
const KEPT_SHARE = 0.25;
const MOST_KEPT_SHARE = 0.7;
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
  const past = live.slice(0, endOfPast(live));
  if (past.length === 0 || totalOf(live.slice(past.length)) > room) {
    return step.begin((it) => giveUp(services, it, "error", tooLong(model)));
  }
  const fits = (shown: Entry[]): boolean => estimateInputTokens(summaryRequest(plan, shown)) <= window.usable;
  const cut = cutFor(past, step.control.context.compactions === 0 ? room : 0, fits);
  const [older, kept] = [live.slice(0, cut), live.slice(cut)];
  const kept_from = kept[0]?.seq ?? step.control.seq + 1;
  const restate = await recap(services, step.id, step.control, {
    entries: entries.filter(({ seq }) => seq < kept_from),
    answeredUpTo: entries.findLast(({ kind }) => kind === "reply")?.seq ?? 0,
    instructionTokens: room * INSTRUCTIONS_SHARE,
  });
  await step.begin((it) => it.append({ type: "compaction_started" }));

  let shown = fits(older)
    ? older
    : older.map((entry) => (sizeOf(entry) <= room * MOST_KEPT_SHARE ? entry : abridged(entry, room)));
  while (shown.length > 0 && !fits(shown)) shown = newerHalf(shown);
  for (let tries = 1; ; tries++) {
    const question = { model, request: summaryRequest(plan, shown), onDelta() {} };
    const again = await ask(services, step, question, async (conversation, outcome) => {
      if (outcome instanceof ModelFailure) {
        if (tries < MOST_TRIES && shown.length > 0) return true;
        await giveUp(services, conversation, "error", `Earlier messages could not be summarised: ${outcome.message}`);
        return false;
      }
      // A model may spend its output on reasoning, or call a tool where its server ignores `toolChoice`.
      const written = outcome.text.trim();
      const summary = written || (lastCompaction(entries)?.summary ?? "");
      const text = restate(written || `${summary}\n\n${prompt("no-summary")}`.trim());
      const context_tokens = fixed + tokensOf([{ role: "user", text }, ...kept.flatMap((it) => messagesOf(it, false))]);
      await conversation.append({ type: "context_compacted", summary, text, kept_from, context_tokens });
      return false;
    });
    if (!again) return;
    shown = newerHalf(shown);
  }
}

/**
 * Messages that the model has yet to answer are never summarised, unless a turn failed on them and another message has
 * come since. Otherwise one that is too long would end the conversation for good.
 */
function endOfPast(live: Entry[]): number {
  const latest = live.findLastIndex(({ kind }) => kind === "message");
  return live.findLastIndex(({ kind }, index) => kind === "reply" || (kind === "failure" && index < latest)) + 1;
}

/** Why no summary could make a request fit, if that is so. */
export function whyNoSummaryHelps({ model, entries }: Plan, { control }: Step): string | undefined {
  if (control.context.compactions >= MOST_COMPACTIONS) return STILL_TOO_LONG;
  return endOfPast(liveEntries(entries)) === 0 ? tooLong(model) : undefined;
}

/**
 * The index of the first entry that stays whole. A reply holds its calls' results, so no cut parts them. At most half
 * stays, but a large last round stays too where that lets one request summarise all the rest.
 */
function cutFor(past: Entry[], room: number, fits: (older: Entry[]) => boolean): number {
  // Messages that were delivered together share a sequence number, which is all that marks a cut.
  const cuts = past.flatMap(({ seq }, index) => (seq === past[index + 1]?.seq ? [] : index + 1));
  const keeping = (tokens: number): number[] => {
    const first = past.length - newestWithin(past, tokens).length;
    return cuts.filter((cut) => cut >= first);
  };
  const [wanted = past.length] = keeping(Math.min(room * KEPT_SHARE, totalOf(past) / 2));
  return keeping(room * MOST_KEPT_SHARE).findLast((cut) => cut <= wanted && fits(past.slice(0, cut))) ?? wanted;
}

/** Stands in for an entry that is too large to summarise whole. It has at most as many characters as there is `room`. */
function abridged(entry: Entry, room: number): Entry {
  const messages = defusedJson(clip(messagesOf(entry, false), room).output);
  const { key, seq, at } = entry;
  return { kind: "reminder", text: frame("system-reminder", {}, prompt("abridged", { messages })), key, seq, at };
}

function newestWithin(entries: Entry[], tokens: number): Entry[] {
  let left = tokens;
  const tooOld = entries.findLastIndex((entry) => {
    left -= sizeOf(entry);
    return left < 0;
  });
  return entries.slice(tooOld + 1);
}

/**
 * It begins as the requests before it did, so that a provider that caches unasked can reuse them. It doesn't ask for
 * caching, which costs extra: no later request extends it.
 */
function summaryRequest({ model, request, entries, outputLimit }: Plan, shown: Entry[]): ModelRequest {
  const whole = shown[0] === liveEntries(entries)[0];
  // What a provider counted, and what a model thought, both depend on all that came before.
  const { messages, counted } = historyOf(entries, whole ? model : null, shown);
  const lead: Message[] = whole ? [] : [{ role: "user", text: prompt("history-cut") }];
  const input: Omit<ModelRequest, "maxOutputTokens"> = {
    messages: [...request.messages.slice(0, 1), ...lead, ...messages, { role: "user", text: prompt("summarise") }],
    counted: counted && { ...counted, messages: counted.messages + 1 },
    tools: request.tools,
    toolChoice: "none",
    parameters: request.parameters,
  };
  return { ...input, ...outputLimit(input, MOST_SUMMARY_TOKENS) };
}

const tooLong = (model: string): string =>
  `The latest messages don't fit the context window of ${model}. ` +
  "Retry with a model that has a larger one, or send a shorter message and attach long text as a file.";
