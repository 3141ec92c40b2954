import type { Message, Part, ToolCallPart } from "../../core/models/messages.ts";

const isBlank = (text: string): boolean => text.trim() === "";

/** An empty text may still carry a signature. */
const says = (part: Part): boolean => part.type === "tool_call" || part.metadata !== undefined || !isBlank(part.text);

/** A history that every provider accepts: nothing empty, and each call followed by exactly one result. */
export function mendHistory(messages: Message[]): Message[] {
  const mended: Message[] = [];
  let open: ToolCallPart[] = [];
  function answerOpenCalls(): void {
    for (const { id, name } of open.splice(0)) {
      mended.push({ role: "tool", call_id: id, name, text: "This call has no result.", is_error: true });
    }
  }

  for (const message of messages) {
    if (message.role === "tool") {
      const call = open.findIndex(({ id }) => id === message.call_id);
      if (call === -1) continue;
      open.splice(call, 1);
      mended.push(message);
      continue;
    }
    answerOpenCalls();
    if (message.role === "assistant") {
      const parts = message.parts.filter(says);
      open = parts.filter((part) => part.type === "tool_call");
      const speaks = parts.some((part) => part.type === "text" && !isBlank(part.text));
      if (speaks || open.length > 0) mended.push({ role: "assistant", parts });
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
