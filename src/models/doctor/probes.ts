import { z } from "zod";
import { clip, formatCount, oneLine } from "../../core/format.ts";
import { parseArguments, parseJson } from "../../core/json.ts";
import type { ProbeResult } from "../../core/models/doctor.ts";
import type { Message } from "../../core/models/messages.ts";
import { ModelFailure } from "../failure.ts";
import type { Delta, ModelRequest, Reply, Tool } from "../request.ts";

export type Finding = Omit<ProbeResult, "name">;

/** Calls the model that is being checked. */
export type Ask = (request: Omit<ModelRequest, "maxOutputTokens">, onDelta?: (delta: Delta) => void) => Promise<Reply>;

const works = (detail: string | null = null): Finding => ({ status: "works", detail });
const limited = (detail: string): Finding => ({ status: "limited", detail });
export const fails = (detail: string): Finding => ({ status: "fails", detail });
export const SKIPPED: Finding = { status: "skipped", detail: null };

const user = (text: string): Message => ({ role: "user", text });

/** For a reply that is not what was asked for. */
function instead({ finish, text, outputLimit }: Reply): string {
  if (finish === "length") return `It was cut off at ${formatCount(outputLimit)} tokens.`;
  return text.trim() === "" ? "It wrote nothing." : `It wrote: ${clip(oneLine(text), 100)}`;
}

export const GREETING = { messages: [user("Reply with the one word: ready")] };

export const checkAnswer = (reply: Reply): Finding => (reply.text.trim() === "" ? fails(instead(reply)) : works());

export function checkUsage(replies: Reply[]): Finding {
  const missing = replies.filter(({ usage }) => usage === null).length;
  if (missing > 0) {
    return limited(
      `${missing} of ${replies.length} replies had none. Such calls count against a budget at their worst case.`,
    );
  }
  const over = replies.find(({ usage, outputLimit }) => (usage?.output_tokens ?? 0) > outputLimit);
  return over
    ? fails(
        `It billed ${over.usage?.output_tokens} output tokens under a limit of ${over.outputLimit}, so it can exceed a budget.`,
      )
    : works();
}

export async function probeStream(ask: Ask): Promise<Finding> {
  let streamed = "";
  const reply = await ask({ messages: [user("Count from 1 to 5.")] }, ({ text }) => {
    streamed += text;
  });
  return streamed === "" ? fails(instead(reply)) : works();
}

const LOCKER_TOOL: Tool = {
  name: "get_locker_code",
  description: "Gives the code of one locker.",
  parameters: {
    type: "object",
    properties: { locker: { type: "string", description: "The locker's colour." } },
    required: ["locker"],
  },
};
const CODES = ["4821", "7365"];
const LOCKER_QUESTION: Message[] = [
  { role: "system", text: "Use your tools. Make all the calls that you need at once." },
  user("What are the codes of the red locker and the blue locker?"),
];

/** Streamed and with the reply replayed whole, as the assistant does it. */
export const askForToolCalls = (ask: Ask): Promise<Reply> =>
  ask({ messages: LOCKER_QUESTION, tools: [LOCKER_TOOL] }, () => {});

export function checkToolCalls(reply: Reply): Finding {
  const { toolCalls } = reply;
  if (toolCalls.length === 0 && reply.text.includes(`"${LOCKER_TOOL.name}"`)) {
    return fails(
      "It wrote its calls as text, and the server did not read them. Give the server a chat template or a tool call parser that fits this model.",
    );
  }
  if (toolCalls.length === 0) return fails(`It called no tool. ${instead(reply)}`);
  const wrong = toolCalls.find((call) => call.name !== LOCKER_TOOL.name || !parseArguments(call.arguments)?.locker);
  if (wrong) return fails(`Its call doesn't fit the tool: ${clip(oneLine(`${wrong.name} ${wrong.arguments}`), 100)}`);
  return toolCalls.length === 1 ? limited("It makes one call at a time.") : works();
}

export async function probeToolResults(ask: Ask, { parts, toolCalls }: Reply): Promise<Finding> {
  const results = toolCalls.map(
    ({ id, name }, index): Message => ({ role: "tool", call_id: id, name, text: CODES[index % 2] ?? "" }),
  );
  const messages: Message[] = [...LOCKER_QUESTION, { role: "assistant", parts }, ...results];
  const reply = await ask({ messages, tools: [LOCKER_TOOL] }, () => {});
  // A model that makes one call at a time rightly goes on to the second locker.
  const goesOn = toolCalls.length === 1 && reply.toolCalls.some((call) => call.arguments !== toolCalls[0]?.arguments);
  const usesThem = CODES.slice(0, toolCalls.length).every((code) => reply.text.includes(code));
  return goesOn || usesThem ? works() : fails(`It took the results, and didn't use them. ${instead(reply)}`);
}

const Capital = z.strictObject({ city: z.string().describe("The city's name."), is_coastal: z.boolean() });

export async function probeSchema(ask: Ask): Promise<Finding> {
  const { $schema: _, ...schema } = z.toJSONSchema(Capital);
  const reply = await ask({ messages: [user("What is the capital of Norway?")], schema });
  if (Capital.safeParse(parseJson(reply.text)).success) return works();
  const inner = parseJson(reply.text.slice(reply.text.indexOf("{"), reply.text.lastIndexOf("}") + 1));
  return Capital.safeParse(inner).success
    ? limited("The schema is not enforced: it put text around the JSON.")
    : fails(`Its answer doesn't match the schema. ${instead(reply)}`);
}

export const NO_LOGPROBS = limited("It gives none, so it can't be a G-Eval judge.");

export async function probeLogprobs(ask: Ask): Promise<Finding> {
  try {
    return (await ask({ ...GREETING, topLogprobs: 2 })).logprobs ? works() : NO_LOGPROBS;
  } catch (error) {
    if (error instanceof ModelFailure && error.kind === "unavailable") return NO_LOGPROBS;
    throw error;
  }
}
