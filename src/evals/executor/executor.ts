import { setMaxListeners } from "node:events";
import { messageOf } from "../../core/errors.ts";
import type { Waiting } from "../../core/jobs/job.ts";
import { JudgeError } from "../../core/judges/judge.ts";
import type { Pause } from "../../jobs/index.ts";
import type { Account, Bill, Models, PaidCall } from "../../models/index.ts";
import type { Platform } from "../../platform/platform.ts";
import { toJson } from "../../storage/json.ts";
import type { CellError } from "../../storage/tables/results.ts";
import { type CachedResult, type CacheReader, type CacheTable, cacheReader, createKeyLocks } from "./cache.ts";
import { createCalls } from "./calls.ts";
import {
  type CasePlan,
  cellError,
  type Evaluation,
  joinErrors,
  outputFrom,
  planCases,
  type ReadyOutput,
  type ReadyVerdict,
  subjectOf,
  type TestCase,
  verdictFrom,
} from "./plan.ts";
import { stepContext } from "./step-context.ts";
import { BlockedError, type ExternalStep, type OutputStep, type VerdictStep } from "./steps.ts";
import { createWriter, type Save } from "./writer.ts";

/** Test cases under way beyond the concurrency, so that it stays full while some back off or wait for a lock. */
const SPARE_CASES = 16;

/** What the executor needs of the job that it runs in. */
export interface JobContext {
  concurrency: number;
  account: Account;
  /** Start nothing new. */
  stopping: AbortSignal;
  /** Give up what is in flight too. */
  aborted: AbortSignal;
  pause(pause: Pause): void;
  setWaiting(waiting: Waiting | null): void;
}

/** Without an `error` it has an output, and a verdict from each judge. With one, it has those of the judges that worked. */
export interface CaseResult<Case extends TestCase> {
  testCase: Case;
  output?: ReadyOutput;
  /** What a pairwise judge compared it with. */
  baseline?: ReadyOutput;
  verdicts: ReadyVerdict[];
  error?: CellError;
  /** The key that the output was to have, where generating it failed. */
  failedKey?: string;
}

/** The columns that both cache tables have. */
type StepColumns = Pick<
  CachedResult,
  "key" | "generation" | "test_item_id" | "cost_usd" | "input_tokens" | "output_tokens"
>;

export type Executor = ReturnType<typeof createExecutor>;

/** Runs targets and judges. It alone caches, limits, retries and meters. */
export function createExecutor(platform: Platform, models: Models) {
  const { store, clock } = platform;
  const lockKey = createKeyLocks(platform);

  /** Returns once every test case has been saved, or soon after the job stops. */
  async function evaluate<Case extends TestCase>(
    evaluation: Evaluation<Case>,
    job: JobContext,
    save: Save<CaseResult<Case>>,
  ): Promise<void> {
    const { judges, generations } = evaluation;
    const { concurrency, account, pause, setWaiting } = job;
    // A fault that is neither an item's nor a provider's, such as the database's, ends all the work.
    const broken = new AbortController();
    const onFailure = (error: unknown): void => broken.abort(error);
    const stopping = AbortSignal.any([job.stopping, broken.signal]);
    const aborted = AbortSignal.any([job.aborted, broken.signal]);
    setMaxListeners(0, stopping, aborted);

    let allStarted = false;
    const writer = createWriter({ save, account, concurrency, onFailure });
    const hasUnstartedItems = (): boolean => !allStarted;
    const calls = createCalls(clock, {
      concurrency,
      stopping,
      pause,
      setWaiting,
      beforeCall: writer.catchUp,
      hasUnstartedItems,
    });
    const callOptions = { account, signal: aborted, waitSignal: stopping, priority: "job" as const };
    const contextOptions = { models, calls, callOptions, onFault: onFailure };
    const readers: { [Table in CacheTable]: CacheReader<Table> } = {
      outputs: cacheReader(store.db, "outputs", generations),
      scores: cacheReader(store.db, "scores", generations),
    };

    /** The key stays locked until the new row is committed, so whoever locks it next finds that row and pays nothing. */
    async function getOrCompute<Table extends CacheTable, Value>(
      table: Table,
      step: ExternalStep<Value>,
      item: TestCase["item"],
      toRow: (value: Value, columns: StepColumns) => CachedResult<Table>,
    ): Promise<{ row: CachedResult<Table>; reused: boolean }> {
      const unlock = await lockKey(step.key, stopping).catch(fatal);
      const paid: PaidCall[] = [];
      let row: CachedResult<Table> | undefined;
      try {
        const { row: cached, key } = await readers[table](step.key, item).catch(fatal);
        if (cached) return { row: cached, reused: true };
        const value = await step.run(stepContext(contextOptions, paid));
        const test_item_id = item.split === "test" ? item.id : null;
        row = toRow(value, { key, generation: generations.last, test_item_id, ...costOf(paid) });
        return { row, reused: false };
      } finally {
        if (row || paid.length > 0) writer.addStep({ table, row, charges: paid.map(({ charge }) => charge), unlock });
        else unlock();
      }
    }

    function fatal(error: unknown): never {
      if (error !== stopping.reason) onFailure(error);
      throw error;
    }

    async function generate(step: OutputStep, { item }: Case): Promise<ReadyOutput> {
      const { row, reused } = await getOrCompute("outputs", step, item, ({ output, latencyMs }, columns) => ({
        output: toJson(output),
        latency_ms: latencyMs,
        ...columns,
      }));
      return outputFrom(row, reused);
    }

    async function judge(step: VerdictStep, { item }: Case): Promise<ReadyVerdict> {
      if (step.type === "local") return { type: "ready", value: await step.run() };
      const { row } = await getOrCompute("scores", step, item, (verdict, columns) => ({
        verdict: toJson(verdict),
        ...columns,
      }));
      return verdictFrom(row);
    }

    /** The baseline's failure is the pairwise judge's error, and no fault of the run config that is being judged. */
    async function baselineFor(
      { testCase, output, baseline }: CasePlan<Case>,
      own: ReadyOutput,
    ): Promise<ReadyOutput | undefined> {
      if (!baseline || baseline.type === "ready") return baseline;
      const failed = (cause: unknown) =>
        new JudgeError(`The baseline has no output to compare with. ${messageOf(cause)}`);
      if (baseline.type === "impossible") throw failed(baseline.error.message);
      if (output.type === "external" && output.key === baseline.key) return own;
      return generate(baseline, testCase).catch((error: unknown) => {
        throw error instanceof BlockedError ? error : failed(error);
      });
    }

    function errorOf(stage: CellError["stage"], error: unknown, judgeName?: string): CellError {
      if (error instanceof BlockedError) pause({ reason: "provider", message: error.message, cause: error.detail });
      // A test case that fails while the job stops is left pending, and is no error.
      stopping.throwIfAborted();
      return cellError(stage, error, judgeName);
    }

    async function evaluateCase(casePlan: CasePlan<Case>): Promise<CaseResult<Case>> {
      const { testCase, output: planned, verdicts: steps } = casePlan;
      const result: CaseResult<Case> = { testCase, verdicts: [] };
      if (planned.type === "impossible") return { ...result, error: planned.error };
      try {
        result.output = planned.type === "ready" ? planned : await generate(planned, testCase);
      } catch (error) {
        const failedKey = planned.type === "external" ? planned.key : undefined;
        return { ...result, error: errorOf("generate", error), failedKey };
      }
      // One judge's fault costs only its own scores.
      for (const [index, { name, plan, label, baseline }] of judges.entries()) {
        try {
          if (baseline) result.baseline = await baselineFor(casePlan, result.output);
          const step = steps?.[index] ?? plan(subjectOf(testCase.item, result.output, result.baseline?.value));
          const verdict = step.type === "ready" ? step : await judge(step, testCase);
          result.verdicts.push(label ? { ...verdict, value: label(verdict.value) } : verdict);
        } catch (error) {
          result.error = joinErrors(result.error, errorOf("judge", error, name));
        }
      }
      return result;
    }

    async function* eachPlan(): AsyncGenerator<CasePlan<Case>> {
      for await (const page of planCases(store.db, evaluation)) yield* page;
      allStarted = true;
    }

    async function work(plans: AsyncIterable<CasePlan<Case>>): Promise<void> {
      for await (const plan of plans) {
        stopping.throwIfAborted();
        await writer.addResult(await evaluateCase(plan));
      }
    }

    const plans = eachPlan();
    await Promise.allSettled(Array.from({ length: concurrency + SPARE_CASES }, () => work(plans).catch(fatal)));
    await writer.close();
    broken.signal.throwIfAborted();
  }

  return { evaluate };
}

export function costOf(paid: Bill[]): Omit<StepColumns, "key" | "generation" | "test_item_id"> {
  const sum = (of: (bill: Bill) => number | null | undefined): number =>
    paid.reduce((total, bill) => total + (of(bill) ?? 0), 0);
  return {
    cost_usd: paid.some((bill) => bill.costUsd === null) ? null : sum((bill) => bill.costUsd),
    input_tokens: sum((bill) => bill.usage?.input_tokens),
    output_tokens: sum((bill) => bill.usage?.output_tokens),
  };
}
