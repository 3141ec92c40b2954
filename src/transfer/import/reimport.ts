import { conflict } from "../../core/errors.ts";
import type { Finding } from "../../core/transfer/imports.ts";
import { AGENT_VIEWER } from "../../operations/caller.ts";
import type { ReadContext } from "../../operations/define.ts";
import { seesTest } from "../../operations/seal.ts";
import { toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { GivenPreference, Workspace } from "../../workspace/index.ts";
import { setGroups } from "../../workspace/items/write.ts";
import { shortHash } from "../../workspace/split.ts";
import { startCorrections } from "./corrections.ts";
import { aboutFile, createFindings } from "./findings.ts";
import type { History, Recalled } from "./history.ts";
import type { ImportPlan } from "./plan.ts";
import { createMatcher, type Presence } from "./present.ts";
import { createRatingMerge, type FileRating } from "./ratings.ts";

const REMAPPED =
  "The task had this file under another mapping, so its rows are now there twice. To replace the first import, use a new task.";
const SAME_INPUT =
  "The task had an item with this input and other values. Both are there now: delete the old one if the row replaces it. Rows that have an id column update their items.";
const GONE = "The row's item has been changed or deleted since the row was imported. The row was left out.";
const REGROUPED =
  "The task had the row already. It is now in the file's group, and keeps its split until you split the items again.";
const PEOPLE_ONLY =
  "Rows that the task had already keep their ratings. To bring in the file's, ask the user to import it.";

const RATING_OUTCOMES = {
  added: "The task had the row already, and its rating was added.",
  replaced: "The task had the row with another rating. It now has the file's, and its note says what it was before.",
  outdated: "The item's rating was changed after the row's, and was kept.",
};

/** An import into a task that has items. */
export interface Reimport {
  /** The rows that make new items. */
  filterNewRows(rows: Recalled[]): Promise<Recalled[]>;
  /** Stores what the other rows change, and says what that was. */
  finish(tx: Tx, added: number): Promise<{ updated: number; findings: Finding[] }>;
}

export async function startReimport(
  workspace: Workspace,
  taskId: string,
  plan: ImportPlan,
  history: History,
  { db, caller }: Pick<ReadContext, "db" | "caller">,
): Promise<Reimport> {
  const byAgent = !seesTest(caller);
  const isKnown = (await workspace.batches.find(db, taskId, plan.fingerprint)) !== undefined;
  const isRemapped = !isKnown && (await hasFile(workspace, db, taskId, plan));
  // It would add test items whose expected outputs the agent chose.
  const remapping = conflict(
    `This task already has ${plan.table.file}, under another mapping. Import it into a new task.`,
  );
  if (isRemapped && byAgent) throw remapping;
  // A file that was saved again is another source, and is known by its rows.
  const rowsInTask = byAgent ? await openRowsOf(workspace, db, taskId) : undefined;
  const openRows = { total: 0, remapped: 0 };
  const match = createMatcher(db, taskId, plan.mapping, isKnown);
  const corrections = plan.ids && (await startCorrections(workspace, taskId, plan, plan.ids, { db, caller, history }));
  const ratings = createRatingMerge(workspace, plan.uploadedAt);
  const findings = createFindings();
  const regrouped = new Map<string, string[]>();
  const preferences: GivenPreference[] = [];
  let hasOpenRating = false;
  let continuesTask = false;

  /** A person may have deleted an item while the file was read. */
  async function stillThere(given: GivenPreference[], tx: Tx): Promise<GivenPreference[]> {
    const items = await workspace.items.getMany(
      tx,
      given.map(({ item }) => item.id),
      caller,
    );
    const ids = new Set(items.map(({ id }) => id));
    return given.filter(({ item }) => ids.has(item.id));
  }

  return {
    async filterNewRows(rows) {
      const found = await match(rows.map(({ item }) => item));
      const byId = (await corrections?.find(rows)) ?? [];
      // Someone who deleted all that a file brought wants it anew. A log whose latest rows were deleted is not that.
      continuesTask ||= found.some(({ kind }) => kind === "item");
      const fresh: Recalled[] = [];
      const changed: Recalled[] = [];
      const rated: FileRating[] = [];
      for (const [at, planned] of rows.entries()) {
        const { row, item, sealed, earlier, sameRatings } = planned;
        const named = found[at]?.kind === "item" ? undefined : byId[at];
        const isCorrected = named !== undefined && corrections?.consider(planned, named);
        const presence: Presence | undefined = isCorrected
          ? { kind: "item", item: { ...named, group: named.group === null ? null : toJson(named.group) } }
          : found[at];
        openRows.total += Number(!sealed);
        if (presence?.kind === "item") {
          for (const rating of item.ratings ?? []) {
            rated.push({ line: row.line, item: presence.item, rating, isRepeat: sameRatings });
          }
          if (!byAgent) preferences.push(...(item.preferences ?? []).map((it) => ({ ...it, item: presence.item })));
          if (item.group && !byAgent && presence.item.group !== toJson(item.group)) {
            if (!regrouped.has(item.group)) regrouped.set(item.group, []);
            regrouped.get(item.group)?.push(presence.item.id);
            findings.add(REGROUPED, row.line);
          }
          if (!sameRatings) changed.push(planned);
          hasOpenRating ||= !sealed && Boolean(item.ratings?.length);
        } else if (named || isKnown || earlier === "imported" || (earlier === "cleared" && continuesTask)) {
          findings.add(GONE, row.line);
        } else {
          fresh.push(planned);
          if (!sealed && item.row && rowsInTask?.has(shortHash(item.row.hash))) openRows.remapped++;
          if (presence?.kind === "input" && !isRemapped) findings.add(SAME_INPUT, row.line);
        }
      }
      if (!byAgent) {
        await ratings.consider(db, rated);
        history.note(changed);
      }
      return fresh;
    },

    async finish(tx, added) {
      if (openRows.remapped > openRows.total / 2) throw remapping;
      // The findings would tell an agent of test items.
      if (byAgent) return { updated: 0, findings: hasOpenRating ? [aboutFile(PEOPLE_ONLY)] : [] };
      const corrected = (await corrections?.store(tx)) ?? { updated: 0, findings: [] };
      if (regrouped.size > 0) await setGroups(tx, taskId, regrouped);
      await workspace.preferences.add(tx, await stillThere(preferences, tx));
      const remapped = isRemapped && added > 0 ? [aboutFile(REMAPPED)] : [];
      for (const { line, outcome } of await ratings.store(tx)) findings.add(RATING_OUTCOMES[outcome], line);
      return { ...corrected, findings: [...remapped, ...corrected.findings, ...findings.list()] };
    },
  };
}

/** Whether the task has items from this file. */
async function hasFile(workspace: Workspace, db: Db, taskId: string, { source }: ImportPlan): Promise<boolean> {
  const earlier = await db
    .selectFrom("imports")
    .select("fingerprint")
    .where("task_id", "=", taskId)
    .where("source", "=", source)
    .execute();
  for (const { fingerprint } of earlier) if (await workspace.batches.find(db, taskId, fingerprint)) return true;
  return false;
}

/** The file rows that the task's train and val items were made of, as short hashes. */
async function openRowsOf({ items }: Workspace, db: Db, task_id: string): Promise<Set<number>> {
  const rows = new Set<number>();
  for await (const page of items.pages(db, { task_id, splits: AGENT_VIEWER.splits })) {
    for (const { row_hash, copy_hash } of page) rows.add(shortHash(row_hash ?? copy_hash));
  }
  return rows;
}
