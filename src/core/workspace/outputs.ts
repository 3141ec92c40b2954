import { z } from "zod";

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

/** What a run config answered. A flawed answer is still the model's answer, and is scored as one. */
export const Output = z
  .object({
    text: z.string().describe("The answer; JSON text for a structured task."),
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
  })
  .meta({ id: "Output" });
export type Output = z.infer<typeof Output>;

/** An output that was logged or imported, of which only the text is known. */
export const plainOutput = (text: string): Output => ({ text, flaw: null, reasoning: null, trace: [], warnings: [] });
