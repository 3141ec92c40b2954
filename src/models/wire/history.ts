import type { Message, Part, ToolCallPart } from "../../core/models/messages.ts";
import { perObject } from "../../core/per-object.ts";

const isBlank = (text: string): boolean => !/\S/.test(text);

/** An empty text may still carry a signature. */
const says = (part: Part): boolean => part.type === "tool_call" || part.metadata !== undefined || !isBlank(part.text);

/** A conversation sends the same replies again in every round. */
const mendReply = perObject((message: Extract<Message, { role: "assistant" }>) => {
  const parts = message.parts.filter(says);
  const calls = parts.filter((part) => part.type === "tool_call");
  const speaks = parts.some((part) => part.type === "text" && !isBlank(part.text));
  return { reply: speaks || calls.length > 0 ? { ...message, parts } : null, calls };
});

/** A history that every provider accepts: nothing empty, and each call followed by exactly one result. */
export function mendHistory(messages: Message[]): Message[] {
  const mended: Message[] = [];
  let open: ToolCallPart[] = [];
  function answerOpenCalls(): void {
    for (const { id, name } of open) {
      mended.push({ role: "tool", call_id: id, name, text: "This call has no result.", is_error: true });
    }
    open = [];
  }

  for (const message of messages) {
    if (message.role === "tool") {
      const call = open.find(({ id }) => id === message.call_id);
      if (!call) continue;
      open = open.filter((other) => other !== call);
      mended.push(message);
      continue;
    }
    answerOpenCalls();
    if (message.role === "assistant") {
      const { reply, calls } = mendReply(message);
      open = calls;
      if (reply) mended.push(reply);
    } else if (!isBlank(message.text) || message === messages.at(-1)) {
      mended.push(message);
    }
  }
  answerOpenCalls();
  return mended;
}

/** Models whose chat templates insist that the user and the assistant take turns. */
export const TAKES_TURNS = /(mi[sx]|mini[s]|magis|devs|codes|pix)tral|gemma/i;

/** How such a template complains when the model's name gave nothing away. */
export const TURN_COMPLAINT = /roles must alternate|unexpected role 'user' after/i;

/** For those templates: no user message straight after another, or after a tool's result. */
export function takeTurns(messages: Message[]): Message[] {
  const turns: Message[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (message.role === "user" && last?.role === "user") {
      turns[turns.length - 1] = { role: "user", text: `${last.text}\n\n${message.text}` };
      continue;
    }
    if (message.role === "user" && last?.role === "tool") {
      turns.push({ role: "assistant", parts: [{ type: "text", text: "I have the results." }] });
    }
    turns.push(message);
  }
  return turns;
}
