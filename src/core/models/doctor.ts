import { z } from "zod";
import { formatCost, formatCount, plural } from "../format.ts";
import { formatTokens } from "./format-spend.ts";
import { Spend } from "./spend.ts";

/** The assistant's instructions and tools leave too little of a smaller window. */
export const ASSISTANT_MIN_WINDOW = 16_000;

export const DoctorEstimate = z
  .object({
    model: z.string().describe("The model, as PROVIDER/NAME."),
    calls: z.number().int().describe("How many calls the check makes if none has to be tried again."),
    estimated_usd: z.number().nullable().describe("The likely cost in US dollars; null where the price is unknown."),
    estimated_tokens: z.number().int().describe("The likely tokens, input and output together."),
    max_usd: z.number().nullable().describe("Its ceiling in US dollars; null where the price is unknown."),
    max_tokens: z.number().int().describe("Its ceiling in tokens."),
  })
  .meta({ id: "DoctorEstimate" });
export type DoctorEstimate = z.infer<typeof DoctorEstimate>;

export const PROBE_TITLES = {
  answer: "Plain answer",
  usage: "Token usage",
  stream: "Streaming",
  tool_calls: "Parallel tool calls",
  tool_results: "Tool results",
  schema: "Output schema",
  logprobs: "Log-probabilities",
};
export type ProbeName = keyof typeof PROBE_TITLES;

export const ProbeResult = z
  .object({
    name: z.enum(Object.keys(PROBE_TITLES) as [ProbeName, ...ProbeName[]]).describe("What was tried."),
    status: z
      .enum(["works", "limited", "fails", "skipped"])
      .describe("`limited` is usable with the limit that `detail` names. `skipped` needed something that failed."),
    detail: z.string().nullable().describe("What was seen, in the provider's own words if it refused."),
  })
  .meta({ id: "ProbeResult" });
export type ProbeResult = z.infer<typeof ProbeResult>;

export const DoctorReport = z
  .object({
    model: DoctorEstimate.shape.model,
    checks: z.array(ProbeResult).describe("What was tried, and how it went."),
    adapted: z.array(z.string()).describe("What Whetstone changes in this model's requests or repairs in its replies."),
    context_window: z.number().int().nullable().describe("In tokens; null where it is unknown."),
    can_be_assistant: z.boolean().describe("Whether it streams, uses tools and has a window of 16K or more."),
    assistant_problems: z.array(z.string()).describe("Why it can't be the assistant."),
    spent: Spend.describe("What the check cost."),
  })
  .meta({ id: "DoctorReport" });
export type DoctorReport = z.infer<typeof DoctorReport>;

export function describeEstimate(estimate: DoctorEstimate): string {
  const { model, calls, estimated_usd, estimated_tokens, max_usd, max_tokens } = estimate;
  const cost =
    estimated_usd === null
      ? `about ${formatTokens(estimated_tokens)} and at most ${formatTokens(max_tokens)}, at an unknown price`
      : `about ${formatCost(estimated_usd)} and at most ${formatCost(max_usd)}`;
  return `Checking ${model} takes ${plural(calls, "small call")}: ${cost}.`;
}

export function describeAssistantFit({ can_be_assistant, assistant_problems, context_window }: DoctorReport): string {
  if (!can_be_assistant) return `It can't be the assistant: ${assistant_problems.join("; ")}.`;
  return context_window === null
    ? `It can be the assistant, if its window, which is unknown, holds ${formatCount(ASSISTANT_MIN_WINDOW)} tokens.`
    : `It can be the assistant. Its window holds ${formatCount(context_window)} tokens.`;
}

export function describeSpent({ spent }: DoctorReport): string {
  const tokens = spent.tokens + spent.unconfirmed_tokens;
  const amount = spent.usd === null ? formatTokens(tokens) : formatCost(spent.usd + spent.unconfirmed_usd);
  return `The check used ${spent.unconfirmed_tokens > 0 ? "at most " : ""}${amount}.`;
}
