import { invalid } from "../../core/errors.ts";
import { canFail, isFailure } from "../../core/evals/scores.ts";
import type { SuspectItem, WrongLabels } from "../../core/evals/wrong-labels.ts";
import { canonicalJson } from "../../core/json.ts";
import { compileExtract } from "../../core/judges/checks/define.ts";
import { parseShallowJson } from "../../core/judges/json-values.ts";
import { lastNumber } from "../../core/judges/numbers.ts";
import { judgeGiving } from "../../core/judges/panel.ts";
import { numberIn, toPage } from "../../core/paging.ts";
import { acceptedAnswers } from "../../core/workspace/items.ts";
import type { ReadContext } from "../../operations/define.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredItem } from "../../workspace/index.ts";
import { compilePattern } from "../../workspace/safe-pattern.ts";
import type { Services } from "../services.ts";
import { outputOf, scoreIn } from "./cells.ts";
import { type ShownCell, shownCells } from "./grid.ts";
import { itemPages } from "./scan.ts";
import { type Column, type ResultsQuery, resolveView, type View } from "./view.ts";

/** One run config alone "agrees" with itself on every item that it fails. */
const FEWEST_RUN_CONFIGS = 2;

type Request = Pick<ResultsQuery, "eval_id" | "eval_config_id" | "score" | "run_config_ids"> & {
  cursor?: string;
  limit: number;
};
type Results = Array<{ column: Column; cells: ShownCell[] }>;

/** Equal for answers that differ only in case, spacing, a final period or the order of keys. */
function sameness(answer: string): string {
  const json = /^[[{]/.test(answer.trim()) ? parseShallowJson(answer) : undefined;
  const text = json === undefined ? answer : canonicalJson(json);
  return text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim().replace(/\.$/, "");
}

/** Returns what finds the part of an output that the judge compares with the expected one. */
async function answerFinder(view: View): Promise<(output: string) => Promise<string | null>> {
  const judge = judgeGiving(view.judge.judge, view.evaluation.scores, view.score);
  const extract = await compileExtract("extract" in judge ? judge.extract : undefined, { compilePattern });
  return async (output) => {
    const part = await extract(output);
    return (part !== null && judge.type === "numeric" ? lastNumber(part)?.value : part?.trim()) || null;
  };
}

/** The one answer that every result gives, if there is one and it is more than a respelling of a right one. */
async function sharedAnswer(
  db: Db,
  item: StoredItem,
  results: Results,
  answerIn: (output: string) => Promise<string | null>,
): Promise<string | null> {
  let shared: string | null = null;
  for (const { column, cells } of results) {
    for (const cell of cells) {
      const output = await outputOf(db, cell, item, column);
      // Refusals and broken answers are alike without being about the label.
      const answer = output && !output.flaw ? await answerIn(output.text) : null;
      shared ??= answer;
      if (answer === null || shared === null || sameness(answer) !== sameness(shared)) return null;
    }
  }
  return shared !== null && acceptedAnswers(item).map(sameness).includes(sameness(shared)) ? null : shared;
}

/** Test is left out for people too: labels that were corrected toward the models' answers would flatter them there. */
export async function findWrongLabels(
  services: Services,
  { cursor, limit, ...query }: Request,
  { db, caller, signal }: ReadContext,
): Promise<WrongLabels> {
  const view = await resolveView(services, db, caller, { ...query, split: "train" });
  const { score, columns } = view;
  if (!canFail(score))
    throw invalid(`No item fails "${score.name}", so it can't point at a label. Name another score.`);
  const answerIn = await answerFinder(view);
  const after = numberIn(cursor) ?? 0;
  let found: Array<SuspectItem & { position: number }> = [];
  let [total, compared] = [0, 0];

  for (const split of ["train", "val"] as const) {
    for await (const page of itemPages(services, db, { ...view, split })) {
      signal.throwIfAborted();
      const items = page.filter(({ confirmed }) => !confirmed);
      const stored = await Promise.all(columns.map((column) => shownCells(db, view, column, items)));
      for (const [index, item] of items.entries()) {
        const results = columns
          .map((column, at) => ({
            column,
            cells: stored[at]?.[index]?.filter((it) => scoreIn(it, score) !== null) ?? [],
          }))
          .filter(({ cells }) => cells.length > 0);
        if (item.expected === null || results.length < FEWEST_RUN_CONFIGS) continue;
        compared++;
        const allFail = results.every(({ cells }) => cells.every((cell) => isFailure(scoreIn(cell, score), score)));
        const answer = allFail ? await sharedAnswer(db, item, results, answerIn) : null;
        if (answer === null) continue;
        total++;
        const models = new Set(results.map(({ column: { config } }) => config.model ?? config.app_id ?? config.id))
          .size;
        const suspect = {
          ...item,
          item_id: item.id,
          expected: item.expected,
          answer,
          run_configs: results.length,
          models,
        };
        if (item.position > after) found.push(suspect);
      }
      found = found.sort((a, b) => a.position - b.position).slice(0, limit + 1);
    }
  }
  return { ...toPage(found, limit, ({ position }) => String(position)), total, compared };
}
