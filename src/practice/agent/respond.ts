import { plural } from "../../core/format.ts";
import { newId } from "../../core/ids.ts";
import type { Message, Part, ToolCallPart } from "../../core/models/messages.ts";
import { reflectOn } from "./reflect.ts";
import { asideIn, asksToStop, isBackToWork, isRecap, requestIn, scriptFor, UNFINISHED } from "./requests.ts";
import { GiveUp, type Round, type Script, type Step } from "./script.ts";

const CANNOT =
  "I'm a simulation, and I can't do that. All I know is how to improve a prompt that runs on the practice classifier: ask me to “improve the prompt”. For anything else, connect a real model in Settings.";
const CANNOT_NOW = "I'm a simulation and can't act on that message, so I'll carry on.";
const RESTING = "I'll leave it there. Results so far are kept, and “improve the prompt” starts me again.";

/** Begins the ids of a script's first calls. What comes before them may be left over from before a summary. */
const FIRST = "first";

interface Request {
  messages: Message[];
  tools?: Array<{ name: string }>;
  toolChoice?: "auto" | "none";
}

const words = (say: string): Step => ({ say, calls: [] });

const callsIn = (message: Message): ToolCallPart[] =>
  message.role === "assistant" ? message.parts.filter((part) => part.type === "tool_call") : [];

/** The latest request and what has followed it, unless it has had its last reply. */
function openWork(messages: Message[]) {
  const asking = messages.findLast(requestIn);
  const since = messages.slice(asking ? messages.lastIndexOf(asking) + 1 : 0);
  const isOver = since.some((message) => message.role === "assistant" && callsIn(message).length === 0);
  return asking && !isOver ? { asking, request: requestIn(asking), rounds: roundsIn(since) } : undefined;
}

function roundsIn(messages: Message[]): Round[] {
  const rounds: Round[] = [];
  for (const message of messages) {
    const last = rounds.at(-1);
    if (message.role === "tool") last?.results.push({ text: message.text, failed: message.is_error ?? false });
    else if (message.role !== "assistant") last?.delivered.push(message.text);
    else if (last || callsIn(message)[0]?.id.startsWith(FIRST)) {
      rounds.push({ results: [], delivered: [...(last?.delivered ?? [])] });
    }
  }
  return rounds;
}

function replay(script: Script, rounds: Round[]): Step {
  try {
    let next = script.next();
    for (const round of rounds) if (!next.done) next = script.next(round);
    return next.done ? words(next.value) : next.value;
  } catch (error) {
    if (error instanceof GiveUp) return words(error.message);
    throw error;
  }
}

function nextStep(messages: Message[]): Step & { isFirst?: boolean } {
  const work = openWork(messages);
  const unanswered = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const asides = unanswered.map(asideIn).filter(Boolean);
  if (!work && unanswered.length > 0 && unanswered.every(isBackToWork)) return words("");
  if (!work || [work.request, ...asides].some(asksToStop)) return words(RESTING);
  const script = scriptFor(work.request);
  if (!script) return words(CANNOT);
  const { say, calls } = replay(script, work.rounds);
  return { say: asides.length > 0 ? `${CANNOT_NOW}\n\n${say}`.trim() : say, calls, isFirst: work.rounds.length === 0 };
}

/** A script can't go on from a summary, so it starts again and finds its results stored. It does that only once. */
function summaryOf(messages: Message[]): string {
  const work = openWork(messages);
  const made = `I am a simulation, and made ${plural(messages.flatMap(callsIn).length, "tool call")}, whose results are stored.`;
  return work && !isRecap(work.asking) ? `${made}\n${UNFINISHED}${work.request.replaceAll("\n", " ")}` : made;
}

/** The practice assistant's reply, from nothing but the request. */
export function respond({ messages, tools = [], toolChoice }: Request): Part[] {
  if (toolChoice === "none") return [{ type: "text", text: summaryOf(messages) }];
  const rewritten = tools.length === 0 && messages[0]?.role === "user" && reflectOn(messages[0].text);
  if (rewritten) return [{ type: "text", text: rewritten }];
  const { say, calls, isFirst } = tools.length > 0 ? nextStep(messages) : { ...words(CANNOT), isFirst: false };
  const asked = calls.map(({ name, input }): Part => {
    const isDirect = tools.some((tool) => tool.name === name);
    return {
      type: "tool_call",
      id: newId(isFirst ? FIRST : "call"),
      name: isDirect ? name : "call_operation",
      arguments: JSON.stringify(isDirect ? input : { name, input }),
    };
  });
  return say ? [{ type: "text", text: say }, ...asked] : asked;
}
