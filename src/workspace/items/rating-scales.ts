import { z } from "zod";
import { chunksOf } from "../../core/chunks.ts";
import type { RatingScale } from "../../core/evals/scores.ts";
import { fitsScale, type RatedScore } from "../../core/workspace/ratings.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import { fromJson, type Json, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";

export const UnscaledScore = z.object({
  key: z.string().describe("The score."),
  name: z.string().describe("One spelling of its name."),
  count: z.number().int().describe("How many of its ratings have no scale."),
  lowest: z.number().describe("The lowest of them."),
  highest: z.number().describe("The highest of them."),
});
type UnscaledScore = z.infer<typeof UnscaledScore>;

// JSON escapes the quotes inside a string, so no name can match the pattern.
const withoutScale = (db: Db, taskId: string) =>
  db
    .selectFrom("ratings")
    .where("task_id", "=", taskId)
    .where(({ eb, ref }) => eb(eb.cast<string>(ref("scores"), "text"), "like", '%"scale":null%'));

/** The scores for which a task has numbers with no scale. */
export async function listUnscaled(db: Db, taskId: string): Promise<UnscaledScore[]> {
  const groups = await withoutScale(db, taskId)
    .select(({ fn }) => ["scores", fn.countAll<number>().as("ratings")])
    .groupBy("scores")
    .orderBy("scores")
    .execute();
  const found = new Map<string, UnscaledScore>();
  for (const { scores, ratings } of groups) {
    for (const { key, name, value } of fromJson(scores).filter(({ scale }) => scale === null)) {
      const { count = 0, lowest = value, highest = value } = found.get(key) ?? {};
      found.set(key, {
        key,
        name,
        count: count + Number(ratings),
        lowest: Math.min(lowest, value),
        highest: Math.max(highest, value),
      });
    }
  }
  return [...found.values()];
}

/** Gives a scale to those of a score's numbers that have none and fit it. Returns how many ratings that changed. */
export async function setScale(tx: Tx, taskId: string, key: string, scale: RatingScale): Promise<number> {
  const takesIt = (rated: RatedScore): boolean =>
    rated.key === key && rated.scale === null && fitsScale(rated.value, scale);
  const groups = new Map<Json<RatedScore[]>, string[]>();
  for (const { id, scores } of await withoutScale(tx, taskId).select(["id", "scores"]).execute()) {
    const ids = groups.get(scores) ?? [];
    groups.set(scores, ids);
    ids.push(id);
  }
  let changed = 0;
  for (const [before, ids] of groups) {
    const values = fromJson(before);
    if (!values.some(takesIt)) continue;
    const scores = toJson(values.map((rated) => (takesIt(rated) ? { ...rated, scale } : rated)));
    for await (const chunk of yieldBetween(chunksOf(ids))) {
      // On Postgres a person may have rated one again meanwhile.
      const update = tx.updateTable("ratings").set({ scores }).where("id", "in", chunk).where("scores", "=", before);
      changed += (await update.returning("id").execute()).length;
    }
  }
  return changed;
}
