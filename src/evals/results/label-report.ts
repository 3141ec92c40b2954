import { setImmediate } from "node:timers/promises";
import { invalid } from "../../core/errors.ts";
import { type Confusion, type LabelReport, type LabelResult, NO_LABEL } from "../../core/evals/label-report.ts";
import { type Classified, countLabels, f1Of, macroF1, macroF1Interval } from "../../core/statistics/classification.ts";
import type { ReadContext } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { Services } from "../services.ts";
import { ANSWER_FIELDS, createLabelReader, type LabelReader } from "./answered-labels.ts";
import { cellsOf } from "./cells.ts";
import { createMemo } from "./memo.ts";
import { allItems, itemPages } from "./scan.ts";
import { type Column, type ResultsQuery, resolveOpenView, subjectOf, type View } from "./view.ts";

const remembered = createMemo<LabelReport>();

export async function labelReport(
  services: Services,
  query: ResultsQuery,
  { db, caller }: ReadContext,
): Promise<LabelReport> {
  const view = await resolveOpenView(services, db, caller, query);
  return remembered(services, db, view, null, async () => {
    const reader = await createLabelReader(services, db, view);
    if (reader.labels.length === 0) {
      throw invalid("These items have no labels. A label is a short expected output, such as a category.");
    }
    const clusters = new Map((await allItems(services, db, view)).flat().map(({ id, cluster }) => [id, cluster]));
    const results: LabelResult[] = [];
    for (const column of view.columns) {
      const outputs = await classify(services, db, view, column, reader, clusters);
      const { id: run_config_id, name: run_config_name } = column.config;
      results.push({ run_config_id, run_config_name, ...(await figuresOf(outputs, reader.labels)) });
    }
    return { ...subjectOf(view), results };
  });
}

async function classify(
  services: Services,
  db: Db,
  view: View,
  column: Column,
  reader: LabelReader,
  clusters: Map<string, number>,
): Promise<Classified[]> {
  const numbers = new Map<string | undefined, number>(reader.labels.map((label, index) => [label, index]));
  const outputs: Classified[] = [];
  for await (const items of itemPages(services, db, view)) {
    const stored = await cellsOf(db, view, column, items, ANSWER_FIELDS);
    for (const [index, item] of items.entries()) {
      const [group, expected] = [clusters.get(item.id), numbers.get(reader.expectedOf(item))];
      if (group === undefined || expected === undefined) continue;
      for (const cell of stored[index] ?? []) {
        const answered = await reader.answeredIn(cell, item, column);
        if (answered !== undefined) outputs.push({ group, expected, answered: numbers.get(answered) ?? -1 });
      }
    }
  }
  return outputs;
}

async function figuresOf(outputs: Classified[], names: string[]): Promise<Omit<LabelResult, `run_config_${string}`>> {
  if (outputs.length === 0) return { outputs: 0, macro_f1: null, ci95: null, labels: [], matrix: [] };
  const counts = countLabels(outputs, names.length);
  return {
    outputs: outputs.length,
    macro_f1: macroF1(counts),
    ci95: await macroF1Interval(outputs, names.length, setImmediate),
    labels: counts.flatMap((each, index) => {
      const { expected, answered, right } = each;
      if (expected + answered === 0) return [];
      const shares = { precision: right && right / answered, recall: right && right / expected, f1: f1Of(each) };
      return { label: names[index] ?? "", expected, answered, ...shares };
    }),
    matrix: matrixOf(outputs, names),
  };
}

/** An agent's long result is cut at its end, so what it can learn most from comes first. */
function matrixOf(outputs: Classified[], names: string[]): Confusion[] {
  const cells = new Map<string, Confusion>();
  for (const { expected, answered } of outputs) {
    const key = `${expected} ${answered}`;
    const cell = cells.get(key) ?? { expected: names[expected] ?? "", answered: names[answered] ?? NO_LABEL, count: 0 };
    cells.set(key, cell);
    cell.count++;
  }
  const isRight = ({ expected, answered }: Confusion): number => Number(expected === answered);
  return [...cells.values()].sort((a, b) => isRight(a) - isRight(b) || b.count - a.count);
}
