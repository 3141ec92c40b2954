import { z } from "zod";
import { Score } from "../evals/scores.ts";
import { Id } from "../ids.ts";

/** What gates and baseline files are made of. */
export const RowScores = z
  .object({
    scores: z.array(Score).describe("The eval's scores."),
    rows: z
      .array(
        z.object({
          key: z.string().describe("The row's id, or the start of its input and a hash. The same in any workspace."),
          item_id: Id.describe("Its item."),
          cluster: z.number().int().describe("The same for near copies and the rows of a group, which count once."),
        }),
      )
      .describe("The rows that were run."),
    results: z
      .array(z.record(z.string(), z.array(z.number().nullable())))
      .describe("For each run config, by score key: the mean of each row's repeats, or null where it has none."),
  })
  .meta({ id: "RowScores" });
export type RowScores = z.infer<typeof RowScores>;
