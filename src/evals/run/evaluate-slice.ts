import type { Slice } from "../../jobs/index.ts";
import type { Tx } from "../../storage/store.ts";
import type { CaseResult, Executor } from "../executor/executor.ts";
import type { Evaluation, TestCase } from "../executor/plan.ts";

export interface JobCase extends TestCase {
  /** Its name in the job's error log. */
  unit: string;
  /** Whether it is among those that the slice counted as done when it started. */
  counted: boolean;
}

/** Names sort in the order of the items. */
export const unitName = (position: number, part: number | string): string =>
  `${String(position).padStart(16, "0")}-${String(part).padStart(3, "0")}`;

export async function countCases(pages: AsyncIterable<JobCase[]>): Promise<{ total: number; success: number }> {
  const counts = { total: 0, success: 0 };
  for await (const page of pages) {
    counts.total += page.length;
    counts.success += page.filter(({ counted }) => counted).length;
  }
  return counts;
}

interface SliceWork<Case extends JobCase> extends Evaluation<Case> {
  /** How many of the slice's test cases are done already. */
  done: number;
  run_config_id: string | null;
  storeCells(tx: Tx, results: CaseResult<Case>[]): Promise<void>;
}

/** Has the executor work through a slice, and commits each batch with the job's progress and error log. */
export async function evaluateSlice<Case extends JobCase>(
  executor: Executor,
  slice: Slice,
  work: SliceWork<Case>,
): Promise<void> {
  const { run_config_id, storeCells } = work;
  const makesCalls = work.target.models.length > 0 || work.target.app !== undefined;
  const counts = { success: work.done, reused: slice.onlyErrors && makesCalls ? work.done : 0 };
  await slice.commit(counts);
  const cases = slice.onlyErrors ? onlyFailed(slice, work.cases) : work.cases;

  await executor.evaluate({ ...work, cases }, slice, (results, storeSteps) => {
    for (const { testCase, output, error } of results) {
      counts.success += Number(!error) - Number(testCase.counted);
      counts.reused += Number(output?.reused ?? false);
    }
    const failed = results.flatMap(({ testCase: { unit, item, repeat }, error }) =>
      error ? { unit, entry: { item_id: item.id, repeat, run_config_id, ...error } } : [],
    );
    const succeeded = results.flatMap(({ testCase, error }) => (error ? [] : testCase.unit));
    return slice.commit({ ...counts, failed, succeeded }, async (tx) => {
      await storeSteps(tx);
      await storeCells(tx, results);
    });
  });
}

async function* onlyFailed<Case extends JobCase>(slice: Slice, pages: AsyncIterable<Case[]>): AsyncGenerator<Case[]> {
  for await (const page of pages) {
    const failed = await slice.failedAmong(page.map(({ unit }) => unit));
    yield page.filter(({ unit }) => failed.has(unit));
  }
}
