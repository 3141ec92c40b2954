import type { CallResult } from "../../core/conversation/calls.ts";
import type { UserMessage } from "../../core/conversation/messages.ts";
import type { Entry } from "../../core/conversation/state.ts";
import { withSingleQuotes } from "../../core/format.ts";
import { isJsonObject } from "../../core/json.ts";
import { type Message, type Part, withoutReasoning } from "../../core/models/messages.ts";
import { startWithin } from "../../core/models/weight.ts";
import { perObject } from "../../core/per-object.ts";
import type { ModelRequest } from "../../models/index.ts";
import { defuse, defusedJson, frame } from "./frames.ts";
import { prompt } from "./prompts.ts";

const MOST_REPORT_CHARS = 8000;
/** Reports come together, and can't be summarised before they are read. Eight fill about a quarter of a small window. */
const REPORT_WEIGHT_PER_TOKEN_OF_WINDOW = 0.1;

export const lastCompaction = (entries: Entry[]): Extract<Entry, { kind: "compaction" }> | undefined =>
  entries.findLast((entry) => entry.kind === "compaction");

/** The entries that no summary stands in for. It reads no further back than they go. */
export function liveEntries(entries: Entry[]): Entry[] {
  const from = lastCompaction(entries)?.kept_from ?? 0;
  return entries.slice(entries.findLastIndex(({ seq }) => seq < from) + 1).filter(({ kind }) => kind !== "compaction");
}

/** What the model is shown of a conversation. Between compactions it only grows at the end. Only `model`'s reasoning is kept. */
export function historyOf(
  entries: Entry[],
  model: string | null,
  shown: Entry[] = liveEntries(entries),
): Pick<ModelRequest, "messages" | "counted"> {
  const compaction = lastCompaction(entries);
  const messages: Message[] = compaction ? [{ role: "user", text: compaction.text }] : [];
  let counted: ModelRequest["counted"];
  for (const entry of shown) {
    // Reasoning is bound to its model, and to all that came before it.
    const intact = entry.kind === "reply" && entry.model === model && entry.seq > (compaction?.seq ?? 0);
    if (intact && entry.usage) counted = { messages: messages.length, tokens: entry.usage.input_tokens };
    messages.push(...messagesOf(entry, intact));
  }
  return { messages, counted };
}

// An entry that changes is replaced, so each is put into words once and not in every round.
const intactMessages = perObject((entry: Entry) => intoMessages(entry, true));
const portableMessages = perObject((entry: Entry) => intoMessages(entry, false));

export const messagesOf = (entry: Entry, intact: boolean): Message[] =>
  intact ? intactMessages(entry) : portableMessages(entry);

function intoMessages(entry: Entry, intact: boolean): Message[] {
  switch (entry.kind) {
    case "message":
      return [{ role: "user", text: textOf(entry) }];
    case "reminder":
      return [{ role: "user", text: entry.text }];
    case "reply": {
      const parts = intact ? entry.parts : portable(entry.parts, entry.seq);
      const calls = parts.filter((part) => part.type === "tool_call");
      const results = calls.flatMap(({ id, name }, index): Message[] => {
        const result = entry.calls[index]?.result;
        return result ? [{ role: "tool", call_id: id, name, ...resultText(result) }] : [];
      });
      return [{ role: "assistant", parts }, ...results];
    }
    default:
      return [];
  }
}

/** For any model. Anthropic wants call ids that are plain and never repeat, and Mistral nine letters or digits. */
const portable = (parts: Part[], seq: number): Part[] =>
  withoutReasoning(parts).map((part, index) =>
    part.type === "tool_call" ? { ...part, id: `${seq}x${index}`.padStart(9, "0") } : part,
  );

function resultText(result: CallResult): { text: string; is_error: boolean } {
  if (result.status !== "ok") return { text: defusedJson(result), is_error: true };
  const { output, note } = result;
  return { text: defusedJson(note && isJsonObject(output) ? { ...output, clipped: note } : output), is_error: false };
}

function textOf({ message, aside, window }: Extract<Entry, { kind: "message" }>): string {
  switch (message.kind) {
    case "user": {
      const { looking_at } = message;
      const page = looking_at && frame("system-reminder", {}, prompt("looking-at", { page: defuse(looking_at) }));
      const said = wordsOf(message);
      const text = aside ? frame("system-reminder", {}, prompt("aside", { message: said })) : said;
      return page ? `${text}\n\n${page}` : text;
    }
    case "briefing":
      return defuse(message.content);
    case "steering":
      return frame("system-reminder", {}, prompt("steering", { message: defuse(message.content) }));
    case "report": {
      const { id, name, agent_type, status } = message.subagent;
      const room = (window ?? Number.POSITIVE_INFINITY) * REPORT_WEIGHT_PER_TOKEN_OF_WINDOW;
      const start = startWithin(message.content.slice(0, MOST_REPORT_CHARS), room);
      const rest = start === message.content ? "" : `\n\n${prompt("report-clipped")}`;
      const body = defuse(start.toWellFormed()) + rest;
      return frame("subagent_report", { id, name, agent_type, status }, body);
    }
    case "job":
      return frame("job_notice", withPlainTitle(message.job), defuse(message.content));
    case "review":
      return frame("review_notice", withPlainTitle(message.queue), defuse(message.content));
  }
}

/** A title quotes names, and in an attribute each double quotation mark would become `&#34;`. */
const withPlainTitle = (subject: { title: string }): Record<string, string> => ({
  ...subject,
  title: withSingleQuotes(subject.title),
});

/** What the user wrote and attached. */
export const wordsOf = ({ content, attachments }: UserMessage): string =>
  [defuse(content), ...attachments.map((file) => frame("attachment", { ...file }))].filter(Boolean).join("\n\n");
