import { z } from "zod";
import type { Score } from "../../evals/scores.ts";
import { plainOutput } from "../../workspace/outputs.ts";
import { modelFields } from "../fields.ts";
import { defineJudge, requireBounded, type Scorer, type Subject } from "../judge.ts";
import { NO_REFERENCE } from "../llm.ts";
import { questionOf } from "./passages.ts";

export const answerRelevance = defineJudge({
  title: "Answer relevance",
  schema: z.strictObject({
    type: z
      .literal("answer_relevance")
      .describe("A model judges whether the output answers what was asked, true or not."),
    ...modelFields,
  }),
  usualScore: { name: "Relevant", type: "pass_fail" },
  prepare: async (_spec, scores) =>
    byRubric((await import("../prompts/answer-relevance.md?raw")).default, scores, false),
});

export const answerCorrectness = defineJudge({
  title: "Answer correctness",
  schema: z.strictObject({
    type: z
      .literal("answer_correctness")
      .describe("A model judges whether the output gives the facts of the expected one."),
    ...modelFields,
  }),
  needsExpected: true,
  prepare: async (_spec, scores) =>
    byRubric((await import("../prompts/answer-correctness.md?raw")).default, scores, true),
});

/** Passages would cost tokens, and draw the judge into checking the answer against them. */
const withoutPassages = ({ item, output }: Subject): Subject => ({
  item: { ...item, input: questionOf(item) },
  output: { ...plainOutput(output.text), conversation: output.conversation },
});

async function byRubric(rubric: string, scores: Score[], reference: boolean): Promise<Scorer> {
  requireBounded(scores, "An LLM judge");
  const { rubricJudge } = await import("../rubric-judge.ts");
  const judge = rubricJudge({ scores, rubricFor: () => rubric.trim(), reference });
  return {
    problemWith: (item) => (reference && !item.expected?.trim() ? NO_REFERENCE : null),
    prompts: (subject) => judge.prompts(withoutPassages(subject)),
    score: (subject, ask) => judge.score(withoutPassages(subject), ask),
  };
}
