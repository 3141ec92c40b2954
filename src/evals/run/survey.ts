import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { EvalRun } from "../../core/evals/scope.ts";
import type { Output } from "../../core/workspace/outputs.ts";
import type { DescribeOptions } from "../../models/index.ts";
import type { Viewer } from "../../operations/caller.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredItem } from "../../workspace/index.ts";
import type { Plan } from "../generate/index.ts";
import { noCalls } from "./calls.ts";
import { findPaid, type Generations, type PaidRow } from "./paid.ts";
import { unitName } from "./runs.ts";
import { select } from "./selection.ts";
import type { Services } from "./services.ts";
import { UnitError } from "./session.ts";

const UNITS_PER_BATCH = 250;
const NEVER = new AbortController().signal;

export const EvalParams = EvalRun.extend({ fresh: z.boolean() });
export type EvalParams = z.infer<typeof EvalParams>;

export const generationsOf = ({ fresh, generation }: EvalParams): Generations => ({
  first: fresh ? generation : 0,
  last: generation,
});

/** All that a run needs, made ready once. Close its `producer` if it has generated. */
export async function prepareRun(
  { evals, generator, workspace }: Services,
  db: Db,
  params: EvalParams,
  viewer: Viewer,
  options?: DescribeOptions,
) {
  const evaluation = await evals.getEval(db, params.eval_id);
  const judgeConfig = await evals.getEvalConfig(db, params.eval_config_id);
  return {
    params,
    evaluation,
    judgeConfig,
    judge: await evals.prepareJudge(judgeConfig, evaluation, options),
    producer: await generator.prepare(db, params.run_config_id, viewer, options),
    selection: select(db, workspace, evaluation, params),
    generations: generationsOf(params),
  };
}
export type PreparedRun = Awaited<ReturnType<typeof prepareRun>>;

/** Where a unit's output comes from. */
export type Source =
  | { type: "request"; key: string; plan: Plan }
  | { type: "known"; output: Output; paid?: PaidRow<"outputs"> }
  | { type: "impossible"; error: UnitError };

/** One repeat of one item, with whatever is already stored for it. */
export interface Unit {
  name: string;
  item: StoredItem;
  repeat: number;
  source: Source;
  score?: PaidRow<"scores">;
}

/** Turns pages of items into batches of units. It reads what is stored a batch at a time, and calls no model. */
export async function* survey(db: Db, run: PreparedRun, pages: AsyncIterable<StoredItem[]>): AsyncGenerator<Unit[]> {
  for await (const items of inBatches(pages, run.params.repeats)) {
    const units: Unit[] = [];
    for (const item of items) units.push(...unitsOf(run, item, await sourceOf(run, item)));
    await findOutputs(db, run, units);
    if (run.judge.model) await findScores(db, run, units);
    yield units;
  }
}

/** Cuts pages down to a bounded number of units, however many repeats there are, and lets other work run between. */
export async function* inBatches(pages: AsyncIterable<StoredItem[]>, repeats: number): AsyncGenerator<StoredItem[]> {
  const size = Math.ceil(UNITS_PER_BATCH / repeats);
  for await (const page of pages) {
    for (let from = 0; from < page.length; from += size) {
      if (from > 0) await setImmediate();
      yield page.slice(from, from + size);
    }
  }
}

function unitsOf(run: PreparedRun, item: StoredItem, source: Source): Unit[] {
  return Array.from({ length: run.params.repeats }, (_, repeat) => ({
    name: unitName(item.position, repeat),
    item,
    repeat,
    source: source.type === "request" ? { ...source, key: `${source.key}-${repeat}` } : source,
  }));
}

async function sourceOf({ judge, producer }: PreparedRun, item: StoredItem): Promise<Source> {
  const problem = judge.problemWith(item);
  if (problem !== null) return { type: "impossible", error: new UnitError("judge", problem) };
  try {
    const plan = producer.plan(item);
    if (producer.model) return { type: "request", key: plan.key, plan };
    return { type: "known", output: (await plan.generate(noCalls, NEVER)).output };
  } catch (error) {
    return { type: "impossible", error: new UnitError("generate", error) };
  }
}

export const knownSource = (paid: PaidRow<"outputs">): Source & { type: "known" } => ({
  type: "known",
  output: fromJson(paid.output),
  paid,
});

async function findOutputs(db: Db, { generations }: PreparedRun, units: Unit[]): Promise<void> {
  const keys = units.flatMap(({ source }) => (source.type === "request" ? source.key : []));
  const stored = await findPaid(db, "outputs", keys, generations);
  for (const unit of units) {
    const paid = unit.source.type === "request" && stored.get(unit.source.key);
    if (paid) unit.source = knownSource(paid);
  }
}

async function findScores(db: Db, { judge, generations }: PreparedRun, units: Unit[]): Promise<void> {
  const keys = new Map<Unit, string>();
  for (const unit of units) {
    if (unit.source.type === "known") keys.set(unit, judge.keyOf({ item: unit.item, output: unit.source.output }));
  }
  const stored = await findPaid(db, "scores", [...keys.values()], generations);
  for (const [unit, key] of keys) unit.score = stored.get(key);
}
