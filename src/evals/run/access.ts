import { type Expression, expressionBuilder, type SqlBool } from "kysely";
import { conflict, forbidden } from "../../core/errors.ts";
import type { EvalConfig } from "../../core/evals/evals.ts";
import type { JobProperties } from "../../core/jobs/job.ts";
import { type JudgeSpec, judgeModels, scorersIn } from "../../core/judges/index.ts";
import type { ModelRef } from "../../core/models/model.ts";
import { describeProgram } from "../../core/programs/program.ts";
import type { RunConfig } from "../../core/workspace/run-configs.ts";
import type { Models } from "../../models/index.ts";
import type { Caller } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { changeInCode } from "../judges/code.ts";
import { requireUsableScorers } from "../judges/scorer-access.ts";
import { baselineOf } from "../pairwise/baseline.ts";
import type { Services } from "../services.ts";

/** Asks where an item is now, since a person may have moved it into the test split after it failed. */
export function isOutsideTest(itemId: Expression<string>): Expression<SqlBool> {
  const { exists, selectFrom } = expressionBuilder<Tables, never>();
  return exists(
    selectFrom("items").select("items.id").where("items.id", "=", itemId).where("items.split", "<>", "test"),
  );
}

/** Refuses a job whose models are not set up, or could not be held to the caller's budget. */
export async function checkSpending(
  models: Models,
  db: Db,
  refs: ModelRef[],
  caller: Caller,
  grantId: string | null,
): Promise<void> {
  if (refs.length === 0) return;
  if (caller.payer.needsGrant && grantId === null) {
    throw forbidden("This job calls a model, and you have no budget. Ask the user to grant one.");
  }
  const described = await Promise.all(refs.map((ref) => models.describe(ref)));
  if (grantId !== null) await models.grants.checkCovers(db, grantId, described);
}

/** Refuses an agent's job on an app that is closed to it, or with no ceiling in calls. Any other target passes. */
export async function admitApp(
  { models, workspace }: Pick<Services, "models" | "workspace">,
  db: Db,
  { app_id }: Pick<RunConfig, "app_id">,
  caller: Caller,
  grantId: string | null,
): Promise<void> {
  if (app_id === undefined) return;
  const { name } = await workspace.apps.requireUsable(db, app_id, caller);
  await checkAppSpending(models, db, name, caller, grantId);
}

/** Refuses an agent's job that would call an app with no ceiling in calls. */
export async function checkAppSpending(
  models: Models,
  db: Db,
  app: string,
  caller: Caller,
  grantId: string | null,
): Promise<void> {
  if (caller.payer.needsGrant) await models.grants.checkLimitsCalls(db, grantId, app);
}

/** Refuses a job whose scorers the caller may not run or pay for, or whose code has changed. */
export async function admitScorers(
  models: Models,
  db: Db,
  judge: JudgeSpec,
  caller: Caller,
  grantId: string | null,
): Promise<void> {
  await requireUsableScorers(db, judge, caller);
  for (const scorer of scorersIn(judge)) {
    const change = await changeInCode(scorer);
    if (change) throw conflict(change);
    if (scorer.max_cost_usd !== undefined)
      await checkAppSpending(models, db, describeProgram(scorer.program), caller, grantId);
  }
}

/** Refuses a job whose judge the caller may not run: its scorers, and the baseline that a pairwise judge also calls. */
export async function admitJudge(
  services: Pick<Services, "models" | "workspace">,
  db: Db,
  judge: JudgeSpec,
  caller: Caller,
  grantId: string | null,
): Promise<void> {
  await admitScorers(services.models, db, judge, caller, grantId);
  const baseline = await baselineOf(services, db, judge);
  if (!baseline) return;
  await admitApp(services, db, baseline, caller, grantId);
  await checkSpending(services.models, db, baseline.target.kind === "model" ? [baseline.target] : [], caller, grantId);
}

export const judgeProperties = ({ id, name, judge }: EvalConfig): JobProperties["judge"] => ({
  id,
  name,
  algorithm: judge.type,
  model: [...new Set(judgeModels(judge).map(({ model }) => model))].join(", ") || null,
});

export async function describeCalibration(
  { catalog }: Pick<Services, "catalog">,
  db: Db,
  { eval_id, eval_config_id }: { eval_id: string; eval_config_id: string },
): Promise<JobProperties> {
  const { id, name, task_id } = await catalog.getEval(db, eval_id);
  return { task_id, eval: { id, name }, judge: judgeProperties(await catalog.getEvalConfig(db, eval_config_id)) };
}
