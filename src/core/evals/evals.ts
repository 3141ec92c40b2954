import { z } from "zod";
import { Id } from "../ids.ts";
import { JudgeSpec } from "../judges/index.ts";
import { Author, Name, Timestamp } from "../schemas.ts";
import { MOST_SCORES, NewScore, Score } from "./scores.ts";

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
    .max(MOST_SCORES)
    .optional()
    .describe(
      "The scores wanted, the main one first. By default one pass/fail score, or one for each judge of a panel.",
    ),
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
    open_to_agents: z.boolean().optional().describe("For a judge with scorers in code: whether agents may run them."),
    parent_id: Id.nullable().describe("The judge that it is an edit of."),
    author: Author.describe("Who made it."),
    created_at: Timestamp,
  })
  .meta({ id: "EvalConfig" });
export type EvalConfig = z.infer<typeof EvalConfig>;
