import { conflict, invalid } from "../../core/errors.ts";
import type { FailureDigest, WinsAndLosses } from "../../core/evals/items.ts";
import { canFail, directionOf } from "../../core/evals/scores.ts";
import { compileExtract } from "../../core/judges/checks/define.ts";
import { judgeGiving } from "../../core/judges/panel.ts";
import { ROUNDING } from "../../core/statistics/evidence.ts";
import type { ReadContext } from "../../operations/define.ts";
import { seesTest } from "../../operations/seal.ts";
import type { Db } from "../../storage/store.ts";
import { compilePattern } from "../../workspace/safe-pattern.ts";
import type { Services } from "../services.ts";
import { wholeText } from "./cells.ts";
import { createFailureKinds } from "./failure-kinds.ts";
import { excerptOf, gridCell, shownCells, worstOf } from "./grid.ts";
import { asLabel, columnsWithResults, itemPages } from "./scan.ts";
import { type ResultsQuery, resolveOpenView, subjectOf, type View } from "./view.ts";

type Request = Omit<ResultsQuery, "run_config_ids" | "job_ids"> & { limit: number };

export async function failureDigest(
  services: Services,
  { run_config_id, limit, ...query }: Request & { run_config_id: string },
  { db, caller }: ReadContext,
): Promise<FailureDigest> {
  const named = await resolveOpenView(services, db, caller, { ...query, run_config_ids: [run_config_id] });
  // Failures that an agent reads end up in its prompts, so they come from train where it has been run.
  const train: View = { ...named, split: "train" };
  const prefersTrain = !seesTest(caller) && query.split === undefined;
  const view = prefersTrain && (await columnsWithResults(services, db, train)).length > 0 ? train : named;
  await requireResults(services, db, view);
  if (!canFail(view.score)) {
    throw invalid(
      `"${view.score.name}" has no pass_at and an open range, so no item fails it. Read its values with list_item_results or get_wins_and_losses.`,
    );
  }
  const judge = judgeGiving(view.judge.judge, view.evaluation.scores, view.score);
  const extract = await compileExtract("extract" in judge ? judge.extract : undefined, { compilePattern });
  const counts = { total: 0, scored: 0, errors: 0, cut_off: 0, failures: 0 };
  const kinds = createFailureKinds(limit);
  const [column] = view.columns;
  if (!column) throw new Error("A digest's view lacks its run config");

  for await (const items of itemPages(services, db, view)) {
    const stored = await shownCells(db, view, column, items);
    for (const [index, item] of items.entries()) {
      const cells = stored[index] ?? [];
      const [cell, worst] = [gridCell(cells, view.score), worstOf(cells, view.score)];
      const expected = asLabel(item.expected);
      kinds.countLabel(expected);
      counts.total++;
      if (!cell || !worst) continue;
      counts.scored += Number(cell.score !== null);
      counts.errors += Number(cell.error !== null);
      counts.cut_off += cell.cut_off;
      if (!cell.failed) continue;
      counts.failures++;

      const answered = expected && asLabel(await extract((await wholeText(db, worst, item, column)) ?? ""));
      const labels = expected && answered !== null ? { expected, answered } : null;
      kinds.addFailure(labels, {
        ...excerptOf(item),
        output: cell.output,
        cut_off: worst.cut_off === 1,
        reason: cell.reason,
      });
    }
  }
  return { ...subjectOf(view), ...counts, ...kinds.digest() };
}

export async function winsAndLosses(
  services: Services,
  { baseline_id, candidate_id, limit, ...query }: Request & { baseline_id: string; candidate_id: string },
  { db, caller }: ReadContext,
): Promise<WinsAndLosses> {
  if (baseline_id === candidate_id) throw invalid("The baseline and the candidate are the same run config. Name two.");
  const view = await resolveOpenView(services, db, caller, { ...query, run_config_ids: [baseline_id, candidate_id] });
  const answer: WinsAndLosses = {
    ...subjectOf(view),
    pairs: 0,
    wins: { count: 0, examples: [] },
    losses: { count: 0, examples: [] },
  };
  const gap = (pair: WinsAndLosses["wins"]["examples"][number]): number =>
    Math.abs((pair.candidate.score ?? 0) - (pair.baseline.score ?? 0));

  for await (const items of itemPages(services, db, view)) {
    const columns = await Promise.all(view.columns.map((column) => shownCells(db, view, column, items)));
    for (const [index, item] of items.entries()) {
      const [baseline, candidate] = columns.map((column) => gridCell(column[index] ?? [], view.score));
      if (!baseline || !candidate || baseline.score === null || candidate.score === null) continue;
      answer.pairs++;
      if (Math.abs(candidate.score - baseline.score) <= ROUNDING) continue;
      const side = (candidate.score - baseline.score) * directionOf(view.score) > 0 ? answer.wins : answer.losses;
      side.count++;
      side.examples.push({ ...excerptOf(item), baseline, candidate });
    }
    for (const { examples } of [answer.wins, answer.losses]) examples.sort((a, b) => gap(b) - gap(a)).splice(limit);
  }
  if (answer.pairs > 0) return answer;
  await requireResults(services, db, view);
  throw conflict(
    "None of these items has a score under both run configs. Run them on the same items, or retry the errors.",
  );
}

/** An empty digest would read as having no failures or losses. */
async function requireResults(services: Services, db: Db, view: View): Promise<void> {
  const ran = await columnsWithResults(services, db, view);
  const missing = view.columns.find((column) => !ran.includes(column));
  if (!missing) return;
  throw conflict(
    `"${missing.config.name}" has not been run on ${view.split ?? "these items"} under this judge. Run it there first, or name a split that it has been run on.`,
  );
}
