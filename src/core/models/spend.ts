import { z } from "zod";
import { Id } from "../ids.ts";

export const Spend = z
  .object({
    usd: z.number().nullable().describe("Settled cost in US dollars; null if the cost of some call is unknown."),
    priced_usd: z.number().describe("Settled cost of the calls whose price is known."),
    tokens: z.number().int().describe("Settled tokens, input and output together."),
    calls: z.number().int().describe("Calls sent to models and apps, those that failed included."),
    unconfirmed_usd: z
      .number()
      .describe("The most that calls with no reported usage may have cost besides, where their price is known."),
    unconfirmed_tokens: z
      .number()
      .int()
      .describe("The most tokens that calls with no reported usage, such as cut-off ones, may have used besides."),
    unconfirmed_calls: z
      .number()
      .int()
      .describe("Calls that were reserved at a crash, and may have been sent besides."),
  })
  .meta({ id: "Spend" });
export type Spend = z.infer<typeof Spend>;

export const NO_SPEND: Spend = {
  usd: 0,
  priced_usd: 0,
  tokens: 0,
  calls: 0,
  unconfirmed_usd: 0,
  unconfirmed_tokens: 0,
  unconfirmed_calls: 0,
};

export const addSpend = (a: Spend, b: Spend): Spend => ({
  usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
  priced_usd: a.priced_usd + b.priced_usd,
  tokens: a.tokens + b.tokens,
  calls: a.calls + b.calls,
  unconfirmed_usd: a.unconfirmed_usd + b.unconfirmed_usd,
  unconfirmed_tokens: a.unconfirmed_tokens + b.unconfirmed_tokens,
  unconfirmed_calls: a.unconfirmed_calls + b.unconfirmed_calls,
});

export const Grant = z
  .object({
    id: Id.describe("The grant's id."),
    parent_id: Id.nullable().describe("The grant that this one narrows, whose ceiling also holds."),
    usd: z.number().nullable().describe("The ceiling in US dollars, if it has one."),
    tokens: z.number().int().nullable().describe("The ceiling in tokens, if it has one."),
    calls: z.number().int().nullable().describe("The ceiling in calls, if it has one."),
    spent: Spend.describe("What counts against it, from all that runs under it."),
  })
  .meta({ id: "Grant" });
export type Grant = z.infer<typeof Grant>;
