import { z } from "zod";
import { Id } from "./ids.ts";

export const Timestamp = z.number().int().describe("Milliseconds since 1970, UTC.");

export const Name = z.string().trim().min(1).max(200);

export const Split = z.enum(["train", "val", "test"]);
export type Split = z.infer<typeof Split>;

export const Budget = z
  .strictObject({
    usd: z.number().positive().max(1e9).optional().describe("Ceiling in US dollars."),
    tokens: z.number().int().positive().optional().describe("Ceiling in tokens, input and output together."),
  })
  .refine((budget) => budget.usd !== undefined || budget.tokens !== undefined, "Give usd, tokens or both")
  .meta({ id: "Budget" });
export type Budget = z.infer<typeof Budget>;

export const Author = z
  .object({
    kind: z.enum(["person", "agent"]).describe("Whether a person or an agent made it."),
    conversation_id: Id.nullable().describe("The agent's conversation; null for a person or an MCP client."),
  })
  .meta({ id: "Author" });
export type Author = z.infer<typeof Author>;

/** What an `approval` operation would do, for the person who decides. */
export const Proposal = z
  .object({
    summary: z.string().describe("What will happen, in a sentence that uses names and no ids."),
    spend: z
      .object({
        items: z.number().int().describe("How many items it covers."),
        estimated_usd: z.number().nullable().describe("The likely cost; null where a price is unknown."),
        estimated_tokens: z.number().int().describe("The likely number of tokens."),
        budget: Budget.describe("The ceiling that approving grants."),
      })
      .nullable()
      .describe("What it would spend; null where it calls no model."),
  })
  .meta({ id: "Proposal" });
export type Proposal = z.infer<typeof Proposal>;

export const Deleted = z.object({ id: Id.describe("The id of what was deleted.") }).meta({ id: "Deleted" });

/** Spread into the input of a listing. */
export const paging = {
  cursor: Id.optional().describe("`next_cursor` of the previous page."),
  limit: z.number().int().min(1).max(500).default(50).describe("Most entries to return."),
};

export const pageOf = <T extends z.ZodType>(item: T) =>
  z.object({
    items: z.array(item).describe("The entries of this page."),
    next_cursor: z.string().nullable().describe("Pass as `cursor` for the next page; null on the last."),
  });

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

/** Makes a page from a query that asked for `limit + 1` rows. */
export function toPage<T>(rows: T[], limit: number, cursorOf: (row: T) => string): Page<T> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, next_cursor: rows.length > limit && last !== undefined ? cursorOf(last) : null };
}
