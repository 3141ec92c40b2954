import { type Selectable, sql } from "kysely";
import { conflict, invalid, notFound } from "../core/errors.ts";
import type { Eval, EvalConfig, NewEval, NewEvalConfig } from "../core/evals/evals.ts";
import { keyAt, MOST_SCORES, problemWithScale, REASONING, type Score } from "../core/evals/scores.ts";
import { clip } from "../core/format.ts";
import { newId } from "../core/ids.ts";
import { UNFINISHED_STATUSES } from "../core/jobs/job.ts";
import { canonicalJson } from "../core/json.ts";
import { type JudgeSpec, judgeKind, judgeModel } from "../core/judges/index.ts";
import { defaultScores } from "../core/judges/panel.ts";
import { describeProgram } from "../core/programs/program.ts";
import { authorOf, type Caller } from "../operations/caller.ts";
import type { Platform } from "../platform/platform.ts";
import { fromJson, toJson } from "../storage/json.ts";
import type { Db, Tx } from "../storage/store.ts";
import type { Tables } from "../storage/tables/index.ts";
import { lockTask } from "../workspace/tasks.ts";

export type Catalog = ReturnType<typeof createCatalog>;

/** Evals and their judges. Making one that already exists returns it, so that a repeated command resumes. */
export function createCatalog({ clock }: Platform) {
  const evals = (db: Db) =>
    db.selectFrom("evals").innerJoin("tasks", "tasks.id", "evals.task_id").where("tasks.deleted", "=", 0);

  async function getEval(db: Db, id: string): Promise<Eval> {
    const row = await evals(db).selectAll("evals").where("evals.id", "=", id).executeTakeFirst();
    if (!row) throw notFound("eval", id);
    return toEval(row);
  }

  async function listEvals(db: Db, taskId: string): Promise<Eval[]> {
    const rows = await evals(db).selectAll("evals").where("task_id", "=", taskId).orderBy("position").execute();
    return rows.map(toEval);
  }

  async function getEvalConfig(db: Db, id: string): Promise<EvalConfig> {
    const row = await db.selectFrom("eval_configs").selectAll().where("id", "=", id).executeTakeFirst();
    if (!row) throw notFound("judge", id);
    return toEvalConfig(row);
  }

  async function listEvalConfigs(db: Db, evalId: string): Promise<EvalConfig[]> {
    const rows = await db
      .selectFrom("eval_configs")
      .selectAll()
      .where("eval_id", "=", evalId)
      .orderBy("position")
      .execute();
    return rows.map(toEvalConfig);
  }

  /** The named judge, or else the eval's default. */
  async function judgeOf(db: Db, evaluation: Eval, id?: string): Promise<EvalConfig> {
    const chosen = id ?? evaluation.default_eval_config_id;
    if (chosen === null) throw invalid(`The eval "${evaluation.name}" has no judge. Add one with create_eval_config.`);
    const config = await getEvalConfig(db, chosen);
    if (config.eval_id !== evaluation.id) {
      throw invalid(
        `The judge "${config.name}" belongs to another eval than "${evaluation.name}". Name one of its own.`,
      );
    }
    return config;
  }

  async function createEval(tx: Tx, caller: Caller, input: NewEval): Promise<Eval & { eval_config_id: string | null }> {
    const { task_id, name, judge } = input;
    await lockTask(tx, task_id);
    const scores = scoresOf(input);
    const filter = { tags: [...new Set(input.filter.tags)].sort() };
    const wanted = canonicalJson([name, filter, scores]);
    const existing = await listEvals(tx, task_id);
    const same = existing.find((other) => canonicalJson([other.name, other.filter, other.scores]) === wanted);
    const id = same?.id ?? newId("eval");
    if (!same) {
      await tx
        .insertInto("evals")
        .values((eb) => ({
          ...made(caller),
          id,
          task_id,
          position: eb.selectFrom("evals").select(nextPosition).where("task_id", "=", task_id),
          name: toJson(name),
          filter: toJson(filter),
          scores: toJson(scores),
        }))
        .execute();
    }
    const config = judge && (await createEvalConfig(tx, caller, { eval_id: id, judge }));
    return { ...(await getEval(tx, id)), eval_config_id: config?.id ?? null };
  }

  /** A judge from outside must have been through `checkJudge`, which holds it to the caller's rights. */
  async function createEvalConfig(tx: Tx, caller: Caller, input: NewEvalConfig): Promise<EvalConfig> {
    const evaluation = await getEval(tx, input.eval_id);
    await lockTask(tx, evaluation.task_id);
    const parent = input.parent_id === undefined ? null : await judgeOf(tx, evaluation, input.parent_id);
    const { judge } = input;
    const existing = await listEvalConfigs(tx, evaluation.id);
    const same = existing.find(
      (other) => canonicalJson(other.judge) === canonicalJson(judge) && (input.name ?? other.name) === other.name,
    );
    // Imported judges that look alike still hold different scores.
    if (same && judge.type !== "imported") return same;

    const id = newId("judge");
    await tx
      .insertInto("eval_configs")
      .values((eb) => ({
        ...made(caller),
        id,
        eval_id: evaluation.id,
        position: eb.selectFrom("eval_configs").select(nextPosition).where("eval_id", "=", evaluation.id),
        name: toJson(input.name ?? nameFor(judge, parent, existing)),
        judge: toJson(judge),
        parent_id: parent?.id ?? null,
      }))
      .execute();
    if (existing.length === 0) await updateEval(tx, { id: evaluation.id, default_eval_config_id: id });
    return getEvalConfig(tx, id);
  }

  async function updateEval(
    tx: Tx,
    change: { id: string; name?: string; default_eval_config_id?: string },
  ): Promise<Eval> {
    const evaluation = await getEval(tx, change.id);
    const { id, name, default_eval_config_id } = { ...evaluation, ...change };
    if (change.default_eval_config_id) await judgeOf(tx, evaluation, change.default_eval_config_id);
    await tx
      .updateTable("evals")
      .set({ name: toJson(name), default_eval_config_id })
      .where("id", "=", id)
      .execute();
    return getEval(tx, id);
  }

  async function deleteEval(tx: Tx, id: string): Promise<void> {
    const { name } = await getEval(tx, id);
    const unfinished = await tx
      .selectFrom("jobs")
      .select("params")
      .where("status", "in", UNFINISHED_STATUSES)
      .execute();
    if (unfinished.some(({ params }) => Object(fromJson(params)).eval_id === id)) {
      throw conflict(`A job is still using the eval "${name}". Let it end, or cancel it.`);
    }
    await tx.deleteFrom("evals").where("id", "=", id).execute();
  }

  const made = (caller: Caller) => ({ author: toJson(authorOf(caller)), created_at: clock.now() });

  return {
    getEval,
    listEvals,
    createEval,
    updateEval,
    deleteEval,
    getEvalConfig,
    listEvalConfigs,
    createEvalConfig,
    judgeOf,
  };
}

export const nextPosition = sql<number>`coalesce(max(position), 0) + 1`.as("position");

/** A new eval's scores, with their keys. */
export function scoresOf({ judge, scores = defaultScores(judge) }: Pick<NewEval, "judge" | "scores">): Score[] {
  if (scores.length > MOST_SCORES) throw invalid(`An eval has at most ${MOST_SCORES} scores. Split it into two.`);
  const problem = scores.map(problemWithScale).find(Boolean);
  if (problem) throw invalid(problem);
  const keyed = scores.map((score, index) => ({ ...score, key: keyAt(score.name, index) }));
  for (const [index, { key, name }] of keyed.entries()) {
    if (key === REASONING || key in Object.prototype) {
      throw invalid(`A score can't be named "${name}", which is a reserved word. Try "${name} quality".`);
    }
    if (keyed.findIndex((other) => other.key === key) < index) {
      throw invalid(`Two scores have the key "${key}". Give "${name}" a name that differs in a letter or a digit.`);
    }
  }
  return keyed;
}

function standardName(judge: JudgeSpec): string {
  if (judge.type === "panel") return clip(judge.judges.map(({ name }) => name).join(", "), 150);
  if (judge.type === "code") return clip(describeProgram(judge.program), 150);
  const model = judgeModel(judge)?.model;
  const { title } = judgeKind(judge.type);
  return model ? `${title} (${model})` : title;
}

/** An edit keeps a name that somebody chose, with a version after it. A standard name follows the kind and the model. */
function nameFor(judge: JudgeSpec, parent: EvalConfig | null, others: EvalConfig[]): string {
  const isTaken = (name: string): boolean => others.some((other) => other.name === name);
  if (!parent || [parent.name, parent.name.replace(/ \d+$/, "")].includes(standardName(parent.judge))) {
    const name = standardName(judge);
    return isTaken(name) ? `${name} ${others.length + 1}` : name;
  }
  const chosen = parent.name.replace(/ \(v\d+\)$/, "");
  let version = 2;
  while (isTaken(`${chosen} (v${version})`)) version++;
  return `${chosen} (v${version})`;
}

const toEval = ({ position: _, ...row }: Selectable<Tables["evals"]>): Eval => ({
  ...row,
  name: fromJson(row.name),
  filter: fromJson(row.filter),
  scores: fromJson(row.scores),
  author: fromJson(row.author),
});

const toEvalConfig = ({ position: _, ...row }: Selectable<Tables["eval_configs"]>): EvalConfig => ({
  ...row,
  name: fromJson(row.name),
  judge: fromJson(row.judge),
  author: fromJson(row.author),
});
