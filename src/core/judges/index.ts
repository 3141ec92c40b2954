import { z } from "zod";
import type { Score } from "../evals/scores.ts";
import type { CodeJudge } from "./code.ts";
import type { ModelSettings } from "./fields.ts";
import { imported } from "./imported.ts";
import { findKind, type JudgeKind, schemasOf } from "./judge.ts";
import type { PairwiseJudge } from "./pairwise.ts";
import { judgeGiving, panel } from "./panel.ts";
import { SINGLE_JUDGES, type SingleJudge } from "./single.ts";

const JUDGES = [...SINGLE_JUDGES, panel, imported] as const;

export const JudgeSpec = z.discriminatedUnion("type", schemasOf(JUDGES)).meta({ id: "JudgeSpec" });
export type JudgeSpec = z.infer<typeof JudgeSpec>;

export const JUDGE_TYPES: Array<JudgeSpec["type"]> = JUDGES.map(({ schema }) => schema.shape.type.value);

export const judgeKind = (type: string): JudgeKind => findKind<JudgeKind>(JUDGES, type);

/** The judges of a panel, or else the judge itself. */
export const membersOf = (judge: JudgeSpec): JudgeSpec[] =>
  judge.type === "panel" ? judge.judges.map((member) => member.judge) : [judge];

/** The same judge or panel, with each single judge changed. `name` is its name in a panel. */
export async function mapMembers(
  judge: JudgeSpec,
  change: (member: SingleJudge, name?: string) => SingleJudge | Promise<SingleJudge>,
): Promise<JudgeSpec> {
  if (judge.type === "imported") return judge;
  if (judge.type !== "panel") return change(judge);
  const judges = judge.judges.map(async (member) => ({ ...member, judge: await change(member.judge, member.name) }));
  return { ...judge, judges: await Promise.all(judges) };
}

/** A panel has at most one. */
export const pairwiseIn = (judge: JudgeSpec): PairwiseJudge | undefined =>
  membersOf(judge).find((member) => member.type === "pairwise");

/** The same judge, with this run config as the baseline of a pairwise judge that names none. */
export const withUsualBaseline = (judge: JudgeSpec, baseline_id: string | undefined): Promise<JudgeSpec> =>
  mapMembers(judge, (member) =>
    member.type === "pairwise" ? { ...member, baseline_id: member.baseline_id ?? baseline_id } : member,
  );

export const scorersIn = (judge: JudgeSpec): CodeJudge[] => membersOf(judge).filter((member) => member.type === "code");

/** The model that a single judge calls and how, if it calls one. */
export const judgeModel = (judge: JudgeSpec): ModelSettings | null =>
  "model" in judge && judge.model !== undefined ? { ...judge, model: judge.model } : null;

/** Every model that a judge or a panel calls. */
export const judgeModels = (judge: JudgeSpec): ModelSettings[] =>
  membersOf(judge).flatMap((member) => judgeModel(member) ?? []);

/** Whether a model gives this one of an eval's scores, so that a gain in it may be that model's taste. */
export const isModelJudged = (judge: JudgeSpec, scores: Score[], score: Score): boolean =>
  judgeModels(judgeGiving(judge, scores, score)).length > 0;
