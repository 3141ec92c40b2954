import type { Part } from "../../core/models/messages.ts";
import type { Delta, TokenLogprobs } from "../request.ts";

const OPEN = "<think>";
const CLOSE = "</think>";

/**
 * Turns the text of a leading `<think>` block into reasoning, piece by piece. With `startsInside`, the chat template
 * has opened the block in the prompt.
 */
export function createThinkSplitter(emit: (delta: Delta) => void, startsInside: boolean) {
  let state: "start" | "inside" | "closed" | "text" = "start";
  /** What may be the beginning of a tag. */
  let held = "";

  function send(type: Delta["type"], length: number): void {
    if (length > 0) emit({ type, text: held.slice(0, length) });
    held = held.slice(length);
  }

  function readStart(): void {
    const start = held.trimStart();
    if (start.startsWith(OPEN)) {
      held = start.slice(OPEN.length);
      state = "inside";
    } else if (!OPEN.startsWith(start)) state = startsInside ? "inside" : "text";
  }

  function readInside(): void {
    const end = held.indexOf(CLOSE);
    if (end === -1) {
      const last = held.lastIndexOf("<");
      send("reasoning", last !== -1 && CLOSE.startsWith(held.slice(last)) ? last : held.length);
      return;
    }
    send("reasoning", end);
    held = held.slice(CLOSE.length);
    state = "closed";
  }

  return {
    push(delta: Delta): void {
      if (delta.type === "reasoning") {
        emit(delta);
        return;
      }
      held += delta.text;
      if (state === "start") readStart();
      if (state === "inside") readInside();
      if (state === "closed") {
        held = held.trimStart();
        if (held !== "") state = "text";
      }
      if (state === "text") send("text", held.length);
    },
    end: (): void => send(state === "inside" ? "reasoning" : "text", held.length),
  };
}

const firstText = (parts: Part[]) => parts.find((part) => part.type === "text");

/**
 * Whether a reply closes a block that it never opened. A model that merely mentions the tag must keep its text, so
 * unless it is known to reason, the tag has to stand on a line of its own.
 */
export function closesUnopenedBlock(parts: Part[], reasons: () => boolean): boolean {
  const text = firstText(parts)?.text ?? "";
  const end = text.indexOf(CLOSE);
  if (end === -1 || text.lastIndexOf(OPEN, end) !== -1 || parts.some(({ type }) => type === "reasoning")) return false;
  return reasons() || /(^|\n)<\/think>\r?\n/.test(text.slice(Math.max(0, end - 1), end + CLOSE.length + 2));
}

export const mentionsThinkTag = (text: string): boolean => text.includes(CLOSE);

/** The same array if the reply has no such block. */
export function splitThinkBlock(parts: Part[], startsInside: boolean): Part[] {
  const first = firstText(parts);
  if (!first || !(startsInside || first.text.trimStart().startsWith(OPEN))) return parts;
  const found = { text: "", reasoning: "" };
  const splitter = createThinkSplitter(({ type, text }) => {
    found[type] += text;
  }, startsInside);
  splitter.push({ type: "text", text: first.text });
  splitter.end();
  const split: Part[] = [];
  if (found.reasoning.trim() !== "") split.push({ type: "reasoning", text: found.reasoning.trim() });
  if (found.text !== "" || first.metadata) split.push({ ...first, text: found.text });
  return parts.flatMap((part) => (part === first ? split : [part]));
}

/** Servers also list the tokens of the reasoning, where a draft of a score could be taken for the score. */
export function withoutThinkTokens(tokens: TokenLogprobs[]): TokenLogprobs[] {
  let tail = "";
  const end = tokens.findIndex(({ token }) => {
    tail = tail.slice(-CLOSE.length) + token;
    return tail.includes(CLOSE);
  });
  return tokens.slice(end + 1);
}
