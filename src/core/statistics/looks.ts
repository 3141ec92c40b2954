/** One result on the test split: what a run config scored under a judge, in one generation and so many repeats. */
export interface TestResult {
  eval_config_id: string;
  run_config_id: string;
  generation: number;
  /** 0 for a judge that was held against people's ratings. That takes a look of its own, and has no rival. */
  repeats: number;
}

export interface LedgerEntry extends TestResult {
  number: number;
  look: number;
  /** The numbers of the entries that this look was taken to compare. */
  baseline: number | null;
  candidate: number | null;
}

export const findEntry = <Entry extends LedgerEntry>(ledger: readonly Entry[], result: TestResult): Entry | undefined =>
  ledger.find(
    (entry) =>
      entry.eval_config_id === result.eval_config_id &&
      entry.run_config_id === result.run_config_id &&
      entry.generation === result.generation &&
      entry.repeats === result.repeats,
  );

export const looksIn = (ledger: readonly LedgerEntry[]): number => Math.max(0, ...ledger.map(({ look }) => look));

/**
 * The entry for a result that the ledger lacks. Each look buys one comparison, which is fixed here, before the figures
 * are known. `incumbents` lists run configs by their claim to be the baseline. The count goes on from `looksElsewhere`,
 * which other tasks have taken at the same items.
 */
export function nextEntry(
  ledger: readonly LedgerEntry[],
  result: TestResult,
  incumbents: readonly string[],
  looksElsewhere = 0,
): LedgerEntry {
  const number = ledger.length + 1;
  const peers = ledger.filter((entry) => entry.eval_config_id === result.eval_config_id && entry.repeats > 0);
  const rivals = peers.filter((entry) => entry.run_config_id !== result.run_config_id);
  const incumbent = incumbents.find((id) => [result, ...rivals].some((entry) => entry.run_config_id === id));
  const defends = incumbent === result.run_config_id;
  const rival = rivals.findLast((entry) => defends || entry.run_config_id === incumbent);
  // A result alone compares with nothing, so its first rival completes its look and doesn't take another.
  const look = rival && peers.length === 1 ? rival.look : Math.max(looksIn(ledger), looksElsewhere) + 1;
  if (!rival) return { ...result, number, look, baseline: null, candidate: null };
  const [baseline, candidate] = defends ? [number, rival.number] : [rival.number, number];
  return { ...result, number, look, baseline, candidate };
}

/**
 * A pair that no look was taken for was picked with the figures in view, so it comes after every ordered pair that could
 * have been picked instead. `later` is the later of its two entries.
 */
export function unplannedLook(later: LedgerEntry): number {
  const results = Math.max(later.number, later.look);
  return results * (results - 1) + 1;
}

/** Which look a comparison counts as. */
export function lookFor(baseline: LedgerEntry, candidate: LedgerEntry): { look: number; planned: boolean } {
  const later = baseline.number > candidate.number ? baseline : candidate;
  const planned = later.baseline === baseline.number && later.candidate === candidate.number;
  return { planned, look: planned ? later.look : unplannedLook(later) };
}
