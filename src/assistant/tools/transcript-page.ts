import type { Entry } from "../../core/conversation/state.ts";
import { startWithin } from "../../core/models/weight.ts";
import { clipText } from "./clip.ts";

const MOST_RESULT_CHARS = 1500;

/** A stretch of a transcript as plain text. The cursor counts characters, so that no long message is out of reach. */
export function pageOfTranscript(
  entries: Entry[],
  from: number,
  room: number,
): { text: string; next_cursor: string | null } {
  const whole = entries.flatMap(linesOf).join("\n\n");
  // Half of the room is left for the escapes of JSON.
  const text = startWithin(whole.slice(from), room / 2);
  const end = from + text.length;
  return { text: text.toWellFormed(), next_cursor: end < whole.length ? String(end) : null };
}

function linesOf(entry: Entry): string[] {
  switch (entry.kind) {
    case "message":
      return [`[${entry.message.kind}] ${entry.message.content}`];
    case "reply":
      return [
        ...(entry.text ? [`[sub-agent] ${entry.text}`] : []),
        ...entry.calls.flatMap(({ name, input, result }) => [
          `[call] ${name} ${JSON.stringify(input)}`,
          ...(result ? [`[result] ${clipText(JSON.stringify(result), MOST_RESULT_CHARS)}`] : []),
        ]),
      ];
    case "ended":
      return [`[ended] ${entry.status}. ${entry.reason ?? ""}`.trim()];
    default:
      return [];
  }
}
