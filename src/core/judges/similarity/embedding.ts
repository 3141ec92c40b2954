import { z } from "zod";
import { shareScore } from "../../evals/scores.ts";
import { ModelName } from "../../models/model.ts";
import { field, modelFields } from "../fields.ts";
import { defineJudge, JudgeError } from "../judge.ts";

export const embeddingSimilarity = defineJudge({
  title: "Embedding similarity",
  schema: z.strictObject({
    type: z
      .literal("embedding_similarity")
      .describe("The cosine between the embeddings of the output and of the expected output."),
    model: field(ModelName, "An embedding model, such as openai/text-embedding-3-small.", {
      label: "Embedding model",
      placeholder: "openai/text-embedding-3-small",
      hint: "As PROVIDER/NAME. A chat model can't do this.",
    }),
    base_url: modelFields.base_url,
  }),
  usualScore: shareScore("Embedding similarity"),
  needsExpected: true,
  async prepare() {
    throw new Error("An embedding judge is prepared where its model can be called");
  },
});

export type EmbeddingJudge = z.infer<typeof embeddingSimilarity.schema>;

/** Throws a `JudgeError` for vectors that have none. */
export function cosine(a: number[], b: number[]): number {
  const dot = (x: number[], y: number[]): number => x.reduce((sum, value, index) => sum + value * (y[index] ?? 0), 0);
  const value = dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
  if (a.length === b.length && Number.isFinite(value)) return value;
  throw new JudgeError("The model gave embeddings that can't be compared. Check that it is an embedding model.");
}
