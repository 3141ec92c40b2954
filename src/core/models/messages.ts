import { z } from "zod";

/** Whatever a provider needs back unchanged, such as a reasoning signature. Store it, and never read it. */
const metadata = z
  .record(z.string(), z.record(z.string(), z.unknown()))
  .optional()
  .describe("Opaque data that is replayed to the provider.");

export const ToolCallPart = z.object({
  type: z.literal("tool_call").describe("A call of a tool."),
  id: z.string().describe("The provider's id of the call."),
  name: z.string().describe("The tool's name."),
  arguments: z.string().describe("The arguments as the model wrote them, which may not be valid JSON."),
  metadata,
});
export type ToolCallPart = z.infer<typeof ToolCallPart>;

/** One piece of a model's reply. */
export const Part = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("text").describe("Text for the reader."),
    text: z.string().describe("The text."),
    metadata,
  }),
  z.object({
    type: z.literal("reasoning").describe("The model's reasoning."),
    text: z.string().describe("The text; empty where the provider hides it."),
    metadata,
  }),
  ToolCallPart,
]);
export type Part = z.infer<typeof Part>;

export type Message =
  | { role: "system" | "user"; text: string }
  | { role: "assistant"; parts: Part[] }
  | { role: "tool"; call_id: string; name: string; text: string; is_error?: boolean };

export const Finish = z.enum(["stop", "tool_calls", "length", "refusal", "other"]);
export type Finish = z.infer<typeof Finish>;

/**
 * A reply without what binds it to its model and to the history before it. Replay this instead of the original
 * after a compaction, and after a change of model.
 */
export const withoutReasoning = (parts: Part[]): Part[] =>
  parts.filter((part) => part.type !== "reasoning").map(({ metadata: _, ...part }) => part);
