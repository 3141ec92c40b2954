import { messageOf } from "../../core/errors.ts";
import type { Verdict } from "../../core/evals/scores.ts";
import { JudgeError, type Subject } from "../../core/judges/judge.ts";
import type { Output } from "../../core/workspace/outputs.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { CellError } from "../../storage/tables/results.ts";
import type { StoredItem } from "../../workspace/index.ts";
import { type CachedResult, type CacheTable, findCached, type Generations } from "./cache.ts";
import type { Judge, OutputStep, Target, VerdictStep } from "./steps.ts";

const MESSAGE_CHARACTERS = 4000;

/** One repeat of one item. A caller may add fields of its own, and gets them back with the result. */
export interface TestCase {
  item: StoredItem;
  repeat: number;
  /** What a pairwise judge compares the output with, where that is known and no target has to make it. */
  baseline?: Output;
}

/** What to evaluate. */
export interface Evaluation<Case extends TestCase> {
  target: Target;
  /** In pages. Only one is held at a time. */
  cases: AsyncIterable<Case[]>;
  judges: Judge[];
  generations: Generations;
}

/** A value that needs no more work. `row` is its entry in the cache, unless it was free to make. */
export interface Ready<Value, Table extends CacheTable> {
  type: "ready";
  value: Value;
  row?: CachedResult<Table>;
  /** Whether it was found in the cache, so that no call was made for it. */
  reused?: boolean;
}
export type ReadyOutput = Ready<Output, "outputs">;
export type ReadyVerdict = Ready<Verdict, "scores">;

export type PlannedOutput = ReadyOutput | OutputStep | { type: "impossible"; error: CellError };

/** What is left to do for a test case. Verdicts can be planned only once the outputs are ready. */
export interface CasePlan<Case extends TestCase> {
  testCase: Case;
  output: PlannedOutput;
  /** Set where a judge compares with a baseline. */
  baseline?: PlannedOutput;
  verdicts?: Array<ReadyVerdict | VerdictStep>;
}

export function cellError(stage: CellError["stage"], cause: unknown, judgeName?: string): CellError {
  const replies = cause instanceof JudgeError && cause.replies.length > 0 ? cause.replies : undefined;
  const message = `${judgeName === undefined ? "" : `${judgeName}: `}${messageOf(cause)}`;
  return { stage, message: message.slice(0, MESSAGE_CHARACTERS), replies };
}

export function joinErrors(earlier: CellError | undefined, error: CellError): CellError {
  if (!earlier) return error;
  const replies = [earlier, error].flatMap((each) => each.replies ?? []);
  return {
    ...error,
    message: `${earlier.message}\n${error.message}`,
    replies: replies.length > 0 ? replies : undefined,
  };
}

export const outputFrom = (row: CachedResult<"outputs">, reused: boolean): ReadyOutput => ({
  type: "ready",
  value: fromJson(row.output),
  row,
  reused,
});

export const subjectOf = (item: StoredItem, { value, row }: ReadyOutput, baseline?: Output): Subject => ({
  item,
  output: value,
  baseline,
  cost_usd: row?.cost_usd ?? null,
  latency_ms: row?.latency_ms ?? null,
});

export const verdictFrom = (row: CachedResult<"scores">): ReadyVerdict => ({
  type: "ready",
  value: fromJson(row.verdict),
  row,
});

/** Plans each page of test cases, with whatever the cache holds for it. It runs no target and no judge. */
export async function* planCases<Case extends TestCase>(
  db: Db,
  evaluation: Evaluation<Case>,
): AsyncGenerator<CasePlan<Case>[]> {
  const { cases, judges, generations } = evaluation;
  for await (const page of cases) {
    const plans = await planOutputs(evaluation, page);
    const steps = plans.flatMap(({ output, baseline }) => (baseline ? [output, baseline] : output));
    const outputs = await findCached(db, "outputs", keysOf(steps), generations);
    for (const plan of plans) {
      const { item } = plan.testCase;
      function orCached(planned: PlannedOutput): PlannedOutput {
        const row = planned.type === "external" && outputs(planned.key, item).row;
        return row ? outputFrom(row, true) : planned;
      }
      plan.output = orCached(plan.output);
      plan.baseline &&= orCached(plan.baseline);
      const { output, baseline } = plan;
      if (output.type !== "ready" || (baseline && baseline.type !== "ready")) continue;
      const subject = subjectOf(item, output, baseline?.value);
      plan.verdicts = judges.map((judge) => judge.plan(subject));
    }
    const scores = await findCached(db, "scores", keysOf(plans.flatMap(({ verdicts = [] }) => verdicts)), generations);
    for (const plan of plans) {
      plan.verdicts &&= plan.verdicts.map((step) => {
        const row = step.type === "external" && scores(step.key, plan.testCase.item).row;
        return row ? verdictFrom(row) : step;
      });
    }
    yield plans;
  }
}

const keysOf = (steps: Array<{ type: string; key?: string }>): string[] => steps.flatMap(({ key }) => key ?? []);

/** The repeats of an item share a plan, but each has a cache key of its own. */
async function planOutputs<Case extends TestCase>(
  evaluation: Evaluation<Case>,
  page: Case[],
): Promise<CasePlan<Case>[]> {
  const plans: CasePlan<Case>[] = [];
  const rival = evaluation.judges.find((judge) => judge.baseline)?.baseline;
  let last: ({ item: StoredItem } & Pick<CasePlan<Case>, "output" | "baseline">) | undefined;
  for (const testCase of page) {
    const { item, repeat, baseline: given } = testCase;
    if (last?.item !== item) {
      last = { item, output: await planOutput(evaluation, item), baseline: rival && (await planWith(rival, item)) };
    }
    const ofRepeat = (planned: PlannedOutput): PlannedOutput =>
      planned.type === "external" ? { ...planned, key: `${planned.key}-${repeat}` } : planned;
    const baseline = given ? { type: "ready" as const, value: given } : last.baseline && ofRepeat(last.baseline);
    plans.push({ testCase, output: ofRepeat(last.output), baseline });
  }
  return plans;
}

async function planOutput({ target, judges }: Evaluation<TestCase>, item: StoredItem): Promise<PlannedOutput> {
  // Where only some judges of a panel can't score the item, the others still do.
  const [problem, ...others] = judges.map((judge) => judge.problemWith(item));
  if (problem && others.every(Boolean)) return { type: "impossible", error: cellError("judge", problem) };
  return planWith(target, item);
}

const planWith = (target: Target, item: StoredItem): Promise<PlannedOutput> =>
  target.plan(item).catch((error: unknown) => ({ type: "impossible", error: cellError("generate", error) }));
