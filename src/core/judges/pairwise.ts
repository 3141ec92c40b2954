import { z } from "zod";
import { invalid } from "../errors.ts";
import { shareScore } from "../evals/scores.ts";
import { Id } from "../ids.ts";
import { field, modelFields, RubricText } from "./fields.ts";
import { defineJudge } from "./judge.ts";

const { model, ...modelOptions } = modelFields;

export const pairwise = defineJudge({
  title: "Which is better?",
  schema: z.strictObject({
    type: z
      .literal("pairwise")
      .describe("A model compares each output with the baseline's, in both orders. The score is the win rate."),
    model,
    rubric: field(RubricText, "What makes one output better than another. Each {{column}} is filled from the item.", {
      label: "Rubric",
      control: "template",
      placeholder: "What makes one output better than another",
    }),
    baseline_id: field(
      Id.optional(),
      "The run config to compare with; by default the task's default, or else its first.",
      {
        label: "Compare with",
        control: "run_config",
      },
    ),
    reference: field(z.boolean().optional(), "Show the judge the item's expected output as a reference answer.", {
      label: "Show the judge the expected output",
    }),
    ...modelOptions,
  }),
  usualScore: shareScore("Win rate", { format: "win_rate" }),
  scoresFlaws: true,
  async prepare(spec, [score, another]) {
    if (score?.format !== "win_rate" || another) {
      throw invalid("A pairwise judge gives one score, a win rate. Make a new eval for it, and leave out its scores.");
    }
    return (await import("./pairwise-judge.ts")).pairwiseJudge(spec, score);
  },
});
export type PairwiseJudge = z.infer<typeof pairwise.schema>;
