import { z } from "zod";
import { Id } from "../ids.ts";
import { BaseUrl, ModelName, type ModelRef } from "../models/model.ts";
import { Author, Name, Timestamp } from "../schemas.ts";
import { CHECKS, Rubric } from "./checks.ts";
import { NewScore, Score } from "./scores.ts";

const model = ModelName.describe("The judging model, as provider/name.");
const calling = {
  base_url: BaseUrl.optional().describe("The address of a `custom` model. Only a person can set it."),
  temperature: z.number().min(0).max(2).optional().describe("The judging model's temperature; 0 by default."),
  max_tokens: z.number().int().min(16).max(200_000).optional().describe("Its output limit; 2,048 by default."),
};
const rubric = {
  model,
  rubric: Rubric.describe("How to judge an output. Each {{column}} is filled from the item's input or metadata."),
  reference: z.boolean().optional().describe("Show the judge the item's expected output as a reference answer."),
  ...calling,
};

export const JudgeSpec = z
  .discriminatedUnion("type", [
    ...CHECKS,
    z.strictObject({ type: z.literal("llm").describe("A model reasons, then gives each score."), ...rubric }),
    z.strictObject({
      type: z.literal("g_eval").describe("As `llm`, with each rating weighted by its log-probabilities."),
      ...rubric,
    }),
    z.strictObject({
      type: z.literal("item_checks").describe("Passes when all of the item's own checks do."),
      model: model.optional().describe("The model for `llm_rubric` checks, as provider/name."),
      ...calling,
    }),
    z.strictObject({
      type: z.literal("imported").describe("Holds scores that were made elsewhere, and can't run."),
      algorithm: z.string().max(200).describe("What it was called where it came from."),
      model_name: z.string().max(300).optional().describe("The model that it used there."),
      rubric: Rubric.optional().describe("The rubric that it used there."),
    }),
  ])
  .meta({ id: "JudgeSpec" });
export type JudgeSpec = z.infer<typeof JudgeSpec>;

export const ItemFilter = z
  .strictObject({
    tags: z.array(Name).max(20).describe("Only items that have all of these tags; empty for every item."),
  })
  .meta({ id: "EvalItemFilter" });
export type ItemFilter = z.infer<typeof ItemFilter>;

export const NewEval = z.object({
  task_id: Id.describe("The task whose items it scores."),
  name: Name.describe("What it measures."),
  filter: ItemFilter.default({ tags: [] }).describe("Which items; by default all."),
  scores: z
    .array(NewScore)
    .min(1)
    .max(20)
    .default([{ name: "Correct", type: "pass_fail" }])
    .describe("The scores wanted, the main one first. By default one pass/fail score."),
  judge: JudgeSpec.optional().describe("Its first judge."),
});
export type NewEval = z.infer<typeof NewEval>;

export const NewEvalConfig = z.object({
  eval_id: Id.describe("The eval whose scores it gives."),
  name: Name.optional().describe("By default made from its type and model."),
  judge: JudgeSpec.describe("How it scores."),
  parent_id: Id.optional().describe("The judge that this one is an edit of."),
});
export type NewEvalConfig = z.infer<typeof NewEvalConfig>;

export const Eval = z
  .object({
    id: Id.describe("The eval's id."),
    task_id: Id.describe("The task whose items it scores."),
    name: z.string().describe("What it measures."),
    filter: ItemFilter.describe("Which items it covers."),
    scores: z.array(Score).describe("The scores wanted, the main one first."),
    default_eval_config_id: Id.nullable().describe("The judge used where none is named; null until it has one."),
    author: Author.describe("Who made it."),
    created_at: Timestamp,
  })
  .meta({ id: "Eval" });
export type Eval = z.infer<typeof Eval>;

export const EvalConfig = z
  .object({
    id: Id.describe("The judge's id."),
    eval_id: Id.describe("The eval whose scores it gives."),
    name: z.string().describe("The judge's name."),
    judge: JudgeSpec.describe("How it scores."),
    parent_id: Id.nullable().describe("The judge that it is an edit of."),
    author: Author.describe("Who made it."),
    created_at: Timestamp,
  })
  .meta({ id: "EvalConfig" });
export type EvalConfig = z.infer<typeof EvalConfig>;

/** The model that a judge calls, if it calls one. */
export const judgeModel = (judge: JudgeSpec): ModelRef | null =>
  "model" in judge && judge.model !== undefined ? { model: judge.model, base_url: judge.base_url } : null;
