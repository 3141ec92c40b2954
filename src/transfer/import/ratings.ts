import { chunksOf } from "../../core/chunks.ts";
import {
  byLabel,
  isSameScore,
  type RatedScore,
  type Rating,
  ratedScore,
  raterIdOf,
  withValues,
} from "../../core/workspace/ratings.ts";
import { yieldBetween } from "../../platform/yield-between.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { ItemPlace, NewRating, Workspace } from "../../workspace/index.ts";

/** A file's rating for an item that the task has already. */
export interface FileRating {
  line: number;
  item: ItemPlace;
  rating: NewRating;
  /** Whether the row said the same when it was last imported. */
  isRepeat: boolean;
}

type Change = { outcome: "added" | "replaced"; rating: NewRating } | { outcome: "outdated" };

type Merged = Pick<FileRating, "line"> & Pick<Change, "outcome">;

const keyOf = (itemId: string, rating: NewRating): string => `${itemId} ${raterIdOf(rating)} ${rating.output}`;

/** The stored value that a file's value is about. A file that names no eval may still mean one that was given for an eval. */
const counterpartIn = (stored: RatedScore[], given: RatedScore): RatedScore | undefined =>
  stored.find((rated) => isSameScore(rated, given)) ?? (given.eval ? undefined : byLabel(stored).get(given.name));

/** The newer of two ratings wins. Scores that the file doesn't name stay, and those that it replaces go in the note. */
function changeFor(
  stored: Rating | undefined,
  { rating: given, isRepeat }: FileRating,
  uploadedAt: number,
): Change | undefined {
  if (!stored) return isRepeat ? { outcome: "outdated" } : { outcome: "added", rating: given };
  const differing = given.values.flatMap((rated) => {
    const before = counterpartIn(stored.values, rated);
    // A bare number that is unchanged doesn't undo the scale that a person has given it.
    if (before?.value === rated.value && (rated.scale === null || rated.scale === before.scale)) return [];
    return { before, after: before ? ratedScore(before.name, rated.value, rated.scale, before.eval) : rated };
  });
  const newNote = given.note && !stored.note.includes(given.note) ? given.note : "";
  if (differing.length === 0 && !newNote) return undefined;

  const replaced = differing.flatMap(({ before, after }) =>
    before && (before.value !== after.value || before.scale !== null) ? `${before.name} ${before.value}` : [],
  );
  if (isRepeat || (replaced.length > 0 && stored.updated_at > uploadedAt)) return { outcome: "outdated" };
  const notes = newNote.includes(stored.note) ? [newNote] : [stored.note, newNote];
  const history = replaced.length > 0 ? `Before an import: ${replaced.join(", ")}.` : "";
  return {
    outcome: replaced.length > 0 ? "replaced" : "added",
    rating: {
      ...given,
      values: withValues(
        stored.values,
        differing.map(({ after }) => after),
      ),
      note: [...notes, history].filter(Boolean).join("\n"),
      // A file that only adds to a later rating must not make that one look as old as itself.
      updated_at: Math.max(stored.updated_at, uploadedAt),
    },
  };
}

/** Brings a file's ratings to items that the task has already, in the transaction that publishes the import. */
export function createRatingMerge({ ratings }: Workspace, uploadedAt: number) {
  const due: FileRating[] = [];

  async function changesIn(db: Db, given: FileRating[]): Promise<Array<FileRating & { change: Change }>> {
    const items = given.map(({ item }) => item);
    const stored = new Map((await ratings.ofItems(db, items)).map((one) => [keyOf(one.item_id, one), one]));
    return given.flatMap((one) => {
      const change = changeFor(stored.get(keyOf(one.item.id, one.rating)), one, uploadedAt);
      return change ? { ...one, change } : [];
    });
  }

  return {
    /** Keeps only those that differ, so that the transaction is no longer than they need. */
    async consider(db: Db, given: FileRating[]): Promise<void> {
      for (const one of await changesIn(db, given)) due.push(one);
    },

    /** Compares again, since a person may have rated or deleted an item while the file was read. */
    async store(tx: Tx): Promise<Merged[]> {
      const merged: Merged[] = [];
      for await (const chunk of yieldBetween(chunksOf(due))) {
        const changes = await changesIn(tx, chunk);
        const rated = changes.flatMap(({ item, change }) =>
          "rating" in change ? { item, rating: change.rating } : [],
        );
        await ratings.putMany(tx, rated);
        for (const { line, change } of changes) merged.push({ line, outcome: change.outcome });
      }
      return merged;
    },
  };
}
