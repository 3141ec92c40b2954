import { acceptedAnswers } from "../workspace/items.ts";
import { cellText, inputText } from "../workspace/template.ts";
import type { JudgedItem } from "./judge.ts";

/** A text under a name. One that is null is left out. */
export type Frame = [name: string, text: string | null];

/**
 * Puts each text between tags. `known` are the frames that the prompt tells of. Only what could close or forge one of
 * those is escaped, so the judge reads all else exactly as it was.
 */
export function inFrames(frames: Frame[], known = frames.map(([name]) => name)): string {
  const tags = new RegExp(`<(?=/?(?:${known.join("|")})\\s*>)`, "gi");
  return frames
    .flatMap(([name, text]) => (text === null ? [] : `<${name}>\n${text.replace(tags, "&lt;")}\n</${name}>`))
    .join("\n\n");
}

/** Several columns are shown one after another, and not as JSON, which would escape their text. */
export function showInput(input: JudgedItem["input"]): string {
  const columns = typeof input === "string" || Array.isArray(input) ? [] : Object.entries(input);
  return columns.length > 1
    ? columns.map(([name, value]) => `${name}: ${cellText(value)}`).join("\n\n")
    : inputText(input);
}

/** An item's right answers as one text for a judge to read. */
export function referenceOf(item: JudgedItem): string | null {
  const answers = acceptedAnswers(item);
  if (answers.length <= 1) return item.expected;
  return ["Any one of these is right:", ...answers.map((answer) => `- ${answer}`)].join("\n");
}
