import { chunksOf } from "../../core/chunks.ts";
import type { Eval } from "../../core/evals/evals.ts";
import { type Scores, scoreKey } from "../../core/evals/scores.ts";
import type { JudgeSpec } from "../../core/judges/index.ts";
import { plainOutput } from "../../core/workspace/outputs.ts";
import type { ImportedResult, ImportedVerdict } from "../../evals/run/index.ts";
import { type Caller, SYSTEM } from "../../operations/caller.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Tx } from "../../storage/store.ts";
import type { Transfer } from "../index.ts";
import type { KilnTaskFolder, Note } from "./folder.ts";
import type { KilnJudge, KilnRun, KilnVerdict } from "./records.ts";

const VERDICTS_PER_WRITE = 200;

/** What an eval's verdicts refer to, by Kiln's ids. */
export interface Stored {
  task_id: string;
  itemIds: Map<string, string>;
  configIds: Map<string, string>;
  runs: Map<string, KilnRun>;
  note: Note;
}

function judgeOf({ config_type, model_name, model_provider, properties }: KilnJudge): JudgeSpec {
  const steps = properties?.eval_steps?.map((step, index) => `${index + 1}. ${step}`) ?? [];
  const task = properties?.task_description ? [`The task was:\n${properties.task_description}`] : [];
  return {
    type: "imported",
    algorithm: config_type.slice(0, 200),
    model_name: [model_provider, model_name].filter(Boolean).join("/").slice(0, 300) || undefined,
    rubric: [...task, ...steps].join("\n\n").trim().slice(0, 100_000) || undefined,
  };
}

/** Stores an eval with its judges, and returns how many of their verdicts came with it. */
export async function storeEval(
  transfer: Transfer,
  tx: Tx,
  caller: Caller,
  source: KilnTaskFolder["evals"][number],
  tags: string[],
  stored: Stored,
): Promise<number> {
  const { evals } = transfer;
  const scores = source.output_scores.map((score) => ({ ...score, instruction: score.instruction ?? undefined }));
  const evaluation = await evals.createEval(tx, caller, {
    task_id: stored.task_id,
    name: source.name,
    filter: { tags },
    scores,
  });
  let verdicts = 0;
  for (const judge of source.judges) {
    const { id } = await evals.createEvalConfig(tx, caller, {
      eval_id: evaluation.id,
      name: judge.name,
      judge: judgeOf(judge),
    });
    stored.note("A judge keeps its verdicts and its rubric, and needs a model before it runs again.");
    if (judge.id === source.current_config_id)
      await evals.updateEval(tx, { id: evaluation.id, default_eval_config_id: id });
    for await (const chunk of yieldBetween(chunksOf(judge.verdicts, VERDICTS_PER_WRITE))) {
      verdicts += await storeVerdicts(transfer, tx, evaluation, id, chunk, stored);
    }
  }
  return verdicts;
}

function scoresOf({ scores }: Eval, verdict: KilnVerdict): Scores | undefined {
  const values = scores.flatMap(({ key, name }): Array<[string, number]> => {
    const value = verdict.scores?.[scoreKey(name)];
    return typeof value === "number" ? [[key, value]] : [];
  });
  return values.length === scores.length ? Object.fromEntries(values) : undefined;
}

function reasonOf({ intermediate_outputs: said }: KilnVerdict): string | null {
  return [said?.chain_of_thought, said?.reasoning].find((text) => typeof text === "string") ?? null;
}

async function storeVerdicts(
  { workspace, runs }: Transfer,
  tx: Tx,
  evaluation: Eval,
  eval_config_id: string,
  verdicts: KilnVerdict[],
  { itemIds, configIds, runs: kilnRuns, note }: Stored,
): Promise<number> {
  const itemIdOf = (verdict: KilnVerdict): string => itemIds.get(verdict.dataset_id ?? "") ?? "";
  const items = await workspace.items.getMany(tx, verdicts.map(itemIdOf), SYSTEM);
  const ratings = await workspace.ratings.ofItems(tx, items);
  const onRated: ImportedVerdict[] = [];
  const byConfig = new Map<string, ImportedResult[]>();

  /** Returns why the verdict can't be kept, if it can't. */
  function collect(verdict: KilnVerdict): string | undefined {
    const item = items.find(({ id }) => id === itemIdOf(verdict));
    const [scores, reason] = [scoresOf(evaluation, verdict), reasonOf(verdict)];
    if (!item) return "its item is gone";
    if (!scores) return "it lacks a score";
    if (verdict.eval_config_eval) {
      const rating = ratings.find(({ item_id }) => item_id === item.id);
      if (!rating) return "it is for calibration, and its item has no rating";
      onRated.push({ rating_id: rating.id, item_revision: item.revision, scores, reason });
      return undefined;
    }
    const configId = configIds.get(verdict.task_run_config_id ?? "");
    const scored = kilnRuns.get(verdict.scored_run_id ?? "");
    const output = verdict.output ?? scored?.output.output;
    if (!configId) return "its run config is gone";
    if (output === undefined) return "its output is gone";
    const { cost, input_tokens, output_tokens } = verdict.task_run_usage ?? scored?.usage ?? {};
    const usage = { cost_usd: cost ?? null, input_tokens: input_tokens ?? 0, output_tokens: output_tokens ?? 0 };
    byConfig.set(configId, [
      ...(byConfig.get(configId) ?? []),
      { item, output: plainOutput(output), scores, reason, usage },
    ]);
    return undefined;
  }

  const reasons = verdicts.flatMap((verdict) => collect(verdict) ?? []);
  for (const reason of reasons) note(`A stored verdict was left out: ${reason}.`);
  if (onRated.length > 0) await runs.storeImportedCalibration(tx, { eval_config_id, results: onRated });
  for (const [run_config_id, results] of byConfig)
    await runs.storeImported(tx, { eval_config_id, run_config_id, results });
  return verdicts.length - reasons.length;
}
