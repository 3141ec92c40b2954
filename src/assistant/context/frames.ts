/** The frames in which Whetstone itself speaks to the model. No other text may open or close one. */
const FRAMES = [
  "system-reminder",
  "subagent_report",
  "job_notice",
  "review_notice",
  "attachment",
  "recap",
  "user_message",
] as const;

const FRAME_START = new RegExp(`<(?=\\s*/?\\s*(${FRAMES.join("|")}))`, "gi");

/** Changes only what could forge a frame, so that all else is read exactly as it was written. */
export const defuse = (text: string): string => text.replace(FRAME_START, "&lt;");

/** The same for JSON, where the escape loses nothing. */
export const defusedJson = (value: unknown): string => JSON.stringify(value).replace(FRAME_START, "\\u003c");

const attribute = (text: string): string => text.replace(/[&"<>\n]/g, (char) => `&#${char.charCodeAt(0)};`);

/** `body` must be ours, or defused. */
export function frame(name: (typeof FRAMES)[number], attributes: Record<string, string>, body?: string): string {
  const tag = [name, ...Object.entries(attributes).map(([key, value]) => `${key}="${attribute(value)}"`)].join(" ");
  return body === undefined ? `<${tag}/>` : `<${tag}>\n${body}\n</${name}>`;
}
