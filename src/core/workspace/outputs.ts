import { z } from "zod";
import { JsonObject } from "../json.ts";
import { ChatTurn, transcriptOf } from "./chat-turns.ts";

export const ToolStep = z
  .object({
    name: z.string().describe("The tool that the model called."),
    arguments: z.string().describe("Its arguments, as the model wrote them."),
    result: z.string().nullable().describe("What the model got back; null if the loop ended first."),
    failed: z.boolean().describe("Whether that result reports a failure."),
  })
  .meta({ id: "ToolStep" });
export type ToolStep = z.infer<typeof ToolStep>;

export const TraceRound = z
  .object({
    text: z.string().describe("What the model said before calling tools."),
    calls: z.array(ToolStep).describe("The tools that it called."),
  })
  .meta({ id: "TraceRound" });
export type TraceRound = z.infer<typeof TraceRound>;

/** A passage that an app retrieved: its text, or a record such as `{text, source}`. */
export const Passage = z.union([z.string(), JsonObject]);
export type Passage = z.infer<typeof Passage>;

export const AppToolCall = z
  .object({
    name: z.string().describe("The tool that the app called."),
    arguments: z.unknown().optional().describe("Its arguments."),
    result: z.unknown().optional().describe("What the tool gave back."),
  })
  .meta({ id: "AppToolCall" });
export type AppToolCall = z.infer<typeof AppToolCall>;

export const Conversation = z
  .object({
    turns: z.array(ChatTurn).describe("All that followed the item's input, tool calls and the last answer included."),
    ended: z
      .enum(["script", "user", "turn_limit", "tool_call", "flaw"])
      .describe(
        "The script ran out, the simulated user left or ran out of turns, a tool had no result, or see `flaw`.",
      ),
  })
  .meta({ id: "OutputConversation" });
export type Conversation = z.infer<typeof Conversation>;

/** What a run config answered. A flawed answer is still the model's answer, and is scored as one. */
export const Output = z
  .object({
    text: z.string().describe("The answer, or a conversation's last; JSON text for a structured task or a tool call."),
    flaw: z
      .object({
        kind: z
          .enum(["refused", "truncated", "invalid", "unfinished"])
          .describe("`unfinished` ran out of tool rounds."),
        message: z.string().describe("What is wrong, in a sentence."),
      })
      .nullable()
      .describe("What is wrong with the answer's form; null if nothing is."),
    reasoning: z.string().nullable().describe("The model's reasoning, where the provider gives it."),
    trace: z.array(TraceRound).describe("The rounds of tool calls before the answer."),
    warnings: z.array(z.string()).describe("Warnings, such as a parameter that the provider ignored."),
    conversation: Conversation.optional().describe("Where the item has several turns."),
    context: z.array(Passage).optional().describe("From an app: the passages that it retrieved."),
    tool_calls: z.array(AppToolCall).optional().describe("From an app: the tools that it called."),
    metadata: JsonObject.optional().describe("From an app: whatever else it reported."),
    usage: z
      .object({
        input_tokens: z.number().int().describe("The tokens that it sent to its models."),
        output_tokens: z.number().int().describe("The tokens that they wrote."),
      })
      .optional()
      .describe("From an app: the tokens that it reported."),
    cost_usd: z.number().optional().describe("From an app: the cost that it reported."),
  })
  .meta({ id: "Output" });
export type Output = z.infer<typeof Output>;

/** The fields of an item's metadata that belong to its logged output, and not to the outputs of other run configs. */
export const LoggedParts = z.object({
  logged_context: z.array(Passage).optional().catch(undefined),
  logged_tool_calls: z.array(AppToolCall).optional().catch(undefined),
});

/** An output that was logged or imported, of which only the text is known. */
export const plainOutput = (text: string): Output => ({ text, flaw: null, reasoning: null, trace: [], warnings: [] });

const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));

/** A record is shown whole, since its other fields, such as a title or a source, are part of what the app read. */
export const passageText = (passage: Passage): string => asText(passage);

/** Every tool call behind an output, whether Whetstone's own loop made it or an app reported it. */
export const toolStepsOf = ({ trace, tool_calls = [] }: Output): ToolStep[] => [
  ...trace.flatMap((round) => round.calls),
  ...tool_calls.map((call) => ({
    name: call.name,
    arguments: asText(call.arguments ?? {}),
    result: call.result === undefined ? null : asText(call.result),
    failed: false,
  })),
];

/** Whether the answer is a call of a tool that has no result, and not a text. */
export const endsInCalls = ({ trace }: Output): boolean =>
  trace.at(-1)?.calls.some(({ result }) => result === null) ?? false;

/** One reply as chat turns, with its calls and their results. `position` makes their ids unique in a conversation. */
export function turnsOfReply(output: Output, position: number): ChatTurn[] {
  const reported = toolStepsOf({ ...output, trace: [] });
  const rounds = reported.length > 0 ? [{ text: "", calls: reported }] : output.trace;
  const turns = rounds.flatMap(({ text, calls }, round): ChatTurn[] => {
    const idOf = (index: number): string => `call_${position + round}_${index}`;
    const tool_calls = calls.map(({ name, arguments: given }, index) => ({
      id: idOf(index),
      type: "function" as const,
      function: { name, arguments: given },
    }));
    const results = calls.flatMap(({ result }, index): ChatTurn[] =>
      result === null ? [] : [{ role: "tool", content: result, tool_call_id: idOf(index) }],
    );
    return [{ role: "assistant", content: text, tool_calls }, ...results];
  });
  return endsInCalls(output) ? turns : [...turns, { role: "assistant", content: output.text }];
}

/** What a judge that reads an output should read: the whole conversation, where there was one. */
export const judgedText = ({ text, conversation }: Output): string =>
  conversation ? transcriptOf(conversation.turns) : text;

/** The answer, or every answer of a conversation. */
export const allSaidIn = ({ text, conversation }: Output): string =>
  conversation?.turns.flatMap(({ role, content }) => (role === "assistant" && content) || []).join("\n\n") ?? text;

/** The most calls that it took to make: to the model or the app, and to any simulated user. */
export function callsBehind(output: Output): number {
  const { turns = [], ended = "script" } = output.conversation ?? {};
  const messages = turns.filter(({ role }) => role === "user").length;
  const ofUser = ended === "script" ? 0 : messages + Number(ended === "user");
  return 1 + messages + output.trace.length - Number(endsInCalls(output)) + ofUser;
}
