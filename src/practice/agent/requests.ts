import type { Message } from "../../core/models/messages.ts";
import { optimise } from "./optimise.ts";
import type { Script } from "./script.ts";
import { adoptWinner } from "./subject.ts";
import { assignmentIn, writeCandidate } from "./write-candidate.ts";

const IMPROVE = /\b(improve|optimi[sz]e)\b|^\W*(please )?(continue|go on|carry on|try again|again)\b/i;
const ADOPT = /\b(make|set|use)\b.*\bdefault\b|^\W*yes\b/i;
const STOP = /^\W*(please )?(stop|cancel|no|don['’]?t|do not)\b/i;

/** What the engine adds to a conversation is in a frame, and what starts a turn is not. */
const FRAMED = /<([\w-]+)[^>]*(\/>|>.*?<\/\1>)/gs;
const ASIDE = /^<system-reminder>\n.* wrote this while you were working.*\n\n(.*)/;

/** A summary holds work that is under way after these words. */
export const UNFINISHED = "I have yet to finish this, and will start it again: ";

const textOf = (message: Message): string => (message.role === "user" ? message.text : "");

/** What the user or the parent asks for in a message, or what a recap says is still to do. */
export function requestIn(message: Message): string {
  const text = textOf(message);
  if (isRecap(message)) return text.split(UNFINISHED)[1]?.split("\n", 1)[0] ?? "";
  return text.replace(FRAMED, "").trim() || (text.startsWith("<attachment") ? "A file" : "");
}

/** What was said to it while it worked. */
export const asideIn = (message: Message): string => ASIDE.exec(textOf(message))?.[1] ?? "";

export const isBackToWork = (message: Message): boolean => textOf(message).includes("Your last reply had no tool call");

export const isRecap = (message: Message): boolean => textOf(message).startsWith("<recap>");
export const asksToStop = (text: string): boolean => STOP.test(text);

export function scriptFor(request: string): Script | undefined {
  const assignment = assignmentIn(request);
  if (assignment) return writeCandidate(assignment);
  if (asksToStop(request)) return undefined;
  if (IMPROVE.test(request)) return optimise();
  return ADOPT.test(request) ? adoptWinner() : undefined;
}
