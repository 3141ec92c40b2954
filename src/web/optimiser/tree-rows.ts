import type { CandidateSummary } from "../../core/optimiser/optimisation.ts";

export interface TreeRow {
  candidate: CandidateSummary;
  depth: number;
}

/**
 * The tree as a list. A search is one long chain with short dead ends, so indenting every child would run off the page.
 * Instead each candidate's main child, the one with the newest kept descendant, goes on below it at the same depth,
 * and the other children are indented between the two.
 */
export function treeRows(candidates: CandidateSummary[], leader: number): TreeRow[] {
  const children = new Map<number | null, CandidateSummary[]>();
  const weights = new Map<number | null, number>();
  for (const candidate of candidates.toReversed()) {
    const { number, parent, fate } = candidate;
    const own = number === leader ? Number.POSITIVE_INFINITY : fate === "kept" || fate === "led" ? number : 0;
    const weight = Math.max(own, weights.get(number) ?? 0);
    weights.set(number, weight).set(parent, Math.max(weight, weights.get(parent) ?? 0));
    children.set(parent, [...(children.get(parent) ?? []), candidate]);
  }
  const rows: TreeRow[] = [];
  const stack = (children.get(null) ?? []).map((candidate) => ({ candidate, depth: 0 }));
  for (let row = stack.pop(); row; row = stack.pop()) {
    rows.push(row);
    const newestFirst = children.get(row.candidate.number) ?? [];
    const heaviest = Math.max(1, ...newestFirst.map(({ number }) => weights.get(number) ?? 0));
    const main = newestFirst.find(({ number }) => weights.get(number) === heaviest);
    if (main) stack.push({ candidate: main, depth: row.depth });
    for (const candidate of newestFirst) if (candidate !== main) stack.push({ candidate, depth: row.depth + 1 });
  }
  return rows;
}
