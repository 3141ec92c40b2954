import { forbidden } from "../../core/errors.ts";
import type { Comparison } from "../../core/evals/comparisons.ts";
import { formatAmount } from "../../core/evals/figures.ts";
import { SYSTEM } from "../../operations/caller.ts";
import type { Db } from "../../storage/store.ts";
import { allComparisons } from "./comparisons.ts";

/**
 * Refuses an agent's comparison on test whose margin is wider than one that it set before it could see these figures,
 * or that it has used on test. A person allows a wider one by making any comparison with it.
 */
export async function refuseWiderMargin(
  db: Db,
  comparison: Pick<Comparison, "task_id" | "score" | "margin" | "comparisons">,
  lookedAt: number,
): Promise<void> {
  const { task_id, score, margin } = comparison;
  if (margin === null) return;
  const earlier = (await allComparisons(db, SYSTEM, task_id)).filter(
    (other) => other.score.type === score.type && other.score.unit === score.unit,
  );
  if (earlier.some((other) => other.author.kind === "person" && margin <= (other.margin ?? -1))) return;

  const agents = earlier.filter(({ author }) => author.kind === "agent");
  const candidates = comparison.comparisons.map((pair) => pair.candidate_id);
  const onTest = agents.filter(({ exploratory }) => !exploratory);
  const fixing = [
    agents.findLast((other) => other.exploratory && other.margin !== null && other.created_at <= lookedAt),
    onTest.find((other) => other.margin !== null),
    onTest.find((other) => other.comparisons.some((pair) => candidates.includes(pair.candidate_id))),
  ];
  const widest = Math.min(...fixing.flatMap((other) => (other ? (other.margin ?? 0) : [])));
  if (margin <= widest) return;
  throw forbidden(
    `The margin was ${widest === 0 ? "none" : formatAmount(score, widest, 6)} before, and an agent can't widen it after a look at test. Report worst_case instead. The user can allow this margin by making a comparison with it on the eval's Comparisons tab.`,
  );
}
