import { z } from "zod";
import { Id } from "../ids.ts";
import { pageOf } from "../paging.ts";
import { Split } from "../schemas.ts";
import { ChatTurn, Item } from "../workspace/items.ts";
import { Output } from "../workspace/outputs.ts";
import { counts, subject } from "./results.ts";
import { Scores } from "./scores.ts";
import { VerdictDetails } from "./verdict-details.ts";

export const excerpt = {
  item_id: Id.describe("The item."),
  input: z.string().describe("The start of its input, or of a chat's last user turn."),
  expected: z.string().nullable().describe("The start of its expected output."),
};

export const GridCell = z
  .object({
    score: z.number().nullable().describe("The mean over its repeats; null if none was scored."),
    failed: z.boolean().describe("Whether that is a failing score: a half or less, under 3.5 stars, or see `pass_at`."),
    repeats: z.number().int().describe("How many outputs the item has."),
    cut_off: z.number().int().describe("How many of them reached their token limit."),
    output: z.string().nullable().describe("The start of the output, of the worst repeat where there are several."),
    reason: z.string().nullable().describe("The start of the judge's reason for it."),
    error: z.string().nullable().describe("The start of the provider's or the judge's error."),
  })
  .meta({ id: "GridCell" });
export type GridCell = z.infer<typeof GridCell>;

export const GridRow = z
  .object({
    ...excerpt,
    split: Split.describe("Its split."),
    cells: z.array(GridCell.nullable()).describe("One for each of `run_configs`; null where it has not run."),
  })
  .meta({ id: "GridRow" });
export type GridRow = z.infer<typeof GridRow>;

export const Grid = pageOf(GridRow)
  .extend({
    run_configs: z
      .array(z.object({ id: Id.describe("The run config."), name: z.string().describe("Its name.") }))
      .describe("The columns."),
  })
  .meta({ id: "Grid" });
export type Grid = z.infer<typeof Grid>;

export const CellDetail = z
  .object({
    item: Item.describe("The item."),
    turns: z.array(ChatTurn).describe("The rendered prompt; empty for a logged output."),
    repeats: z.number().int().describe("How many outputs the item has."),
    repeat: z.number().int().describe("Which of them this is, from 0."),
    output: Output.nullable().describe("The whole output with its trace; null if generating failed."),
    scores: Scores.nullable().describe(
      "The scores by key. After an error, null or only those of a panel's other judges.",
    ),
    reason: z.string().nullable().describe("The judge's reason."),
    reasons: z.record(z.string(), z.string()).optional().describe("The same by score key, where each has its own."),
    details: VerdictDetails.optional().describe("What else the judge reported."),
    error: z
      .object({
        stage: z.enum(["generate", "judge"]).describe("What failed."),
        message: z.string().describe("The provider's or the judge's own words."),
        replies: z.array(z.string()).optional().describe("The judge's replies that could not be read."),
      })
      .nullable()
      .describe("Why it lacks a score."),
    cost_usd: z.number().nullable().describe("What the output cost; null where the price is unknown."),
    input_tokens: z.number().int().describe("Tokens sent."),
    output_tokens: z.number().int().describe("Tokens received."),
    latency_ms: z.number().nullable().describe("How long the output took."),
  })
  .meta({ id: "CellDetail" });
export type CellDetail = z.infer<typeof CellDetail>;

export const FailureDigest = z
  .object({
    ...subject,
    ...counts,
    failures: z.number().int().describe("Items with a failing score."),
    confusions: z
      .array(
        z.object({
          expected: z.string().describe("The right label."),
          answered: z.string().describe("What the model said instead."),
          count: z.number().int().describe("On how many items."),
        }),
      )
      .describe("The most frequent wrong answers, where answers are short labels that items share."),
    reasons: z
      .array(
        z.object({
          reason: z.string().describe("The judge's reason, with … for each quoted text and number."),
          count: z.number().int().describe("On how many items."),
        }),
      )
      .describe("The most frequent of the reasons that are given more than once."),
    examples: z
      .array(
        z.object({
          ...excerpt,
          output: z.string().nullable().describe("The start of the output."),
          cut_off: z.boolean().describe("Whether that output reached its token limit."),
          reason: z.string().nullable().describe("The start of the judge's reason."),
        }),
      )
      .describe("Failures, the more of a confusion, or else of a reason, the more frequent it is."),
  })
  .meta({ id: "FailureDigest" });
export type FailureDigest = z.infer<typeof FailureDigest>;

const side = (name: string) =>
  z.object({
    count: z.number().int().describe(`How many ${name} there are.`),
    examples: z
      .array(
        z.object({
          ...excerpt,
          baseline: GridCell.describe("The baseline's result."),
          candidate: GridCell.describe("The candidate's result."),
        }),
      )
      .describe("Those with the largest difference."),
  });

export const WinsAndLosses = z
  .object({
    ...subject,
    pairs: z.number().int().describe("Items that both have scored."),
    wins: side("wins").describe("Items where the candidate scores better."),
    losses: side("losses").describe("Items where it scores worse."),
  })
  .meta({ id: "WinsAndLosses" });
export type WinsAndLosses = z.infer<typeof WinsAndLosses>;
