import { invalid } from "../../core/errors.ts";
import type { JudgedPair, PairFilter } from "../../core/evals/pairs.ts";
import { ordersAgree, type PairVerdict, type Winner } from "../../core/evals/verdict-details.ts";
import { showInput } from "../../core/judges/frames.ts";
import { pairwiseIn } from "../../core/judges/index.ts";
import { numberIn, type Page } from "../../core/paging.ts";
import { judgedText } from "../../core/workspace/outputs.ts";
import { type Preference, winnerAmong } from "../../core/workspace/preferences.ts";
import { storedPersonId } from "../../operations/caller.ts";
import type { ReadContext } from "../../operations/define.ts";
import { fromJson } from "../../storage/json.ts";
import { cellsOf, outputOf, reasonIn } from "../results/cells.ts";
import { excerptOf, SHOWN } from "../results/grid.ts";
import { itemPages } from "../results/scan.ts";
import { type ResultsQuery, resolveOpenView } from "../results/view.ts";
import type { Services } from "../services.ts";

/** A preference's output A stands in the baseline's place. */
export const SIDE_OF: Record<Preference["winner"], Winner> = { a: "baseline", b: "candidate", tie: "tie" };

const FILTERS: Record<PairFilter, (pair: PairVerdict) => boolean> = {
  wins: ({ winner }) => winner === "candidate",
  losses: ({ winner }) => winner === "baseline",
  ties: ({ winner }) => winner === "tie",
  order_decided: (pair) => !ordersAgree(pair),
};

interface Request extends Omit<ResultsQuery, "run_config_ids"> {
  run_config_id: string;
  only?: PairFilter;
  cursor?: string;
  limit: number;
}

/** A candidate's outputs beside the baseline's. A page ends with an item's last repeat, so it may run over `limit`. */
export async function listPairs(
  services: Services,
  { run_config_id, only, cursor, limit, ...query }: Request,
  { db, caller }: ReadContext,
): Promise<Page<JudgedPair>> {
  const view = await resolveOpenView(services, db, caller, { ...query, run_config_ids: [run_config_id] });
  const [column] = view.columns;
  if (!column || !pairwiseIn(view.judge.judge)) {
    throw invalid(`"${view.judge.name}" is not a pairwise judge. To see where scores differ, use get_wins_and_losses.`);
  }
  const score = view.evaluation.scores.find(({ format }) => format === "win_rate");
  const pairs: JudgedPair[] = [];
  let last = 0;
  for await (const items of itemPages(services, db, view, numberIn(cursor))) {
    const stored = await cellsOf(db, view, column, items, [...SHOWN, "details"]);
    for (const [index, item] of items.entries()) {
      const wanted = (stored[index] ?? []).flatMap((cell) => {
        const pair = cell.details && fromJson(cell.details).pair;
        return pair && (!only || FILTERS[only](pair)) ? { cell, pair } : [];
      });
      if (wanted.length === 0) continue;
      if (pairs.length >= limit) return { items: pairs, next_cursor: String(last) };
      last = item.position;
      const preferences = (await services.workspace.preferences.ofItems(db, [item])).filter(
        ({ person_id }) => person_id === storedPersonId(caller),
      );
      for (const { cell, pair } of wanted) {
        const whole = await outputOf(db, cell, item, column);
        const output = whole ? judgedText(whole) : "";
        const chosen = preferences.map((each) => winnerAmong(each, pair.baseline_output, output)).find(Boolean);
        const judged = { ...pair, output, repeat: cell.repeat, reason: reasonIn(cell, score) };
        pairs.push({
          ...excerptOf(item),
          input: showInput(item.input),
          ...judged,
          preferred: chosen ? SIDE_OF[chosen] : null,
        });
      }
    }
  }
  return { items: pairs, next_cursor: null };
}
