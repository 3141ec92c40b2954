import type { Eval } from "../../core/evals/evals.ts";
import type { JudgedPair, PreferenceCalibration } from "../../core/evals/pairs.ts";
import { ordersAgree, type PairVerdict } from "../../core/evals/verdict-details.ts";
import { showInput } from "../../core/judges/frames.ts";
import { pairwiseIn } from "../../core/judges/index.ts";
import { numberIn, type Page } from "../../core/paging.ts";
import { average, type Observation } from "../../core/statistics/evidence.ts";
import type { Viewer } from "../../operations/caller.ts";
import type { ReadContext } from "../../operations/define.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { ComparedOutputs } from "../../workspace/index.ts";
import { createClusters } from "../../workspace/items/clusters.ts";
import { excerptOf } from "../results/grid.ts";
import type { Services } from "../services.ts";
import { SIDE_OF } from "./pairs.ts";

/** `verdict` is null where the judge failed, and absent where it has not seen the pair, or the item has since changed. */
export interface JudgedPreference extends ComparedOutputs {
  verdict?: Pick<PairVerdict, "winner" | "orders"> | null;
}

/** The preferences that calibrate an eval, each with what one of its judges made of the pair. */
export async function* judgedPreferences(
  { workspace }: Services,
  db: Db,
  { task_id, filter }: Eval,
  judgeId: string,
  viewer: Viewer,
): AsyncGenerator<JudgedPreference[]> {
  for await (const all of workspace.preferences.pages(db, task_id, viewer)) {
    const page = all.filter(({ item }) => filter.tags.every((tag) => item.tags.includes(tag)));
    if (page.length === 0) continue;
    const ids = page.map(({ preference }) => preference.id);
    const rows = await db
      .selectFrom("preference_cells")
      .selectAll()
      .where("eval_config_id", "=", judgeId)
      .where("preference_id", "in", ids)
      .execute();
    const cells = new Map(rows.map((row) => [row.preference_id, row]));
    yield page.map((compared) => {
      const cell = cells.get(compared.preference.id);
      return cell?.item_revision === compared.item.revision
        ? { ...compared, verdict: cell.verdict && fromJson(cell.verdict) }
        : compared;
    });
  }
}

export async function preferenceCalibration(
  services: Services,
  evalId: string,
  { db, caller }: ReadContext,
): Promise<PreferenceCalibration> {
  const { estimateMean } = await import("../../core/statistics/intervals.ts");
  const evaluation = await services.catalog.getEval(db, evalId);
  const answer: PreferenceCalibration = { preferences: 0, judges: [] };
  for (const { id, name, judge } of await services.catalog.listEvalConfigs(db, evalId)) {
    if (!pairwiseIn(judge)) continue;
    const hits: Array<{ copy_hash: string; value: number }> = [];
    const clusters = createClusters();
    const counts = { preferences: 0, errors: 0, agreed: 0, disagreements: 0 };
    for await (const page of judgedPreferences(services, db, evaluation, id, caller)) {
      counts.preferences += page.length;
      for (const { item, preference, verdict } of page) {
        counts.errors += Number(verdict === null);
        if (!verdict) continue;
        const chosen = SIDE_OF[preference.winner];
        const said = verdict.orders.length > 0 ? verdict.orders : [verdict];
        clusters.add(item);
        hits.push({ copy_hash: item.copy_hash, value: average(said.map(({ winner }) => Number(winner === chosen))) });
        counts.agreed += Number(ordersAgree(verdict));
        counts.disagreements += Number(verdict.winner !== chosen);
      }
    }
    const { preferences, agreed, ...rest } = counts;
    // Pairs for the same input, or for one group of items, are one piece of evidence.
    const observations = hits.map((hit): Observation => ({ group: clusters.of(hit), value: hit.value }));
    const { mean: accuracy, ci95 } = estimateMean(observations, [0, 1]);
    const position_agreement = hits.length > 0 ? agreed / hits.length : null;
    answer.preferences = preferences;
    answer.judges.push({ eval_config_id: id, name, scored: hits.length, accuracy, ci95, position_agreement, ...rest });
  }
  answer.judges.sort((a, b) => (b.accuracy ?? -1) - (a.accuracy ?? -1));
  return answer;
}

export async function preferenceDisagreements(
  services: Services,
  request: { eval_id: string; eval_config_id?: string; cursor?: string; limit: number },
  { db, caller }: ReadContext,
): Promise<Page<JudgedPair>> {
  const evaluation = await services.catalog.getEval(db, request.eval_id);
  const judge = await services.catalog.judgeOf(db, evaluation, request.eval_config_id);
  const skipped = numberIn(request.cursor) ?? 0;
  const items: JudgedPair[] = [];
  let seen = 0;
  for await (const page of judgedPreferences(services, db, evaluation, judge.id, caller)) {
    for (const { item, preference, verdict } of page) {
      const preferred = SIDE_OF[preference.winner];
      if (!verdict || verdict.winner === preferred || seen++ < skipped) continue;
      if (items.length === request.limit) return { items, next_cursor: String(skipped + items.length) };
      const outputs = { baseline_output: preference.output_a, output: preference.output_b };
      items.push({
        ...excerptOf(item),
        input: showInput(item.input),
        repeat: 0,
        ...outputs,
        ...verdict,
        reason: null,
        preferred,
      });
    }
  }
  return { items, next_cursor: null };
}
