import { z } from "zod";
import { Id } from "./ids.ts";

export const Timestamp = z.number().int().describe("Milliseconds since 1970, UTC.");

export const Name = z.string().trim().min(1).max(200);

export const Split = z.enum(["train", "val", "test"]);
export type Split = z.infer<typeof Split>;

export const RandomSeed = z
  .number()
  .int()
  .min(0)
  .max(2 ** 31 - 1)
  .default(0);

export const Budget = z
  .strictObject({
    usd: z.number().positive().max(1e9).optional().describe("Ceiling in US dollars."),
    tokens: z.number().int().positive().optional().describe("Ceiling in tokens, input and output together."),
    calls: z.number().int().positive().optional().describe("Ceiling in calls to models and apps, retries included."),
  })
  .refine(({ usd, tokens, calls }) => (usd ?? tokens ?? calls) !== undefined, "Give usd, tokens or calls")
  .meta({ id: "Budget" });
export type Budget = z.infer<typeof Budget>;

export const PersonRef = z.object({
  id: Id.describe("The person's id."),
  name: z.string().describe("Their name at the time."),
});
export type PersonRef = z.infer<typeof PersonRef>;

export const Author = z
  .object({
    kind: z.enum(["person", "agent"]).describe("Whether a person or an agent made it."),
    conversation_id: Id.nullable().describe("The agent's conversation; null for a person or an MCP client."),
    person: PersonRef.optional().describe(
      "The person, or the one whom the agent worked for. Absent for the first owner.",
    ),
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
      .describe("What it would spend; null where it calls no model or app."),
  })
  .meta({ id: "Proposal" });
export type Proposal = z.infer<typeof Proposal>;

export const Deleted = z.object({ id: Id.describe("The id of what was deleted.") }).meta({ id: "Deleted" });
