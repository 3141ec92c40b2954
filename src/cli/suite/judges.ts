import type { Client } from "../../core/client.ts";
import { invalid } from "../../core/errors.ts";
import { findScore, keyAt, type NewScore, problemWithScale, type Score } from "../../core/evals/scores.ts";
import { scorerName } from "../../core/judges/code.ts";
import { JudgeSpec, judgeKind, mapMembers } from "../../core/judges/index.ts";
import { PASS_SCORE, type PanelMember, panelOf, usualScore } from "../../core/judges/panel.ts";
import { SingleJudge } from "../../core/judges/single.ts";
import { allOf } from "../../core/paging.ts";
import type { SuiteJudge } from "../../core/suites/suite-file.ts";
import { rubricFor } from "../eval/judge.ts";
import type { ResolvedData } from "./data.ts";
import { localProgramIn } from "./programs.ts";
import { at, type KeyPath, type LoadedSuite, uniqueNames } from "./source.ts";
import type { ResolvedTarget } from "./targets.ts";
import { textAt } from "./texts.ts";
import { findInWorkbench } from "./workbench.ts";

export interface ResolvedJudges {
  scores: NewScore[];
  judge: JudgeSpec;
  /** For each judge of the panel, the place of the suite's judge that it comes from. */
  judgeOfMember: number[];
}

interface Share {
  members: PanelMember[];
  scores: NewScore[];
}

export const keyedScores = (scores: NewScore[]): Score[] =>
  scores.map((score, index) => ({ ...score, key: keyAt(score.name, index) }));

function usualName(judge: SuiteJudge, isAlone: boolean): string {
  if ("judge" in judge) return judge.judge;
  if ("scorer" in judge) {
    const given = typeof judge.scorer === "string" ? { file: judge.scorer } : judge.scorer;
    return scorerName("file" in given ? { type: "function", ...given } : { type: "command", ...given });
  }
  const type = judge.type ?? "llm";
  return isAlone ? usualScore({ type }).name : type === "llm" ? "rubric" : type;
}

/** All of a suite's judges as one, with the scores that they give between them. */
export async function resolveJudges(
  client: Client,
  source: LoadedSuite,
  data: ResolvedData,
  targets: ResolvedTarget[],
): Promise<ResolvedJudges> {
  const judges = source.suite.judges ?? [{ type: data.hasChecks ? "item_checks" : "exact" }];
  const names = uniqueNames(
    source,
    "judges",
    judges.map((judge) => ({ name: judge.name, usual: usualName(judge, judges.length === 1) })),
  );
  const shares: Share[] = [];
  for (const [index, judge] of judges.entries()) {
    const [keys, name] = [["judges", index], names[index] ?? ""];
    const share = await at(source, keys, async () => {
      if ("judge" in judge) return fromWorkbench(client, judge, data.taskId);
      return shareOf(name, judge, await specOf(source, keys, judge, data, targets));
    });
    shares.push(share);
  }
  const members = shares.flatMap((share) => share.members);
  const judgeOfMember = shares.flatMap((share, index) => share.members.map(() => index));
  const [first, second] = members;
  if (source.suite.all_must_pass) {
    const all = members.map(({ name, judge }) => ({ name, judge }));
    const judge = first && !second ? first.judge : { type: "panel" as const, judges: all, all_must_pass: true };
    return { judgeOfMember, scores: [PASS_SCORE], judge };
  }
  const isAlone = first && !second && first.asked_as === undefined;
  return {
    judgeOfMember,
    scores: shares.flatMap((share) => share.scores),
    judge: isAlone ? first.judge : { type: "panel", judges: members },
  };
}

type OwnJudge = Exclude<SuiteJudge, { judge: string }>;

function shareOf(name: string, { score, scores: several }: OwnJudge, judge: SingleJudge): Share {
  if (score && several) throw invalid("Give either score, for one, or scores, for several.");
  const wanted = several ?? [{ ...score, name }];
  const { scores } = panelOf(wanted.map(({ name, ...score }) => ({ name, judge, score })));
  const problem = scores.map(problemWithScale).find(Boolean);
  if (problem) throw invalid(problem);
  return { scores, members: [{ name, judge, scores: several?.map((each) => each.name) }] };
}

async function specOf(
  source: LoadedSuite,
  keys: KeyPath,
  { name: _name, score: _score, scores: _scores, ...judge }: OwnJudge,
  data: ResolvedData,
  targets: ResolvedTarget[],
): Promise<SingleJudge> {
  if ("scorer" in judge) {
    const { scorer, timeout_seconds, ...settings } = judge;
    const program = await at(source, [...keys, "scorer"], () => localProgramIn(source, scorer));
    return { type: "code", program: { timeout_seconds, ...program }, ...settings };
  }
  const first = targets.find(({ definition }) => definition.model)?.definition;
  const usualModel = "model" in judge ? {} : first && { model: first.model, base_url: first.base_url };
  const type = judge.type ?? "llm";
  if (!("model" in judgeKind(type).schema.shape)) return SingleJudge.parse(judge);
  if (!usualModel && type !== "item_checks") {
    const what = "rubric" in judge ? "A rubric" : `The ${type} judge`;
    throw invalid(`${what} needs a model to judge with, and no target has one. Give it \`model\`.`);
  }
  if (!("rubric" in judge)) return SingleJudge.parse({ ...usualModel, ...judge });
  const rubric = await textAt(source, [...keys, "rubric"], judge.rubric);
  if (rubric.trim() === "") throw invalid("The rubric is empty. Say what makes an output good.");
  return SingleJudge.parse({
    type: "llm",
    ...usualModel,
    ...judge,
    rubric: data.table ? rubricFor(rubric, data.table) : rubric,
  });
}

/** A judge goes by its own name, and an eval's default judge by the eval's too. */
async function fromWorkbench(
  client: Client,
  { judge: wanted, name }: Extract<SuiteJudge, { judge: string }>,
  taskId: string | undefined,
): Promise<Share> {
  const { config, evaluation } = await findInWorkbench(client, "judge", wanted, taskId, async (task_id) => {
    const entries = [];
    for (const evaluation of await allOf((cursor) => client.call("list_evals", { task_id, cursor }))) {
      const configs = await allOf((cursor) => client.call("list_eval_configs", { eval_id: evaluation.id, cursor }));
      for (const config of configs) {
        const standsForEval = config.id === evaluation.default_eval_config_id && config.name !== evaluation.name;
        for (const { id, name } of standsForEval ? [config, evaluation] : [config]) {
          entries.push({ id, name, config, evaluation });
        }
      }
    }
    return entries;
  });
  // A pairwise judge compares with the suite's first target, and not with what it did in the workbench.
  const judge = await mapMembers(JudgeSpec.parse(config.judge), (member) =>
    member.type === "pairwise" ? { ...member, baseline_id: undefined } : member,
  );
  if (judge.type === "imported") throw invalid(`The judge "${config.name}" holds imported scores, and can't run.`);
  const scores = evaluation.scores.map(({ key: _, ...score }) => score);
  const [only, another] = scores;
  if (judge.type === "panel") {
    const byName = (key: string): string => findScore(evaluation.scores, key)?.name ?? key;
    return { scores, members: judge.judges.map((member) => ({ ...member, scores: member.scores?.map(byName) })) };
  }
  if (name === undefined || !only || another) {
    return { scores, members: [{ name: name ?? config.name, judge, scores: scores.map((score) => score.name) }] };
  }
  // Its model is asked what it was asked in the workbench, so that its calibration and its stored verdicts hold.
  return { scores: [{ ...only, name }], members: [{ name, judge, asked_as: only.name }] };
}
