import { invalid } from "../../core/errors.ts";
import { type JudgeSpec, pairwiseIn } from "../../core/judges/index.ts";
import type { PairwiseJudge } from "../../core/judges/pairwise.ts";
import { AGENT_VIEWER } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredRunConfig } from "../../workspace/index.ts";
import type { Target } from "../executor/steps.ts";
import type { Services } from "../services.ts";
import { prepareTarget, type TargetOptions } from "../targets/index.ts";

/** For test cases that bring the baseline's output with them. */
export const GIVEN_BASELINE: Target = { models: [], plan: () => Promise.reject(new Error("It was not given.")) };

/** The run config that a stored judge compares with; null unless it is pairwise, or has such a member. */
export async function baselineOf(
  { workspace }: Pick<Services, "workspace">,
  db: Db,
  judge: JudgeSpec,
): Promise<StoredRunConfig | null> {
  const id = pairwiseIn(judge)?.baseline_id;
  return id === undefined ? null : workspace.runConfigs.get(db, id);
}

export async function prepareBaseline(
  services: Pick<Services, "platform" | "models" | "workspace">,
  judge: PairwiseJudge,
  options: TargetOptions,
): Promise<Target> {
  const { db } = services.platform.store;
  const baseline = await baselineOf(services, db, judge);
  if (!baseline) throw new Error("A stored pairwise judge lacks its baseline");
  return prepareTarget(services, db, baseline, AGENT_VIEWER, options);
}

/** A judge never changes, so a new one names its baseline, whatever the task's default later becomes. */
export async function pinBaseline(
  { workspace }: Pick<Services, "workspace">,
  db: Db,
  taskId: string,
  judge: PairwiseJudge,
  usualId: string | undefined,
): Promise<PairwiseJudge> {
  const { name, default_run_config_id } = await workspace.tasks.get(db, taskId);
  const id =
    judge.baseline_id ?? usualId ?? default_run_config_id ?? (await workspace.runConfigs.list(db, taskId))[0]?.id;
  if (id === undefined)
    throw invalid(`A pairwise judge compares with a run config, and "${name}" has none. Make one first.`);
  return { ...judge, baseline_id: (await workspace.runConfigs.get(db, id, taskId)).id };
}
