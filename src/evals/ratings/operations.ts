import { z } from "zod";
import { invalid } from "../../core/errors.ts";
import type { Eval } from "../../core/evals/evals.ts";
import { RATING_RANGES, RatingScale, scoreKey } from "../../core/evals/scores.ts";
import { Id } from "../../core/ids.ts";
import { Name } from "../../core/schemas.ts";
import {
  fitsScale,
  isNamed,
  type RatedScore,
  Rating,
  RatingNumber,
  RatingScores,
  ratedScore,
  valueFor,
  valuesFrom,
  withValues,
} from "../../core/workspace/ratings.ts";
import type { Caller } from "../../operations/caller.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import type { Tx } from "../../storage/store.ts";
import { scoreNamed } from "../results/view.ts";
import type { Services } from "../services.ts";

const RatedOutput = z.object({
  item_id: Id.describe("The item."),
  output: z.string().optional().describe("The output that is rated; by default the item's logged output."),
});
const Note = z.string().max(10_000);

const NewScore = z.object({
  name: Name.describe("The score, such as `overall`, or one of the eval's."),
  value: RatingNumber.describe("1 to 5 stars, or 1 pass, 0 fail and -1 critical."),
  eval_id: Id.optional().describe("The eval that it is for, which also gives the scale."),
  scale: RatingScale.optional().describe("Needed without `eval_id`."),
});

/** Writing a rating needs the task's evals, which say what their scores mean. */
export function ratingOperations({ workspace, catalog }: Services): Operations {
  async function open(tx: Tx, { item_id, output: given }: z.infer<typeof RatedOutput>, caller: Caller) {
    const item = await workspace.items.get(tx, item_id, caller);
    const output = given ?? item.output;
    if (output === null) throw invalid("This item has no logged output. Give the output that is rated.");
    const stored = await workspace.ratings.lock(tx, item, output);
    return { item, output, stored, evals: await catalog.listEvals(tx, item.task_id) };
  }

  return {
    rate_output: defineOperation({
      route: "PUT /api/ratings",
      summary: "Record a person's rating of one output for an item, in place of any earlier rating of that output.",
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
        const { item, output, stored, evals } = await open(tx, rated, caller);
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
        return workspace.ratings.put(tx, item, { output, values, note });
      },
    }),

    update_rating: defineOperation({
      route: "PATCH /api/ratings",
      summary: "Give or change one score of a person's rating of an output, or its reason. The rest stays as it is.",
      role: "member",
      agent: "deny",
      effect: "write",
      input: RatedOutput.extend({
        score: NewScore.optional().describe("The score to give."),
        note: Note.optional().describe("The reason."),
      }),
      output: Rating,
      async run({ score, note, ...rated }, { tx, caller }) {
        const { item, output, stored, evals } = await open(tx, rated, caller);
        const values = score ? withScore(stored?.values ?? [], score, evals) : stored?.values;
        if (!values) throw invalid("This output has no rating yet. Give a score with the reason.");
        return workspace.ratings.put(tx, item, { output, values, note: note ?? stored?.note });
      },
    }),
  };
}

function checkFits(name: string, value: number, scale: RatingScale): void {
  if (!fitsScale(value, scale))
    throw invalid(`"${name}" takes ${RATING_RANGES[scale].join(" to ")}, and not ${value}.`);
}

/** Null unless the evals that have a score of this name agree on its scale. */
function scaleInEvals(name: string, evals: Eval[]): RatingScale | null {
  const named = evals
    .flatMap(({ scores }) => scores)
    .filter((score) => score.name === name || score.key === scoreKey(name));
  const [scale = null, ...others] = new Set(named.flatMap(({ type }) => (type === "number" ? [] : type)));
  return others.length === 0 ? scale : null;
}

function withScore(
  values: RatedScore[],
  { name, value, eval_id, scale }: z.infer<typeof NewScore>,
  evals: Eval[],
): RatedScore[] {
  if (eval_id === undefined) {
    if (scale === undefined) throw invalid("Give the score's scale, or the eval_id of the eval that it is for.");
    checkFits(name, value, scale);
    return withValues(values, [ratedScore(name, value, scale)]);
  }
  const evaluation = evals.find(({ id }) => id === eval_id);
  if (!evaluation) throw invalid(`This item's task has no eval "${eval_id}". It may have been deleted.`);
  const score = scoreNamed(evaluation, name);
  if (score.type === "number") {
    throw invalid(`"${score.name}" is a number, which only a judge gives. Give the output an overall rating instead.`);
  }
  if (scale !== undefined && scale !== score.type)
    throw invalid(`"${score.name}" has the scale ${score.type}. Leave scale out.`);
  checkFits(score.name, value, score.type);

  const earlier = valueFor(values, evaluation, score, evals);
  // A value for no eval is corrected in place, unless another eval counts it too.
  const isShared = (rated: RatedScore): boolean =>
    rated.eval === null && evals.some((other) => other !== evaluation && other.scores.some((it) => isNamed(rated, it)));
  if (!earlier || isShared(earlier)) return [...values, ratedScore(score.key, value, score.type, evaluation)];
  const corrected = ratedScore(earlier.name, value, score.type, earlier.eval && evaluation);
  return values.map((rated) => (rated === earlier ? corrected : rated));
}
