import { z } from "zod";

const TurnCall = z.strictObject({
  id: z.string().optional().describe("What its result refers to."),
  type: z.literal("function").optional().describe("Always `function`."),
  function: z
    .strictObject({
      name: z.string().describe("The tool."),
      arguments: z.string().describe("Its arguments, as JSON in a text."),
    })
    .describe("The call."),
});

/** In the form of OpenAI's Chat Completions, so that an app can hand its input to a model as it is. */
export const ChatTurn = z
  .strictObject({
    role: z.enum(["system", "user", "assistant", "tool"]).describe("Who speaks. `tool` is a tool's result."),
    content: z.string().describe("What they say."),
    tool_calls: z.array(TurnCall).optional().describe("For the assistant: the tools that it calls."),
    tool_call_id: z.string().optional().describe("For a result: its call; by default the first that has none yet."),
  })
  .meta({ id: "ChatTurn" });
export type ChatTurn = z.infer<typeof ChatTurn>;

/** What a turn says, and then each call that it makes. */
export const turnText = ({ content, tool_calls }: ChatTurn): string =>
  tool_calls?.length
    ? [content, ...tool_calls.map(({ function: call }) => `[calls ${call.name} with ${call.arguments}]`)]
        .filter(Boolean)
        .join("\n")
    : content;

export const transcriptOf = (turns: ChatTurn[]): string =>
  turns.map((turn) => `${turn.role}: ${turnText(turn)}`).join("\n\n");
