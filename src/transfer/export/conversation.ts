import type { Assistant } from "../../assistant/index.ts";
import { chunksOf } from "../../core/chunks.ts";
import type { InboxMessage } from "../../core/conversation/messages.ts";
import type { Call, ConversationState, Entry } from "../../core/conversation/state.ts";
import type { Download } from "../../operations/define.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Db } from "../../storage/store.ts";

const ENTRIES_PER_CHUNK = 100;

/** The transcript, followed by those of its sub-agents. */
export async function exportConversation(assistant: Assistant, db: Db, id: string): Promise<Download> {
  const state = await assistant.transcript(id);
  const title = state.title || "Conversation";
  async function* body(): AsyncGenerator<string> {
    yield* transcriptOf(title, state);
    for (const child of await assistant.children(db, id)) {
      yield* transcriptOf(`Sub-agent: ${child.title}`, await assistant.transcript(child.id));
    }
  }
  return { filename: `${title}.md`, contentType: "text/markdown; charset=utf-8", body: body() };
}

async function* transcriptOf(title: string, { entries, inbox }: ConversationState): AsyncGenerator<string> {
  yield paragraphs([`# ${inline(title)}`]);
  for await (const chunk of yieldBetween(chunksOf(entries, ENTRIES_PER_CHUNK))) {
    yield paragraphs(chunk.flatMap(blocksOf));
  }
  yield paragraphs(inbox.flatMap((message) => [`## ${senderOf(message)} (queued)`, fenced(message.content)]));
}

const paragraphs = (blocks: string[]): string => blocks.map((block) => `${block}\n\n`).join("");

const inline = (text: string): string => text.replace(/\s+/g, " ").replace(/[\\`*_[\]<>#|]/g, "\\$&");

function fenced(text: string, language = "text"): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** A quotation ends whatever a reply leaves open, and keeps its headings from passing for another speaker's. */
const quoted = (markdown: string): string =>
  markdown
    .split(/\r\n?|\n/)
    .map((line) => `> ${line}`.trimEnd())
    .join("\n");

function senderOf(message: InboxMessage): string {
  switch (message.kind) {
    case "user":
      return "User";
    case "briefing":
    case "steering":
      return "Parent conversation";
    case "report":
      return `Report from ${inline(message.subagent.name)} (${message.subagent.status})`;
    case "job":
      return `Job ${inline(message.job.title)} (${message.job.status})`;
    case "review":
      return `Review of ${inline(message.queue.title)}`;
  }
}

function callBlocks({ name, input, proposal, result }: Call): string[] {
  const json = (value: unknown): string => fenced(JSON.stringify(value ?? null, null, 2), "json");
  return [
    `### ${inline(name)} (${result?.status ?? "open"})`,
    ...(proposal ? [`Asked for approval: ${inline(proposal.summary)}`] : []),
    json(input),
    ...(result ? [result.status === "ok" ? json(result.output) : fenced(result.message)] : []),
  ];
}

function blocksOf(entry: Entry): string[] {
  switch (entry.kind) {
    case "message": {
      const { message } = entry;
      const files = message.kind === "user" ? message.attachments.map(({ name }) => `Attached: ${inline(name)}`) : [];
      return [`## ${senderOf(message)}`, fenced(message.content), ...files];
    }
    case "reply":
      return [
        entry.finish === "cut" ? "## Assistant (cut short)" : "## Assistant",
        ...(entry.text ? [quoted(entry.text)] : []),
        ...entry.calls.flatMap(callBlocks),
      ];
    case "reminder":
      return [];
    case "compaction":
      return ["## Summary of the earlier turns", quoted(entry.summary)];
    case "auto":
      return [`*Auto mode was turned ${entry.enabled ? "on" : "off"}.*`];
    case "stopped":
      return ["*Stopped.*"];
    case "failure":
      return ["## Failure", fenced(entry.message)];
    case "ended":
      return [`*Ended: ${entry.status}.*`, ...(entry.reason ? [inline(entry.reason)] : [])];
  }
}
