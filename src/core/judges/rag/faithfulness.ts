import { z } from "zod";
import { shareScore } from "../../evals/scores.ts";
import { modelFields } from "../fields.ts";
import { defineJudge, requireBounded } from "../judge.ts";
import { passagesField } from "./passages.ts";

const { model, ...modelOptions } = modelFields;

export const faithfulness = defineJudge({
  title: "Faithfulness",
  schema: z.strictObject({
    type: z
      .literal("faithfulness")
      .describe("A model splits the output into claims, and the score is the share that the passages support."),
    model,
    passages: passagesField,
    ...modelOptions,
  }),
  usualScore: shareScore("Faithfulness", { pass_at: 1 }),
  async prepare({ passages }, scores) {
    requireBounded(scores, "The faithfulness judge");
    return (await import("./claims.ts")).claimsJudge(scores, passages);
  },
});
