import { z } from "zod";
import { subject } from "../evals/results.ts";
import { isBounded, RatingScale, type Score } from "../evals/scores.ts";
import { withSingleQuotes } from "../format.ts";
import { Id } from "../ids.ts";
import { Author, Timestamp } from "../schemas.ts";
import { Item } from "../workspace/items.ts";
import { OVERALL_SCORE } from "../workspace/ratings.ts";
import { CorrectedMean, PeoplesCheck } from "./checks.ts";

/** On a win rate, where a baseline ties with itself. */
export const TIE = 0.5;

/** Whether people's ratings can stand for this score. A win rate needs the pair, of which the higher rated wins. */
export const canReview = (score: Score, isPair: boolean): boolean =>
  isBounded(score) && (isPair || score.format !== "win_rate");

/** People can't give a judge's kind of number, so they give stars, which are spread over its range. */
export const scaleToAsk = ({ type }: Score): RatingScale => (type === "number" ? "five_star" : type);

/** The score of a person's rating that stands for an eval's score. */
export const scoreToAsk = (score: Score, eval_id: string): { name: string; scale: RatingScale; eval_id?: string } =>
  score.type === "number"
    ? { name: OVERALL_SCORE, scale: scaleToAsk(score) }
    : { name: score.key, scale: score.type, eval_id };

/** What a queue checks. It is fixed when the queue is drawn, whatever is run later. */
export const ReviewSubject = z.object({
  ...subject,
  run_configs: z
    .array(
      z.object({
        id: Id.describe("The run config."),
        name: z.string().describe("Its name."),
        judge_mean: z.number().describe("Its mean by the judge, over the population."),
      }),
    )
    .describe("One, or the baseline and then the candidate."),
  population: z.number().int().describe("The items that it draws from: those that the judge has scored on each side."),
  guidance: z.string().describe("What raters are told to look for."),
});
export type ReviewSubject = z.infer<typeof ReviewSubject>;

export const ReviewResult = z.object({
  means: z.array(CorrectedMean).describe("One for each of `run_configs`; none where fewer than 2 items were rated."),
  comparison: PeoplesCheck.nullable().describe("For a pair: what people say of the difference."),
  note: z.string().describe("What may be concluded, in words."),
});
export type ReviewResult = z.infer<typeof ReviewResult>;

export const ReviewQueue = ReviewSubject.extend({
  id: Id.describe("The queue's id."),
  title: z.string().describe("What it checks, in a few words."),
  status: z.enum(["open", "done"]).describe("Whether it is being rated."),
  size: z.number().int().describe("How many items are drawn."),
  rated: z.number().int().describe("Those that have all their ratings."),
  skipped: z.number().int().describe("Those that their raters skipped, or that were edited or deleted first."),
  look: z.number().int().describe("Which look at this comparison it is. The p-value is multiplied by its square."),
  rater_ids: z.array(Id).nullable().describe("The people who may rate it; null for everyone."),
  raters_per_item: z.number().int().describe("How many people rate each item."),
  result: ReviewResult.nullable().describe(
    "Null until it is first done, so that nobody can stop when the figure looks good.",
  ),
  author: Author.describe("Who asked for it."),
  created_at: Timestamp,
}).meta({ id: "ReviewQueue" });
export type ReviewQueue = z.infer<typeof ReviewQueue>;

export const titleOf = ({ run_configs }: Pick<ReviewSubject, "run_configs">): string =>
  run_configs
    .map(({ name }) => `"${withSingleQuotes(name)}"`)
    .reverse()
    .join(" against ");

/** A queue as its raters see it. Nothing in it names a run config or a judge. */
export const Assignment = z
  .object({
    id: Id.describe("The queue's id."),
    task_name: z.string().describe("The task's name."),
    instruction: z.string().describe("What the task asks for."),
    question: z.string().describe("The name of the score to give."),
    scale: RatingScale.describe("pass_fail is 0 or 1, five_star 1 to 5, pass_fail_critical -1 to 1."),
    guidance: ReviewSubject.shape.guidance,
    size: ReviewQueue.shape.size,
    left: z.number().int().describe("Items that you could still rate."),
  })
  .meta({ id: "ReviewAssignment" });
export type Assignment = z.infer<typeof Assignment>;

export const ReviewEntry = z
  .object({
    number: z.number().int().describe("Its place in the queue, from 1."),
    input: Item.shape.input,
    expected: Item.shape.expected,
    outputs: z
      .array(
        z.object({
          text: z.string().describe("The output."),
          context: z.array(z.string()).describe("The passages that an app retrieved for it."),
          tool_calls: z.array(z.string()).describe("The tool calls behind it, in words."),
          value: z.number().nullable().describe("The rating that you gave it here, if any."),
          note: z.string().describe("Your reason."),
        }),
      )
      .describe("One output, or a pair in random order. A pair whose texts are equal is shown as one."),
  })
  .meta({ id: "ReviewEntry" });
export type ReviewEntry = z.infer<typeof ReviewEntry>;
