import { z } from "zod";
import { Budget, type Proposal } from "../schemas.ts";
import { ChatTurn } from "../workspace/items.ts";
import { PlannedLook } from "./coverage.ts";

/** What a job would still have to pay for. */
export const Estimate = z
  .object({
    items: z.number().int().describe("How many items, or rated outputs, it covers."),
    calls: z
      .number()
      .int()
      .describe("The calls to models and apps that are not cached, the judge's included and tool rounds not."),
    usd: z.number().nullable().describe("Their likely cost; null where a price is unknown."),
    tokens: z.number().int().describe("Their likely tokens, input and output together."),
    budget: Budget.nullable().describe("A ceiling that it should end well within; null if it uses no model or app."),
    min_budget: Budget.nullable().describe("About what its largest call reserves. Under less it pauses at that call."),
  })
  .meta({ id: "Estimate" });
export type Estimate = z.infer<typeof Estimate>;

/** A ceiling for so many likely calls. It leaves room for retries, and for the calls that are reserved at a crash. */
export const suggestedCalls = (likely: number): number =>
  Math.max(1, Math.ceil(1.5 * likely) + Math.min(2 * likely, 16));

/** What an approval box shows. A ceiling that the caller asked for stands in for the suggested one. */
export function quoteOf({ items, usd, tokens, budget }: Estimate, asked: Budget | undefined): Proposal["spend"] {
  if (!budget) return null;
  return { items, estimated_usd: usd, estimated_tokens: tokens, budget: { ...budget, ...asked } };
}

export const RunEstimate = Estimate.extend({
  first_request: z
    .array(ChatTurn)
    .nullable()
    .describe("The messages for the first item; null for logged outputs, and for an agent on test."),
  look: PlannedLook.nullable().describe("For an agent on test: what running or reading this result would count as."),
});
