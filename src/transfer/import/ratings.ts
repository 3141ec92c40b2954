import { setImmediate } from "node:timers/promises";
import { chunksOf } from "../../core/chunks.ts";
import type { Rating } from "../../core/workspace/items.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { ItemPlace, NewRating, Workspace } from "../../workspace/index.ts";

/** What a cell says as a rating: pass, fail, or a number of stars. */
export function ratingOf(cell: string): number | undefined {
  const text = cell
    .normalize("NFKC")
    .replace(/\p{Emoji_Modifier}|\p{Variation_Selector}/gu, "")
    .trim()
    .replace(/[.!]$/, "");
  if (/^(pass(ed)?|yes|true|good|correct|(thumbs?[ _-]?)?up|liked?|👍)$/iu.test(text)) return 1;
  if (/^(fail(ed)?|no|false|bad|incorrect|(thumbs?[ _-]?)?down|disliked?|👎)$/iu.test(text)) return 0;
  const value = /^-?\d([.,]\d+)?$/.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  return value >= -1 && value <= 5 ? value : undefined;
}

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

/** The newer of two ratings wins. Scores that the file doesn't name stay, and those that it replaces go in the note. */
function changeFor(
  stored: Rating | undefined,
  { rating: given, isRepeat }: FileRating,
  uploadedAt: number,
): Change | undefined {
  if (!stored) return isRepeat ? { outcome: "outdated" } : { outcome: "added", rating: given };
  const before = new Map(Object.entries(stored.scores));
  const differing = Object.keys(given.scores).filter((name) => before.get(name) !== given.scores[name]);
  const newNote = given.note && !stored.note.includes(given.note) ? given.note : "";
  if (differing.length === 0 && !newNote) return undefined;

  const replaced = differing.flatMap((name) => (before.has(name) ? `${name} ${before.get(name)}` : []));
  if (isRepeat || (replaced.length > 0 && stored.updated_at > uploadedAt)) return { outcome: "outdated" };
  const notes = newNote.includes(stored.note) ? [newNote] : [stored.note, newNote];
  const history = replaced.length > 0 ? `Before an import: ${replaced.join(", ")}.` : "";
  return {
    outcome: replaced.length > 0 ? "replaced" : "added",
    rating: {
      ...given,
      scores: { ...stored.scores, ...given.scores },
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
    const stored = new Map((await ratings.ofItems(db, items)).map((one) => [`${one.item_id} ${one.output}`, one]));
    return given.flatMap((one) => {
      const change = changeFor(stored.get(`${one.item.id} ${one.rating.output}`), one, uploadedAt);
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
      for (const chunk of chunksOf(due)) {
        const changes = await changesIn(tx, chunk);
        const rated = changes.flatMap(({ item, change }) =>
          "rating" in change ? { item, rating: change.rating } : [],
        );
        await ratings.putMany(tx, rated);
        for (const { line, change } of changes) merged.push({ line, outcome: change.outcome });
        await setImmediate();
      }
      return merged;
    },
  };
}
