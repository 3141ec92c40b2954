import { z } from "zod";
import { ExtraBody, ExtraHeaders } from "./passthrough.ts";

export const ReasoningEffort = z.enum(["none", "minimal", "low", "medium", "high", "xhigh"]);
export type ReasoningEffort = z.infer<typeof ReasoningEffort>;

/** How a model is called. Run configs, judges and the assistant all take these. */
export const CallParameters = z.object({
  reasoning_effort: ReasoningEffort.optional().describe(
    "How much the model reasons; by default the provider's choice.",
  ),
  seed: z.number().int().optional().describe("The sampling seed, for providers that take one."),
  stop: z.array(z.string().min(1).max(1000)).min(1).max(16).optional().describe("Texts that end the output."),
  extra_body: ExtraBody.optional().describe(
    "For a person only: fields to add to the request. They can't change the output limit.",
  ),
  extra_headers: ExtraHeaders.optional().describe("For a person only: headers to add to the request."),
});
export type CallParameters = z.infer<typeof CallParameters>;

/** The call parameters among other settings, in a fixed order for cache keys. Undefined if none is set. */
export function callParametersIn(settings: CallParameters): CallParameters | undefined {
  const { reasoning_effort, seed, stop, extra_body, extra_headers } = settings;
  const given = Object.entries({ reasoning_effort, seed, stop, extra_body, extra_headers }).filter(
    ([, value]) => value !== undefined,
  );
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}
