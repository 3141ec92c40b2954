import { z } from "zod";
import { RATING_RANGES, RatingScale, type Score } from "../evals/scores.ts";
import { Id } from "../ids.ts";
import { FIRST_OWNER_ID } from "../people/people.ts";
import { Name, Timestamp } from "../schemas.ts";

/** The key of a verdict on an output as a whole. It stands in for an eval's main score. */
export const OVERALL_SCORE = "overall";

/** One name for every spelling: `On topic` and `on_topic` are one score, and so are `Overall rating` and `overall`. */
export function ratingKey(name: string): string {
  const lower = name.normalize("NFKC").trim().toLowerCase().replaceAll(" ", "_");
  const key = lower.replace(/[^\p{L}\p{M}\p{N}_]/gu, "") || lower;
  return key === "overall_rating" ? OVERALL_SCORE : key;
}

export const RatingNumber = z.number().min(-1e6).max(1e6);

export const RatingScores = z
  .record(Name, RatingNumber)
  .refine((scores) => Object.keys(scores).length > 0, "Give at least one score");
export type RatingScores = z.infer<typeof RatingScores>;

const EvalRef = z.object({ id: Id.describe("Its id."), name: Name.describe("Its name at the time.") });
type EvalRef = z.infer<typeof EvalRef>;

export const RatedScore = z
  .object({
    key: z.string().describe("The name in lower case with `_` for spaces, which identifies the score."),
    name: Name.describe("The name as it was written."),
    value: RatingNumber.describe("The person's score."),
    scale: RatingScale.nullable().describe("What the value means; null for a number that came with no scale."),
    eval: EvalRef.nullable().describe(
      "The eval that it was given for; null where any with a score of this name may use it.",
    ),
  })
  .meta({ id: "RatedScore" });
export type RatedScore = z.infer<typeof RatedScore>;

/** The id of the rating that people agreed on. Where it has a value, that counts in place of the raters' mean. */
export const SETTLED_ID = "settled";

export const Rater = z
  .object({
    id: Id.describe("A person's id, one made from a name in a file, or `settled` for what the raters agreed on."),
    name: Name.describe("Their name; for `settled`, that of whoever settled it."),
  })
  .meta({ id: "Rater" });
export type Rater = z.infer<typeof Rater>;

export const raterIdOf = ({ rater }: { rater?: Rater }): string => rater?.id ?? FIRST_OWNER_ID;

export const Rating = z
  .object({
    id: Id.describe("The rating's id."),
    item_id: Id.describe("The item whose output was rated."),
    output: z.string().describe("The output that was rated."),
    rater: Rater.optional().describe("Who rated it. Absent for the first owner."),
    values: z.array(RatedScore).describe("Each score, with its scale."),
    scores: z
      .record(z.string(), z.number())
      .describe("The same numbers by name. Where two share one, the later has its eval's name in brackets."),
    note: z.string().describe("The person's reason."),
    updated_at: Timestamp,
  })
  .meta({ id: "Rating" });
export type Rating = z.infer<typeof Rating>;

export const fitsScale = (value: number, scale: RatingScale): boolean =>
  value >= RATING_RANGES[scale][0] && value <= RATING_RANGES[scale][1];

export const ratedScore = (
  name: string,
  value: number,
  scale: RatingScale | null,
  evaluation: EvalRef | null = null,
): RatedScore => ({
  key: ratingKey(name),
  name,
  value,
  scale: scale !== null && fitsScale(value, scale) ? scale : null,
  eval: evaluation && { id: evaluation.id, name: evaluation.name },
});

/** The values under the names that `Rating.scores` gives them. */
export function byLabel(values: RatedScore[]): Map<string, RatedScore> {
  const labelled = new Map<string, RatedScore>();
  for (const rated of values) {
    let label = rated.name;
    while (labelled.has(label)) label += ` (${rated.eval?.name ?? "any eval"})`;
    labelled.set(label, rated);
  }
  return labelled;
}

export const scoresOf = (values: RatedScore[]): Rating["scores"] =>
  Object.fromEntries([...byLabel(values)].map(([label, { value }]) => [label, value]));

const identityOf = (rated: RatedScore): string => `${rated.eval?.id ?? ""} ${rated.key}`;

export const isSameScore = (a: RatedScore, b: RatedScore): boolean => identityOf(a) === identityOf(b);

/** Each of `given` replaces the value of the same score, or is added. */
export const withValues = (values: RatedScore[], given: RatedScore[]): RatedScore[] => [
  ...new Map([...values, ...given].map((rated) => [identityOf(rated), rated])).values(),
];

/** Reads plain `scores`. A name that `known` has keeps its eval, and its scale unless `scaleOf` gives one. */
export function valuesFrom(
  scores: RatingScores,
  known: RatedScore[],
  scaleOf: (name: string, earlier: RatedScore | undefined) => RatingScale | null = (_, earlier) =>
    earlier?.scale ?? null,
): RatedScore[] {
  const labelled = byLabel(known);
  const given = Object.entries(scores).map(([label, value]) => {
    const earlier = labelled.get(label);
    return ratedScore(earlier?.name ?? label, value, scaleOf(label, earlier), earlier?.eval);
  });
  return withValues([], given);
}

export const isNamed = (rated: Pick<RatedScore, "key">, score: Score): boolean =>
  rated.key === ratingKey(score.name) || rated.key === ratingKey(score.key);

/**
 * The value that counts for an eval's score: the one given for that eval, or else one of that name given for none.
 * `evals` is all of the task's. Where a value's eval is not among them, as after an export, its name identifies it.
 */
export function valueFor(
  values: RatedScore[],
  evaluation: EvalRef,
  score: Score,
  evals: EvalRef[],
): RatedScore | undefined {
  const named = values.filter((rated) => isNamed(rated, score));
  const isHeir = ({ id, name }: EvalRef): boolean =>
    name === evaluation.name && !evals.some((other) => other.id === id);
  return (
    named.find((rated) => rated.eval?.id === evaluation.id) ??
    named.find((rated) => rated.eval && isHeir(rated.eval)) ??
    named.find((rated) => rated.eval === null)
  );
}

/** The value of this key that was given for no eval. */
export const generalValue = (values: RatedScore[], key: string): RatedScore | undefined =>
  values.find((rated) => rated.key === key && rated.eval === null);
