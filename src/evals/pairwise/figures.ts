import type { PairFigures } from "../../core/evals/results.ts";
import { ordersAgree, type PairVerdict } from "../../core/evals/verdict-details.ts";
import type { Observation } from "../../core/statistics/evidence.ts";

/** Adds up a pairwise judge's verdicts on one run config. */
export function createPairCount(baseline_id: string) {
  const won = { candidate: 0, baseline: 0, tie: 0 };
  const longerWon: Observation[] = [];
  let agreed = 0;

  return {
    /** `group` is the item's cluster, since near copies are one piece of evidence. */
    add(pair: PairVerdict, group: number): void {
      const { winner, longer, orders } = pair;
      won[winner]++;
      agreed += Number(ordersAgree(pair));
      if (orders.length > 0 && winner !== "tie" && longer !== "tie")
        longerWon.push({ group, value: Number(winner === longer) });
    },

    async figures(): Promise<PairFigures | undefined> {
      const pairs = won.candidate + won.baseline + won.tie;
      if (pairs === 0) return undefined;
      const { estimateMean } = await import("../../core/statistics/intervals.ts");
      const wins = longerWon.filter(({ value }) => value === 1).length;
      return {
        baseline_id,
        ...{ wins: won.candidate, losses: won.baseline, ties: won.tie },
        position_agreement: agreed / pairs,
        longer: { wins, pairs: longerWon.length, ci95: estimateMean(longerWon, [0, 1]).ci95 },
      };
    },
  };
}
