import { invalid } from "../../core/errors.ts";
import { MOST_LABELS, NO_LABEL } from "../../core/evals/label-report.ts";
import { bestValue } from "../../core/evals/scores.ts";
import { formatCount } from "../../core/format.ts";
import { comparable, type FormOptions } from "../../core/judges/answer-form.ts";
import { compileExtract } from "../../core/judges/checks/define.ts";
import type { JudgeSpec } from "../../core/judges/index.ts";
import { judgeGiving } from "../../core/judges/panel.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredItem } from "../../workspace/index.ts";
import { compilePattern } from "../../workspace/safe-pattern.ts";
import type { Services } from "../services.ts";
import { type Cell, scoreIn, wholeText } from "./cells.ts";
import { asLabel, itemPages } from "./scan.ts";
import type { Column, View } from "./view.ts";

export const ANSWER_FIELDS = ["scores", "preview", "output_key", "output_generation"] as const;

/** Reads labels as the view's judge does, so that the right ones are those that it passes. */
export interface LabelReader {
  /** The expected outputs of the view's items, in alphabetical order. */
  labels: string[];
  expectedOf(item: StoredItem): string | undefined;
  /** A label or `NO_LABEL`. Undefined where the item has no label, or the output has no score. */
  answeredIn(
    cell: Pick<Cell, (typeof ANSWER_FIELDS)[number]>,
    item: StoredItem,
    column: Column,
  ): Promise<string | undefined>;
}

/** Whether a pass means that the output gave the item's expected label. */
const checksLabel = (judge: JudgeSpec): boolean =>
  (judge.type === "answer_correctness" || ["exact", "contains", "starts_with", "numeric"].includes(judge.type)) &&
  !["value", "values", "of"].some((option) => option in judge) &&
  !("negate" in judge && judge.negate);

export async function createLabelReader(services: Services, db: Db, view: View): Promise<LabelReader> {
  const judge = judgeGiving(view.judge.judge, view.evaluation.scores, view.score);
  const extract = await compileExtract("extract" in judge ? judge.extract : undefined, { compilePattern });
  const form: FormOptions =
    judge.type === "exact" ? judge : { ignore_case: "ignore_case" in judge && judge.ignore_case };
  const byForm = new Map<string, string>();
  for await (const items of itemPages(services, db, view)) {
    for (const label of items.map(({ expected }) => asLabel(expected))) {
      if (label !== null && !byForm.has(comparable(label, form))) byForm.set(comparable(label, form), label);
    }
    if (byForm.size > MOST_LABELS) {
      throw invalid(
        `These items have over ${formatCount(MOST_LABELS)} different expected outputs, which is too many to be labels.`,
      );
    }
  }
  const labelOf = (text: string | null) => (text === null ? undefined : byForm.get(comparable(text, form)));
  const expectedOf = (item: StoredItem) => labelOf(asLabel(item.expected));
  const trustsPass = checksLabel(judge);

  return {
    labels: [...byForm.values()].sort(new Intl.Collator("en", { numeric: true }).compare),
    expectedOf,
    async answeredIn(cell, item, column) {
      const [expected, value] = [expectedOf(item), scoreIn(cell, view.score)];
      if (expected === undefined || value === null) return undefined;
      if (trustsPass && value === bestValue(view.score)) return expected;
      const answered = labelOf(await extract((await wholeText(db, cell, item, column)) ?? ""));
      // The right word can still fail, as when it is not the JSON that the task asks for.
      return answered === undefined || (trustsPass && answered === expected) ? NO_LABEL : answered;
    },
  };
}
