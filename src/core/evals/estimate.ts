import { z } from "zod";
import { Budget } from "../schemas.ts";
import { ChatTurn } from "../workspace/items.ts";
import { PlannedLook } from "./coverage.ts";

/** What a job would still have to pay for. */
export const Estimate = z
  .object({
    items: z.number().int().describe("How many items, or rated outputs, it covers."),
    calls: z.number().int().describe("The model calls that are not cached, the judge's included and tool rounds not."),
    usd: z.number().nullable().describe("Their likely cost; null where a price is unknown."),
    tokens: z.number().int().describe("Their likely tokens, input and output together."),
    budget: Budget.nullable().describe("A ceiling that it should end well within; null if it uses no model."),
  })
  .meta({ id: "Estimate" });
export type Estimate = z.infer<typeof Estimate>;

export const RunEstimate = Estimate.extend({
  first_request: z
    .array(ChatTurn)
    .nullable()
    .describe("The messages for the first item; null for logged outputs, and for an agent on test."),
  look: PlannedLook.nullable().describe("For an agent on test: what running or reading this result would count as."),
});
