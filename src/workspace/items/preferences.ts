import { type Selectable, sql } from "kysely";
import { chunksOf } from "../../core/chunks.ts";
import { newId } from "../../core/ids.ts";
import type { Item } from "../../core/workspace/items.ts";
import { type NewPreference, type Preference, winnerAmong } from "../../core/workspace/preferences.ts";
import { SYSTEM, type Viewer } from "../../operations/caller.ts";
import { fromJson, toJson } from "../../storage/json.ts";
import type { Db, Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import { fingerprintOf } from "../hash.ts";
import { readPages } from "../read-pages.ts";
import { getMany } from "./read.ts";
import type { StoredItem } from "./rows.ts";

type Row = Selectable<Tables["preferences"]>;

/** A preference to store, and its item. */
export interface GivenPreference extends NewPreference {
  item: Pick<StoredItem, "id" | "task_id" | "position">;
  person_id?: string | null;
}

export interface ComparedOutputs {
  item: StoredItem;
  preference: Preference;
}

const fingerprint = ({ output_a, output_b, person_id = null }: Omit<GivenPreference, "winner">): string =>
  fingerprintOf([[output_a, output_b].sort(), person_id]);

const toPreference = ({ id, item_id, output_a, output_b, winner, person_id }: Row): Preference => ({
  ...{ id, item_id, winner, person_id },
  output_a: fromJson(output_a),
  output_b: fromJson(output_b),
});

/** Leaves a choice that is stored already as it is. */
export async function addPreferences(tx: Tx, all: GivenPreference[]): Promise<void> {
  for (const some of chunksOf(all)) {
    const rows = some.map((given) => ({
      id: newId("pref"),
      task_id: given.item.task_id,
      item_id: given.item.id,
      position: given.item.position,
      fingerprint: fingerprint(given),
      output_a: toJson(given.output_a),
      output_b: toJson(given.output_b),
      winner: given.winner,
      person_id: given.person_id ?? null,
    }));
    await tx
      .insertInto("preferences")
      .values(rows)
      .onConflict((on) => on.doNothing())
      .execute();
  }
}

/** Replaces a person's choice between two outputs, or with no winner takes it back. */
export async function setPreference(
  tx: Tx,
  { winner, ...pair }: Omit<GivenPreference, "winner"> & { winner: Preference["winner"] | null },
): Promise<void> {
  const stored = await tx
    .selectFrom("preferences")
    .selectAll()
    .where("item_id", "=", pair.item.id)
    .where("fingerprint", "=", fingerprint(pair))
    .executeTakeFirst();
  if (!stored) return addPreferences(tx, winner ? [{ ...pair, winner }] : []);
  // The row keeps its order of outputs, which the judges' verdicts on it go by.
  const turned = winner && winnerAmong({ ...pair, winner }, fromJson(stored.output_a), fromJson(stored.output_b));
  await (turned
    ? tx.updateTable("preferences").set({ winner: turned }).where("id", "=", stored.id).execute()
    : tx.deleteFrom("preferences").where("id", "=", stored.id).execute());
}

export async function preferencesOf(db: Db, items: Array<Pick<Item, "id">>): Promise<Preference[]> {
  const found: Preference[] = [];
  for (const ids of chunksOf(items.map(({ id }) => id))) {
    const rows = await db
      .selectFrom("preferences")
      .selectAll()
      .where("item_id", "in", ids)
      .orderBy("fingerprint")
      .execute();
    found.push(...rows.map(toPreference));
  }
  return found;
}

/** A task's preferences whose items the viewer may see. */
export async function* preferencePages(db: Db, taskId: string, { splits }: Viewer): AsyncGenerator<ComparedOutputs[]> {
  const all = db
    .selectFrom("preferences")
    .selectAll()
    .where("task_id", "=", taskId)
    .orderBy("position")
    .orderBy("fingerprint");
  const read = (last: Row | undefined, limit: number): Promise<Row[]> =>
    all
      .where(sql<boolean>`(position, fingerprint) > (${last?.position ?? 0}, ${last?.fingerprint ?? ""})`)
      .limit(limit)
      .execute();
  for await (const rows of readPages(read)) {
    const found = await getMany(db, [...new Set(rows.map(({ item_id }) => item_id))], SYSTEM);
    const items = new Map(found.filter(({ split }) => splits.includes(split)).map((item) => [item.id, item]));
    yield rows.flatMap((row) => {
      const item = items.get(row.item_id);
      return item ? { item, preference: toPreference(row) } : [];
    });
  }
}
