import { z } from "zod";
import { invalid } from "../errors.ts";
import { findScore, MOST_SCORES, type NewScore, type Score } from "../evals/scores.ts";
import { Name } from "../schemas.ts";
import type { imported } from "./imported.ts";
import { defineJudge, findKind, type JudgeKind } from "./judge.ts";
import { SINGLE_JUDGES, SingleJudge } from "./single.ts";

/** The name of the score of a judge that is given none. */
export const DEFAULT_SCORE = "Correct";

/** The one score of judges that must all pass. */
export const PASS_SCORE: NewScore = { name: "Pass", type: "pass_fail" };

export const PanelMember = z
  .strictObject({
    name: Name.describe("The judge's name."),
    judge: SingleJudge.describe("How it scores."),
    scores: z
      .array(Name)
      .min(1)
      .max(MOST_SCORES)
      .optional()
      .describe("The eval's scores that it gives, by name or key. By default the one that has its name."),
    asked_as: Name.optional().describe(
      "What its model is told that its one score is called. Renaming the score then keeps the stored verdicts.",
    ),
  })
  .meta({ id: "PanelMember" });
export type PanelMember = z.infer<typeof PanelMember>;

export const panel = defineJudge({
  title: "Several judges",
  schema: z.strictObject({
    type: z.literal("panel").describe("Several judges score the same outputs, and each gives some of the scores."),
    judges: z.array(PanelMember).min(1).max(MOST_SCORES).describe("Between them they give each score once."),
    all_must_pass: z.boolean().optional().describe("Instead, each gives every score, and the lowest counts."),
  }),
  async prepare() {
    throw new Error("A panel's judges are prepared one by one");
  },
});

export type Panel = z.infer<typeof panel.schema>;
type JudgeSpec = SingleJudge | Panel | z.infer<typeof imported.schema>;

/** Each judge with the scores that it gives. Throws a `UserError` unless they give each of the eval's scores once. */
export function shareScores(
  { judges, all_must_pass }: Panel,
  all: Score[],
): Array<{ member: PanelMember; scores: Score[] }> {
  const givers = new Map<Score, string>();
  const shares = judges.map((member, index) => {
    if (judges.findIndex(({ name }) => name === member.name) < index) {
      throw invalid(`Two judges are named "${member.name}". Rename one.`);
    }
    if (all_must_pass) return { member, scores: all };
    const scores = (member.scores ?? [member.name]).map((wanted) => {
      const score = findScore(all, wanted);
      if (!score) {
        const names = all.map(({ name }) => name).join(", ");
        throw invalid(`The judge "${member.name}" gives "${wanted}", but the eval's scores are: ${names}.`);
      }
      const other = givers.get(score);
      if (other) throw invalid(`Both "${other}" and "${member.name}" give the score "${score.name}". Leave it to one.`);
      givers.set(score, member.name);
      return score;
    });
    if (member.asked_as !== undefined && scores.length > 1) {
      throw invalid(`The judge "${member.name}" gives several scores, so leave out asked_as.`);
    }
    return { member, scores };
  });
  if (judges.filter(({ judge }) => judge.type === "pairwise").length > 1) {
    throw invalid("An eval has one pairwise judge at a time. Make another eval for the second.");
  }
  if (all_must_pass) {
    if (judges.some(({ judge }) => judge.type === "pairwise"))
      throw invalid("all_must_pass can't take a pairwise judge.");
    const unfit = all.find(({ type }) => type === "number");
    if (unfit) throw invalid(`all_must_pass is for scores that pass or fail, and "${unfit.name}" is a number.`);
    return shares;
  }
  const missing = all.find((score) => !givers.has(score));
  if (missing) throw invalid(`No judge gives the score "${missing.name}". Add one that does.`);
  return shares;
}

/** The judge of a panel that gives this one of the eval's scores, or else the judge itself. */
export function judgeGiving(judge: JudgeSpec, all: Score[], { key }: Score): JudgeSpec {
  if (judge.type !== "panel" || judge.all_must_pass) return judge;
  return shareScores(judge, all).find(({ scores }) => scores.some((score) => score.key === key))?.member.judge ?? judge;
}

/** The score that a kind of judge gives unless it is told otherwise. */
export function usualScore({ type }: Pick<JudgeSpec, "type">): NewScore {
  const kinds: readonly JudgeKind[] = SINGLE_JUDGES;
  const usual = type === "panel" || type === "imported" ? undefined : findKind(kinds, type).usualScore;
  return usual ?? { name: DEFAULT_SCORE, type: "pass_fail" };
}

/** The scores of an eval that names none. */
export function defaultScores(judge: JudgeSpec | undefined): NewScore[] {
  if (judge?.type !== "panel") return [usualScore(judge ?? { type: "exact" })];
  if (judge.all_must_pass) return [PASS_SCORE];
  return judge.judges.flatMap(({ name, judge, scores = [name] }) =>
    scores.map((score) => ({ ...usualScore(judge), name: score })),
  );
}

export interface NamedJudge extends Omit<PanelMember, "scores"> {
  /** Its score's scale. A range, a direction or a unit makes it a number. */
  score?: Partial<Omit<NewScore, "name">>;
}

/** The `scores` and the `judge` of an eval in which each of these judges gives one score, under its own name. */
export function panelOf(judges: NamedJudge[]): { scores: NewScore[]; judge: JudgeSpec } {
  const scores = judges.map(({ name, judge, score = {} }): NewScore => {
    const given = Object.entries(score).filter(([, value]) => value !== undefined);
    const isNumber = given.some(([field]) => field !== "type" && field !== "instruction");
    return { ...usualScore(judge), name, ...(isNumber && { type: "number" }), ...Object.fromEntries(given) };
  });
  const [first, second] = judges;
  if (first && !second && first.asked_as === undefined) return { scores, judge: first.judge };
  return { scores, judge: { type: "panel", judges: judges.map(({ score: _, ...member }) => member) } };
}
