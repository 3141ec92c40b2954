import { plural } from "../../core/format.ts";
import { type FailedTrial, failuresAmong, passMark } from "./choose-batch.ts";
import { BASELINE, type Candidate, candidateOf, runItems, type Search, type Trial } from "./search.ts";
import type { Fix } from "./state.ts";

const MOST_RECHECKED = 6;
const SIMILAR_ITEMS = 3;

export type Screening =
  | { type: "kept"; fixes: Fix[]; note: string }
  | { type: "fixed_too_few" | "broke_others"; note: string }
  /** The parent's own fix is gone though its words are still there, so that fix was luck. */
  | { type: "parent_was_lucky" };

const meets = (trial: Trial | undefined, needs: number): boolean =>
  (trial?.scores?.[0] ?? Number.NEGATIVE_INFINITY) >= needs;

/**
 * Decides on a handful of train items whether a rewrite is worth building on. One small edit moves val by less than its
 * noise, but shows plainly on the items that it was written for.
 */
export async function screen(search: Search, number: number, batch: FailedTrial[]): Promise<Screening> {
  const { state } = search;
  const candidate = candidateOf(search, number);
  const trials = await runItems(search, number, candidate.item_ids);
  const fixes = batch.flatMap(({ item_id, scores: [before = 0, ...guards] }, index): Fix | [] => {
    const needs = (before + passMark(search)) / 2;
    const after = trials[index]?.scores?.slice(1) ?? [];
    const keepsGuards = search.settings.guards.every(
      ({ margin }, at) => margin > 0 || (after[at] ?? 0) >= (guards[at] ?? 0),
    );
    return meets(trials[index], needs) && keepsGuards ? { candidate: number, item_id, needs, held: false } : [];
  });

  const unproven = state.fixes.filter((fix) => fix.candidate === candidate.parent && !fix.held);
  if (unproven.length > 0 && state.tip !== state.leader && !dropsWordsOf(search, candidate, state.tip)) {
    if (2 * (await countBroken(search, number, unproven)) > unproven.length) return { type: "parent_was_lucky" };
    for (const fix of unproven) fix.held = true;
  }

  const note = `Fixed ${fixes.length} of ${plural(batch.length, "train failure")}.`;
  if (fixes.length < fewestFixes(batch.length)) return { type: "fixed_too_few", note };

  const atRisk = state.fixes.filter((fix) => dropsWordsOf(search, candidate, fix.candidate)).slice(-MOST_RECHECKED);
  const broken = await countBroken(search, number, atRisk);
  if (broken >= fixes.length)
    return { type: "broke_others", note: `${note} It broke ${broken} that earlier rewrites had fixed.` };

  const harmed = await countHarmed(search, candidate, fixes);
  return harmed >= fixes.length
    ? { type: "broke_others", note: `${note} It broke ${plural(harmed, "similar item")}.` }
    : { type: "kept", fixes, note };
}

/** A rule that is too wide, or that fits a wrong label, does its harm on the items that are most like those it fixed. */
async function countHarmed(search: Search, { number, parent, item_ids }: Candidate, fixes: Fix[]): Promise<number> {
  const each = Math.ceil(SIMILAR_ITEMS / fixes.length);
  const similar: string[] = [];
  for (const { item_id } of fixes) similar.push(...(await search.environment.similarTo(item_id, each)));
  const others = [...new Set(similar)].filter((id) => !item_ids.includes(id));
  const failed = failuresAmong(search, await runItems(search, number, others)).map(({ item_id }) => item_id);
  const before = await runItems(search, parent ?? BASELINE, failed);
  return before.filter((trial) => meets(trial, passMark(search))).length;
}

/** Any edit flips a few answers, so one fix among several failures may be chance. */
const fewestFixes = (shown: number): number => Math.min(shown, Math.max(2, Math.ceil(shown / 3)));

async function countBroken(search: Search, number: number, fixes: Fix[]): Promise<number> {
  const trials = await runItems(
    search,
    number,
    fixes.map(({ item_id }) => item_id),
  );
  return fixes.filter(({ needs }, index) => !meets(trials[index], needs)).length;
}

const wordsOf = ({ texts }: Candidate): Set<string> =>
  new Set(Object.values(texts).join(" ").toLowerCase().split(/\s+/));

/** Whether a rewrite has lost most of the words that an ancestor brought in, and that its parent still had. */
function dropsWordsOf(search: Search, rewrite: Candidate, ancestor: number): boolean {
  const parentOf = ({ parent }: Candidate): Candidate => candidateOf(search, parent ?? 0);
  const edit = candidateOf(search, ancestor);
  const [before, inherited, now] = [wordsOf(parentOf(edit)), wordsOf(parentOf(rewrite)), wordsOf(rewrite)];
  const added = [...wordsOf(edit)].filter((word) => !before.has(word) && inherited.has(word));
  return added.length > 0 && 2 * added.filter((word) => !now.has(word)).length >= added.length;
}
