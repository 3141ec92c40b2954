import { chunksOf } from "../../core/chunks.ts";
import { toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { RowMark } from "../../storage/tables/transfer.ts";
import type { NewItem, Workspace } from "../../workspace/index.ts";
import { markOfRatings, markPages, numberFor, storeMarks } from "../import/marks.ts";
import { createRatingMerge } from "../import/ratings.ts";
import type { Note } from "./folder.ts";

export interface ImportedTask {
  task_id: string;
  fingerprint: string;
}

const markOf = ([runId, { ratings }]: [string, NewItem]): RowMark => [
  numberFor(["kiln", runId]),
  markOfRatings(ratings),
];

/** Remembers how runs were rated, so that a later import can tell a change made in Kiln from one made here. */
export function rememberRatings(
  tx: Tx,
  { task_id, fingerprint }: ImportedTask,
  runs: Map<string, NewItem>,
): Promise<void> {
  const pages = [...chunksOf([...runs].map(markOf))].map((marks) => toJson(marks));
  return storeMarks(tx, task_id, fingerprint, pages);
}

/** Finds the ratings that have changed in Kiln since the last import. Returns what stores and counts them. */
export async function changedRatings(
  workspace: Workspace,
  db: Db,
  task: ImportedTask,
  { runs, readAt }: { runs: Map<string, NewItem>; readAt: number },
  note: Note,
): Promise<(tx: Tx) => Promise<number>> {
  const before = new Map<number, number>();
  for await (const { marks } of markPages(db, task.task_id)) for (const mark of marks) before.set(...mark);

  const changed = new Map<string, NewItem>();
  const merge = createRatingMerge(workspace, readAt);
  for await (const items of workspace.items.pages(db, { task_id: task.task_id })) {
    const given = items.flatMap((item) => {
      const runId = String(item.metadata.kiln_id);
      const run = runs.get(runId);
      if (!run) return [];
      const [key, ratings] = markOf([runId, run]);
      if (before.get(key) === ratings) return [];
      changed.set(runId, run);
      return (run.ratings ?? []).map((rating) => ({ line: item.position, item, rating, isRepeat: false }));
    });
    await merge.consider(db, given);
  }

  return async (tx) => {
    const stored = (await merge.store(tx)).filter(({ outcome }) => outcome !== "outdated");
    for (const { outcome } of stored) {
      if (outcome === "replaced")
        note("A rating had changed in Kiln, and replaces the one here, which is in its note.");
    }
    await rememberRatings(tx, task, changed);
    return stored.length;
  };
}
