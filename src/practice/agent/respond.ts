import type { Message, Part } from "../../core/models/messages.ts";
import { optimise } from "./optimise.ts";
import { GiveUp, type Round, type Script, type Step } from "./script.ts";
import { assignmentIn, writeCandidate } from "./write-candidate.ts";

const CANNOT =
  "I'm a simulation, and I can't do that. All I know is how to improve a prompt that runs on the practice classifier: ask me to “improve the prompt”. For anything else, connect a real model in Settings.";
const CANNOT_NOW = "I'm a simulation and can't act on that message, so I'll carry on.";
const STOPPED = "I've stopped. Say “improve the prompt” to start again; results so far are kept.";
const NOTHING_TO_DO = "I have nothing more to do.";

const IMPROVE = /\b(improve|optimi[sz]e)\b|^\W*(please )?(continue|go on|carry on|try again|again)\b/i;
const STOP = /^\W*(please )?(stop|cancel|don['’]?t|do not)\b/i;
/** What the engine adds to a conversation is in a frame, and what a person types is not. */
const FRAMED = /<(\w+)[^>]*>.*?<\/\1>/gs;

const typedIn = (message: Message): string => (message.role === "user" ? message.text.replace(FRAMED, "").trim() : "");
const words = (say: string): Step => ({ say, calls: [] });

function scriptFor(message: Message): Script | undefined {
  const assignment = message.role === "user" ? assignmentIn(message.text) : undefined;
  if (assignment) return writeCandidate(assignment);
  return IMPROVE.test(typedIn(message)) && !STOP.test(typedIn(message)) ? optimise() : undefined;
}

function roundsIn(messages: Message[]): Round[] {
  const rounds: Round[] = [];
  for (const message of messages) {
    const last = rounds.at(-1);
    if (message.role === "tool") last?.results.push({ text: message.text, failed: message.is_error ?? false });
    else if (message.role !== "assistant") last?.delivered.push(message.text);
    else if (message.parts.some(({ type }) => type === "tool_call")) {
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

function nextStep(messages: Message[]): Step {
  const lastReply = messages.findLastIndex(({ role }) => role === "assistant");
  const start = messages.findLastIndex(scriptFor);
  const typed = messages
    .slice(Math.max(lastReply, start) + 1)
    .map(typedIn)
    .findLast(Boolean);
  if (typed && STOP.test(typed)) return words(STOPPED);

  const since = messages.slice(start + 1);
  const isOver = since.some(
    (message) => message.role === "assistant" && message.parts.every(({ type }) => type === "text"),
  );
  const script = isOver ? undefined : messages[start] && scriptFor(messages[start]);
  if (!script) return words(typed ? CANNOT : NOTHING_TO_DO);
  const step = replay(script, roundsIn(since));
  return typed ? { ...step, say: `${CANNOT_NOW}\n\n${step.say}`.trim() } : step;
}

interface Request {
  messages: Message[];
  tools?: Array<{ name: string }>;
}

/** The practice assistant's reply, from nothing but the request. */
export function respond({ messages, tools = [] }: Request): Part[] {
  const { say, calls } = nextStep(messages);
  const asked = calls.map(({ name, input }, index): Part => {
    const isDirect = tools.some((tool) => tool.name === name);
    return {
      type: "tool_call",
      id: `call_${messages.length}_${index}`,
      name: isDirect ? name : "call_operation",
      arguments: JSON.stringify(isDirect ? input : { name, input }),
    };
  });
  return say ? [{ type: "text", text: say }, ...asked] : asked;
}
