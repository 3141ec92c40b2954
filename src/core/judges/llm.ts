import { z } from "zod";
import { invalid } from "../errors.ts";
import type { Score } from "../evals/scores.ts";
import { field, modelFields, RubricText } from "./fields.ts";
import { defineJudge, requireBounded, type Scorer } from "./judge.ts";
import { compileRubric } from "./rubric.ts";

const { model, ...modelOptions } = modelFields;

const options = {
  model,
  rubric: field(
    RubricText,
    "How to judge an output. Each {{column}} is filled from the item's input or metadata. It can also name the output's {{context}}, {{tool_calls}}, {{metadata}}, {{cost_usd}} and {{latency_ms}}.",
    {
      label: "Rubric",
      control: "template",
      placeholder: "What makes an output good or bad",
    },
  ),
  reference: field(z.boolean().optional(), "Show the judge the item's expected output as a reference answer.", {
    label: "Show the judge the expected output",
  }),
  ...modelOptions,
};

export const llm = defineJudge({
  title: "LLM judge",
  schema: z.strictObject({
    type: z.literal("llm").describe("A model reads the rubric, reasons about the output, and gives each score."),
    ...options,
  }),
  prepare: (spec, scores) => prepare(spec, scores, false),
});

export const gEval = defineJudge({
  title: "G-Eval",
  schema: z.strictObject({
    type: z.literal("g_eval").describe("An LLM judge whose ratings are weighted by their log-probabilities."),
    ...options,
  }),
  needsLogprobs: true,
  prepare: (spec, scores) => prepare(spec, scores, true),
});

export const NO_REFERENCE =
  "The judge needs a reference answer, and the item has no expected output. Give it one, or use a judge that needs none.";

async function prepare(
  spec: { rubric: string; reference?: boolean },
  scores: Score[],
  weighted: boolean,
): Promise<Scorer> {
  requireBounded(scores, "An LLM judge");
  const number = scores.find(({ type }) => type === "number");
  if (weighted && number) {
    throw invalid(
      `G-Eval weights a few fixed ratings, and "${number.name}" is a number. Use stars, or an "llm" judge.`,
    );
  }
  // Loaded here, so that the web app, which only needs the form, doesn't carry the prompts and the JSON repair.
  const { rubricJudge } = await import("./rubric-judge.ts");
  const rubric = compileRubric(spec.rubric);
  return {
    ...rubricJudge({
      scores,
      rubricFor: rubric.textFor,
      partsFor: rubric.partsFor,
      reference: spec.reference,
      weighted,
    }),
    problemWith: (item) => (spec.reference && item.expected === null ? NO_REFERENCE : rubric.problemWith(item)),
  };
}
