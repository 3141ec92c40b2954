import { callsAsText } from "../../core/agents/tool-calls.ts";
import { parseJson } from "../../core/json.ts";
import type { Message, ToolCallPart } from "../../core/models/messages.ts";
import type { Output, ToolStep, TraceRound } from "../../core/workspace/outputs.ts";
import type { ModelRequest, Reply } from "../../models/index.ts";
import type { Validator } from "../../workspace/safe-schema.ts";
import type { TimedOutput } from "../executor/steps.ts";
import type { Toolbox } from "./toolbox.ts";

const MOST_CALLS_PER_ROUND = 16;

interface ToolLoop {
  send(request: ModelRequest): Promise<Reply>;
  toolbox: Toolbox;
  maxRounds: number;
  validator: Validator | null;
  signal: AbortSignal;
}

/** Calls the model, and runs the tools that it asks for, until it answers or has had its rounds. `messages` end in its last reply. */
export async function runToolLoop(
  first: ModelRequest,
  { send, toolbox, maxRounds, validator, signal }: ToolLoop,
): Promise<TimedOutput & { messages: Message[] }> {
  const replies: Reply[] = [];
  const trace: TraceRound[] = [];
  for (let request = first; ; ) {
    const reply = await send(request);
    replies.push(reply);
    const messages: Message[] = [...request.messages, { role: "assistant", parts: reply.parts }];
    const end = (text: string, flaw: Output["flaw"]) => ({ messages, ...summarise(replies, text, trace, flaw) });
    const cutOff = flawOfFinish(reply);
    if (cutOff || reply.toolCalls.length === 0) {
      return end(reply.text, cutOff ?? (await flawOfText(reply.text, validator)));
    }

    const round: TraceRound = { text: reply.text, calls: [] };
    trace.push(round);
    const isAnswer = reply.toolCalls.some(toolbox.endsTurn);
    if (isAnswer || replies.length >= maxRounds) {
      round.calls = reply.toolCalls.map((call) => stepOf(toolbox, call));
      if (isAnswer) return end(callsAsText(round.calls), null);
      const message = `The model was still calling tools in round ${replies.length}, its last.`;
      return end(reply.text, { kind: "unfinished", message });
    }

    for (const [index, call] of reply.toolCalls.entries()) {
      const { text, failed } = index < MOST_CALLS_PER_ROUND ? await toolbox.run(call, signal) : TOO_MANY;
      round.calls.push({ ...stepOf(toolbox, call), result: text, failed });
      messages.push({ role: "tool", call_id: call.id, name: call.name, text, is_error: failed });
    }
    const counted = reply.usage ? { messages: request.messages.length, tokens: reply.usage.input_tokens } : undefined;
    request = { ...request, messages, counted };
  }
}

const TOO_MANY = { text: `Not run: make at most ${MOST_CALLS_PER_ROUND} calls at a time.`, failed: true };

const stepOf = (toolbox: Toolbox, call: ToolCallPart): ToolStep => ({
  name: toolbox.nameOf(call),
  arguments: call.arguments,
  result: null,
  failed: false,
});

function flawOfFinish({ finish, outputLimit }: Reply): Output["flaw"] {
  if (finish === "refusal") return { kind: "refused", message: "The model refused to answer." };
  if (finish !== "length") return null;
  return { kind: "truncated", message: `The answer was cut off. Its limit, max_tokens, is ${outputLimit}.` };
}

export async function flawOfText(text: string, validator: Validator | null): Promise<Output["flaw"]> {
  if (!validator) return null;
  const value = parseJson(text);
  if (value === undefined) {
    const hint = text.trimStart().startsWith("```") ? " It is in a code fence, which the prompt should forbid." : "";
    return { kind: "invalid", message: `The answer is not JSON.${hint}` };
  }
  const problem = await validator(value);
  return problem ? { kind: "invalid", message: `The answer doesn't fit the output schema: ${problem}.` } : null;
}

function summarise(replies: Reply[], text: string, trace: TraceRound[], flaw: Output["flaw"]): TimedOutput {
  const reasoning = replies.flatMap(({ parts }) =>
    parts.flatMap((part) => (part.type === "reasoning" && part.text) || []),
  );
  const warnings = [...new Set(replies.flatMap((reply) => reply.warnings))];
  return {
    output: { text, flaw, reasoning: reasoning.join("\n\n") || null, trace, warnings },
    latencyMs: replies.reduce((sum, { latencyMs }) => sum + latencyMs, 0),
  };
}
