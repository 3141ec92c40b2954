/** What people's ratings add to a result and to a comparison. */
import { z } from "zod";
import { Id } from "../ids.ts";

const Interval = z.tuple([z.number(), z.number()]);

export const CorrectedMean = z
  .object({
    queue_id: Id.describe("The review queue that it comes from."),
    rated: z.number().int().describe("How many items were rated."),
    missing: z.number().int().describe("Drawn items that were skipped or left unrated."),
    mean: z.number().describe("The mean that people would give, by PPI++."),
    ci95: Interval.describe("Its 95% interval, widened to hold whatever the missing ratings would have been."),
  })
  .meta({ id: "CorrectedMean" });
export type CorrectedMean = z.infer<typeof CorrectedMean>;

export const PeoplesDifference = z.object({
  difference: z.number().describe("Candidate minus baseline as people would rate them, by PPI++."),
  ci95: CorrectedMean.shape.ci95,
  p_value: z.number().describe("Corrected for earlier looks, and for the missing ratings at their worst."),
  verdict: z.enum(["better", "worse", "inconclusive"]).describe("From `p_value`, at 0.05."),
  more_ratings: z
    .number()
    .int()
    .nullable()
    .describe("While it is `open`: about how many more items to rate. Null where rating all would not settle it."),
});

export const PeoplesCheck = PeoplesDifference.partial()
  .extend({
    status: z
      .enum(["unchecked", "waiting", "confirmed", "judges_taste", "open"])
      .describe(
        "`confirmed`: people show a difference too. `judges_taste`: they show none, and rule out one as large as the judge's, or show the opposite. `waiting`: a queue is being rated.",
      ),
    note: z.string().describe("What may be concluded, in words."),
    queue_id: Id.optional().describe("The review queue."),
  })
  .meta({ id: "PeoplesCheck" });
export type PeoplesCheck = z.infer<typeof PeoplesCheck>;

export const UNCHECKED: PeoplesCheck = {
  status: "unchecked",
  note: "This is a gain by an LLM judge, and no person has checked it. It may be the judge's taste.",
};
