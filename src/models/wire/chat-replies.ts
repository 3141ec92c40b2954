import { text } from "node:stream/consumers";
import { createParser } from "eventsource-parser";
import { z } from "zod";
import { isJsonObject, type JsonObject, parseJson } from "../../core/json.ts";
import { ModelFailure } from "../failure.ts";
import type { Incoming } from "./transport.ts";

type Content = Incoming["content"];

/** Within a JSON string the quotes would be escaped, so this finds only a field. */
const OBJECT_ARGUMENTS = /"arguments"\s*:\s*\{/;

/** Puts a Chat Completions reply into the form that was asked for. `onRepair` is told what was wrong with it. */
export async function repairChatReply(
  content: Content,
  requestBody: string,
  onRepair: (what: string) => void,
): Promise<Content> {
  const wantsStream = requestBody.includes('"stream":true');
  const hasTools = requestBody.includes('"tools":[');
  function withTextArguments(json: string): string {
    if (!hasTools || !OBJECT_ARGUMENTS.test(json)) return json;
    const body = parseJson(json);
    if (body === undefined) return json;
    onRepair("It sends tool arguments as an object.");
    return JSON.stringify(body, (key, value) =>
      key === "arguments" && isJsonObject(value) ? JSON.stringify(value) : value,
    );
  }

  const isWhole = Buffer.isBuffer(content);
  if (!isWhole && wantsStream) return hasTools ? mapEvents(content, withTextArguments) : content;
  const isEvents = !isWhole || content.toString("latin1", 0, 5) === "data:";
  if (!isEvents && !wantsStream && !hasTools) return content;
  const received = isWhole ? content.toString() : await text(content);
  if (isEvents === wantsStream) {
    return Buffer.from(isEvents ? mapData(received, withTextArguments) : withTextArguments(received));
  }
  onRepair(wantsStream ? "It answers all at once when asked to stream." : "It streams when it is not asked to.");
  return Buffer.from(
    wantsStream ? asEvent(withTextArguments(received)) : asCompletion(mapData(received, withTextArguments)),
  );
}

const mapData = (events: string, change: (data: string) => string): string =>
  events.replace(/(?<=^|\n)(data: ?)([^\r\n]*)/g, (_, field: string, data: string) => field + change(data));

async function* mapEvents(chunks: AsyncIterable<Buffer>, change: (data: string) => string): AsyncIterable<Buffer> {
  let unfinished: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf("\n") + 1;
    if (end > 0) {
      const lines = Buffer.concat([...unfinished, chunk.subarray(0, end)]);
      unfinished = [];
      yield lines.includes('"arguments"') ? Buffer.from(mapData(lines.toString(), change)) : lines;
    }
    unfinished.push(chunk.subarray(end));
  }
  yield Buffer.concat(unfinished);
}

const Text = z.string().nullish();
const Said = z.looseObject({
  content: z.unknown().optional(),
  reasoning_content: Text,
  reasoning: Text,
  tool_calls: z
    .array(
      z.looseObject({ index: z.number().nullish(), id: Text, function: z.object({ name: Text, arguments: Text }) }),
    )
    .nullish(),
});
const Reply = z.looseObject({
  choices: z
    .array(z.looseObject({ message: Said.optional(), delta: Said.optional(), finish_reason: Text }))
    .default([]),
});

function asEvent(json: string): string {
  const { data } = Reply.safeParse(parseJson(json));
  if (!data?.choices.length) {
    throw new ModelFailure("transient", `The provider's answer could not be read: ${json}`, { billable: true });
  }
  const choices = data.choices.map(({ message, finish_reason, ...choice }) => ({
    ...choice,
    delta: { ...message, tool_calls: message?.tool_calls?.map((call, index) => ({ ...call, index })) },
    // A whole body was not cut short, whatever it leaves out.
    finish_reason: finish_reason ?? "stop",
  }));
  return `data: ${JSON.stringify({ ...data, choices })}\n\n`;
}

function asCompletion(events: string): string {
  const message = { role: "assistant", content: "", reasoning_content: "" };
  const calls = new Map<number, { id?: string | null; function: { name?: string | null; arguments: string } }>();
  const completion: JsonObject = {};
  let finish_reason: string | null | undefined;
  const parser = createParser({
    onEvent({ data }) {
      const { choices, ...rest } = Reply.catch({ choices: [] }).parse(parseJson(data));
      Object.assign(completion, rest, { usage: rest.usage ?? completion.usage });
      const delta = choices?.[0]?.delta;
      finish_reason ??= choices?.[0]?.finish_reason;
      if (typeof delta?.content === "string") message.content += delta.content;
      message.reasoning_content += delta?.reasoning_content ?? delta?.reasoning ?? "";
      for (const { index, id, function: piece } of delta?.tool_calls ?? []) {
        const at = index ?? calls.size;
        const call = calls.get(at) ?? { id, function: { name: piece.name, arguments: "" } };
        call.function.arguments += piece.arguments ?? "";
        calls.set(at, call);
      }
    },
  });
  parser.feed(`${events}\n\n`);
  if (!finish_reason) completion.error ??= { message: "The response stream ended without a finish reason." };
  return JSON.stringify({
    ...completion,
    choices: [{ message: { ...message, tool_calls: [...calls.values()] }, finish_reason }],
  });
}
