import { z } from "zod";
import type { Client } from "../../core/client.ts";
import type { Report } from "../../core/conversation/messages.ts";
import type { Call, ConversationState, Entry, ReplyEntry } from "../../core/conversation/state.ts";
import { clip, humanize, oneLine, plural } from "../../core/format.ts";
import { isJsonObject } from "../../core/json.ts";
import { reportText } from "../eval/report.ts";
import { plain } from "../terminal.ts";

const REASONING_CHARS = 200;

const Waited = z.object({
  jobs: z.array(
    z.object({
      title: z.string(),
      status: z.string(),
      message: z.string().optional(),
      /** An optimisation's verdict, in the server's words. */
      result: z.object({ summary: z.string().optional() }).optional(),
    }),
  ),
});

export type Transcript = ReturnType<typeof createTranscript>;

/** Prints what is new in a conversation: the assistant's words to `words`, and all else on standard error. */
export function createTranscript(
  client: Client,
  state: ConversationState,
  { seenUpTo, words }: { seenUpTo: number; words: NodeJS.WriteStream },
) {
  /** Entries before this one are printed in full. */
  let next = 0;
  /** Of those after it, what is printed already. */
  const printed = new Set<string>();
  let streamed = { attempt: 0, text: "" };
  let isMidLine = false;

  const isNew = (key: string): boolean => printed.size < printed.add(key).size;

  function say(text: string): void {
    if (text === "") return;
    words.write(plain(text));
    isMidLine = !text.endsWith("\n");
  }

  const endLine = (): void => say(isMidLine ? "\n" : "");

  function note(text: string): void {
    endLine();
    console.error(plain(text));
  }

  function noteReasoning(reasoning: string): void {
    if (reasoning.trim()) note(`· Reasoning: ${clip(oneLine(reasoning), REASONING_CHARS)}`);
  }

  function printReply({ parts, text, reasoning, finish }: ReplyEntry): void {
    const asStreamed = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
    const goesOn = streamed.text !== "" && asStreamed.startsWith(streamed.text);
    if (!goesOn) {
      endLine();
      noteReasoning(reasoning);
    }
    say(goesOn ? asStreamed.slice(streamed.text.length) : text);
    endLine();
    streamed = { attempt: 0, text: "" };
    if (finish === "length") note("· The reply reached its length limit.");
  }

  /** Once, whether it is delivered or a Stop holds it in the inbox. */
  function noteReport({ id, subagent }: Report): void {
    if (isNew(id)) note(`· ${oneLine(`Sub-agent "${subagent.name}": ${subagent.status}.`)}`);
  }

  /** A verdict is read from the store, whatever the model makes of it. */
  async function printResult({ name, result }: Call): Promise<void> {
    if (result?.status === "error" || result?.status === "unknown") note(`  ${oneLine(result.message)}`);
    if (result?.status !== "ok" || !isJsonObject(result.output)) return;
    if (name === "wait_for_jobs") {
      for (const job of Waited.safeParse(result.output).data?.jobs ?? []) {
        note(`· ${oneLine(`Job ${job.title} ${job.status}. ${job.message ?? job.result?.summary ?? ""}`)}`);
      }
    }
    if (name !== "compare_run_configs") return;
    const comparison = await client.call("get_comparison", { id: String(result.output.id) });
    const caveat = comparison.exploratory ? "\nExploratory: only the test split can confirm a gain." : "";
    note(`\n${reportText(comparison, String)}${caveat}\n`);
  }

  /** Returns whether there is no more to come of this entry. */
  async function printEntry(entry: Entry): Promise<boolean> {
    if (entry.seq <= seenUpTo) return true;
    if (entry.kind !== "reply") {
      if (entry.kind === "message" && entry.message.kind === "report") noteReport(entry.message);
      const news = wordsOf(entry);
      if (news) note(`· ${news}`);
      return true;
    }
    if (isNew(entry.key)) printReply(entry);
    for (const [index, call] of entry.calls.entries()) {
      if (isNew(`${entry.key} call ${index}`)) note(`· ${titleOf(call)}`);
      if (!call.result) return false;
      if (isNew(`${entry.key} result ${index}`)) await printResult(call);
    }
    return true;
  }

  return {
    note,
    endLine,

    async printNews(): Promise<void> {
      for (let entry = state.entries[next]; entry && (await printEntry(entry)); entry = state.entries[next]) next++;
      const { retry, draft, halted, inbox } = state;
      for (const message of halted ? inbox : []) if (message.kind === "report") noteReport(message);
      if (retry && isNew(`retry ${retry.at}`))
        note(`· Retrying, try ${retry.try} of ${retry.of}: ${oneLine(retry.error)}`);
      if (!draft) return;
      if (draft.attempt !== streamed.attempt) {
        endLine();
        streamed = { attempt: draft.attempt, text: "" };
      }
      // Half of a line break or of a surrogate pair waits for its other half.
      const text = draft.text.replace(/[\r\ud800-\udbff]$/, "");
      if (text !== "" && streamed.text === "") noteReasoning(draft.reasoning);
      say(text.slice(streamed.text.length));
      streamed.text = text;
    },
  };
}

const titleOf = ({ name, input }: Call): string =>
  oneLine(humanize(name) + (typeof input.name === "string" ? ` "${input.name}"` : ""));

function wordsOf(entry: Exclude<Entry, ReplyEntry>): string | null {
  switch (entry.kind) {
    case "message": {
      const { message } = entry;
      if (message.kind === "review") return oneLine(`The review of ${message.queue.title} is done. ${message.content}`);
      return message.kind === "job"
        ? oneLine(`Job ${message.job.title} ${message.job.status}. ${message.content}`)
        : null;
    }
    case "compaction":
      return "Earlier messages were summarised.";
    case "auto":
      return `Auto mode is ${entry.enabled ? "on" : "off"}.`;
    case "stopped":
      return `Stopped${entry.subagent_ids.length > 0 ? `, with ${plural(entry.subagent_ids.length, "sub-agent")}` : ""}.`;
    case "failure":
      return `The turn failed. ${entry.message}`;
    case "reminder":
    case "ended":
      return null;
  }
}
