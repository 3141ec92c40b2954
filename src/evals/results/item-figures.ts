import type { ResultSummary } from "../../core/evals/results.ts";
import { canFail, isFailure, type Score } from "../../core/evals/scores.ts";
import { FormOption } from "../../core/judges/answer-form.ts";
import { judgeGiving } from "../../core/judges/panel.ts";
import type { Observation } from "../../core/statistics/evidence.ts";
import type { Estimate } from "../../core/statistics/intervals.ts";
import { fromJson } from "../../storage/json.ts";
import { type Cell, scoreIn } from "./cells.ts";
import type { View } from "./view.ts";

/** How reliably items pass over their repeats. */
export function createRepeatTally(score: Score) {
  let repeats = 1;
  let items: Array<{ group: number; passes: number }> = [];
  return {
    add(group: number, cells: Array<Pick<Cell, "scores">>): void {
      if (cells.length > repeats) [repeats, items] = [cells.length, []];
      if (repeats === 1 || cells.length < repeats) return;
      const values = cells.map((cell) => scoreIn(cell, score));
      // With fewer repeats, an item would pass every time more easily.
      if (!values.includes(null)) items.push({ group, passes: values.filter((it) => !isFailure(it, score)).length });
    },

    async result(estimate: (shares: Observation[]) => Promise<Estimate>): Promise<ResultSummary["repeats"]> {
      if (repeats === 1 || !canFail(score)) return undefined;
      const share = (least: number) =>
        estimate(items.map(({ group, passes }) => ({ group, value: Number(passes >= least) })));
      return {
        count: repeats,
        items: items.length,
        pass_every_time: await share(repeats),
        pass_at_least_once: await share(1),
      };
    },
  };
}

/** Counts the outputs that an exact match fails only for how they are written. Undefined without such a judge. */
export function createFormTally({ judge, evaluation: { scores }, score: shown }: View) {
  const score = [shown, ...scores].find((each) => judgeGiving(judge.judge, scores, each).type === "exact");
  if (!score) return undefined;
  const counts = { failures: 0, of_form: 0 };
  const options = new Set<FormOption>();
  return {
    add(cell: Pick<Cell, "scores" | "details">): void {
      if (!isFailure(scoreIn(cell, score), score)) return;
      counts.failures++;
      const needed = (cell.details && fromJson(cell.details).would_pass_with) || [];
      if (needed.length > 0) counts.of_form++;
      for (const option of needed) options.add(option);
    },

    result: (): ResultSummary["form_failures"] =>
      counts.of_form > counts.failures / 2
        ? { ...counts, options: FormOption.options.filter((option) => options.has(option)) }
        : undefined,
  };
}
