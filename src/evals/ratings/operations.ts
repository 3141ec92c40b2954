import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import { RatingScale } from "../../core/evals/scores.ts";
import { Id } from "../../core/ids.ts";
import { Name } from "../../core/schemas.ts";
import { type Rater, Rating, RatingScores, SETTLED_ID, valuesFrom } from "../../core/workspace/ratings.ts";
import { type Caller, personIdOf } from "../../operations/caller.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { getPerson } from "../../people/people.ts";
import type { Tx } from "../../storage/store.ts";
import type { Services } from "../services.ts";
import { checkFits, NewScore, scaleInEvals, withScore } from "./values.ts";

const RatedOutput = z.object({
  item_id: Id.describe("The item."),
  output: z.string().optional().describe("The output that is rated; by default the item's logged output."),
  settle: z
    .boolean()
    .default(false)
    .describe("Give what the raters agree on, which then counts in place of their mean."),
});
const Note = z.string().max(10_000);

/** Writing a rating needs the task's evals, which say what their scores mean. */
export function ratingOperations({ workspace, catalog }: Services): Operations {
  async function open(tx: Tx, { item_id, output: given, settle }: z.infer<typeof RatedOutput>, caller: Caller) {
    const item = await workspace.items.get(tx, item_id, caller);
    const output = given ?? item.output;
    if (output === null) throw invalid("This item has no logged output. Give the output that is rated.");
    const rater: Rater | undefined = settle
      ? { id: SETTLED_ID, name: (await getPerson(tx, personIdOf(caller))).name }
      : caller.actor.person;
    const stored = await workspace.ratings.lock(tx, item, { output, rater });
    return { item, output, rater, stored, evals: await catalog.listEvals(tx, item.task_id) };
  }

  return {
    rate_output: defineOperation({
      route: "PUT /api/ratings",
      summary: "Record your rating of one output for an item, in place of your earlier one. Other people's stay.",
      role: "member",
      agent: "deny",
      effect: "write",
      input: RatedOutput.extend({
        scores: RatingScores.describe("By name, such as `overall`: 1 to 5 stars, or 1 pass, 0 fail and -1 critical."),
        scales: z
          .record(Name, RatingScale)
          .default({})
          .describe(
            "By the same names. Left out, a score keeps its scale, or has that of the evals' scores of its name, or none.",
          ),
        note: Note.optional().describe("The reason."),
      }),
      output: Rating,
      async run({ scores, scales, note, ...rated }, { tx, caller }) {
        const { item, output, rater, stored, evals } = await open(tx, rated, caller);
        const given = new Map(Object.entries(scales));
        for (const [name, scale] of given) {
          if (!Object.hasOwn(scores, name))
            throw invalid(`scales names "${name}", and scores doesn't. Spell it the same in both.`);
          checkFits(name, scores[name] ?? 0, scale);
        }
        const values = valuesFrom(
          scores,
          stored?.values ?? [],
          (name, earlier) => given.get(name) ?? earlier?.scale ?? scaleInEvals(name, evals),
        );
        return workspace.ratings.put(tx, item, { output, rater, values, note });
      },
    }),

    update_rating: defineOperation({
      route: "PATCH /api/ratings",
      summary: "Give or change one score of your rating of an output, or its reason. The rest stays as it is.",
      role: "member",
      agent: "deny",
      effect: "write",
      input: RatedOutput.extend({
        score: NewScore.optional().describe("The score to give."),
        note: Note.optional().describe("The reason."),
      }),
      output: Rating,
      async run({ score, note, ...rated }, { tx, caller }) {
        const { item, output, rater, stored, evals } = await open(tx, rated, caller);
        const values = score ? withScore(stored?.values ?? [], score, evals) : stored?.values;
        if (!values) throw invalid("This output has no rating yet from you. Give a score with the reason.");
        return workspace.ratings.put(tx, item, { output, rater, values, note: note ?? stored?.note });
      },
    }),
  };
}
