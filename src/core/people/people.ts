import { z } from "zod";
import { Id } from "../ids.ts";
import { Budget, Timestamp } from "../schemas.ts";
import { Role } from "./roles.ts";

/** Whoever holds the server's own token. They exist from the start, and can't be revoked or lose their role. */
export const FIRST_OWNER_ID = "owner";

export const Person = z
  .object({
    id: Id.describe("The person's id. `owner` is whoever holds the server's own token."),
    name: z.string().describe("Their name."),
    role: Role.describe("An owner can do everything, a member can work and spend, and a rater can only rate."),
    monthly_ceiling: Budget.nullable().describe("The most that a member may spend in a calendar month, in UTC."),
    spent_this_month: z
      .object({
        usd: z.number().describe("Dollars, where the price is known."),
        tokens: z.number().describe("Tokens."),
        calls: z.number().describe("Calls to models and apps."),
      })
      .nullable()
      .describe("What counts against that ceiling. Only an owner sees another's, and the first owner has none."),
    revoked_at: Timestamp.nullable().describe("When their token was revoked; null while it works."),
  })
  .meta({ id: "Person" });
export type Person = z.infer<typeof Person>;
