import { z } from "zod";
import { FormOption } from "../judges/answer-form.ts";

export const Claim = z
  .object({
    claim: z.string().describe("One thing that the output states."),
    supported: z.boolean().describe("Whether the passages bear it out."),
    reason: z.string().describe("Why."),
  })
  .meta({ id: "Claim" });
export type Claim = z.infer<typeof Claim>;

export const Winner = z.enum(["baseline", "candidate", "tie"]);
export type Winner = z.infer<typeof Winner>;

export const PairVerdict = z
  .object({
    baseline_output: z.string().describe("What the baseline answered."),
    winner: Winner.describe("The one that won in both orders, or else a tie."),
    longer: Winner.describe("Which of the two outputs has more characters."),
    orders: z
      .array(
        z.object({
          first: Winner.exclude(["tie"]).describe("The output that was shown first, as A."),
          winner: Winner.describe("The one that the judge chose."),
          reason: z.string().describe("Its reason, in which A is the output shown first."),
        }),
      )
      .describe("The verdict in each order. Empty where no model was asked, as for two equal outputs."),
  })
  .meta({ id: "PairVerdict" });
export type PairVerdict = z.infer<typeof PairVerdict>;

/** A pairwise judge's score. */
export const WIN_VALUES: Record<Winner, number> = { candidate: 1, tie: 0.5, baseline: 0 };

/** Judges favour a position, so a winner has to win in both. */
export const winnerOf = ([first, second]: PairVerdict["orders"]): Winner =>
  first && first.winner === second?.winner ? first.winner : "tie";

export const ordersAgree = ({ orders: [first, second] }: Pick<PairVerdict, "orders">): boolean =>
  first?.winner === second?.winner;

/** What some judges report beside their scores and reasons. */
export const VerdictDetails = z
  .object({
    would_pass_with: z.array(FormOption).optional().describe("From `exact`: the options under which it would pass."),
    claims: z.array(Claim).optional().describe("From a faithfulness judge: each claim of the output."),
    pair: PairVerdict.optional().describe("From a pairwise judge: how the output compares with the baseline's."),
  })
  .meta({ id: "VerdictDetails" });
export type VerdictDetails = z.infer<typeof VerdictDetails>;
