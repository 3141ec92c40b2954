import { yieldBetween } from "../../platform/yield-between.ts";
import type { Db } from "../../storage/store.ts";
import type { StoredItem } from "../../workspace/index.ts";
import { createClusters } from "../../workspace/items/clusters.ts";
import { type BareItem, select } from "../run/selection.ts";
import type { Services } from "../services.ts";
import { cellsOf, type Placed } from "./cells.ts";
import type { Column, View } from "./view.ts";

const LONGEST_LABEL = 120;

/** The little of an item that statistics need, so that all of a large task fits in memory. */
export interface ScannedItem extends Placed {
  /** The same for near copies, and for the items of a group. */
  cluster: number;
  synthetic: boolean;
  modelLabelled: boolean;
}

/** A longer text is an answer, and not a label to group by. */
export const asLabel = (text: string | null): string | null =>
  text !== null && text.length <= LONGEST_LABEL ? text.trim() : null;

/** A view's items in order, in pages between which other requests are served. */
export const itemPages = ({ workspace }: Services, db: Db, view: View, after = 0): AsyncGenerator<StoredItem[]> =>
  select(db, workspace, view.evaluation, view).pages({ after });

export const barePages = ({ workspace }: Services, db: Db, view: View, after = 0): AsyncGenerator<BareItem[]> =>
  select(db, workspace, view.evaluation, view).barePages(after);

export async function allItems(services: Services, db: Db, view: View): Promise<ScannedItem[][]> {
  const clusters = createClusters();
  const pages: Array<Array<Omit<BareItem, "group">>> = [];
  for await (const page of barePages(services, db, view)) {
    for (const item of page) clusters.add(item);
    pages.push(
      page.map(({ id, position, revision, copy_hash, synthetic, confirmed }) => ({
        id,
        position,
        revision,
        copy_hash,
        synthetic,
        confirmed,
      })),
    );
  }
  const clustered: ScannedItem[][] = [];
  // Each page is emptied as it is replaced, so that a large task is not held twice.
  for await (const page of yieldBetween(pages)) {
    clustered.push(
      page.splice(0).map(({ id, position, revision, copy_hash, synthetic, confirmed }) => ({
        id,
        position,
        revision,
        cluster: clusters.of({ copy_hash }),
        synthetic: Boolean(synthetic),
        modelLabelled: Boolean(synthetic) && !confirmed,
      })),
    );
  }
  return clustered;
}

/** The positions of the items under each tag, or under each expected label. */
export async function partition(
  services: Services,
  db: Db,
  view: View,
  by: "tag" | "label",
): Promise<Map<string, number[]>> {
  const members = new Map<string, number[]>();
  for await (const page of itemPages(services, db, view)) {
    for (const { position, tags, expected } of page) {
      for (const name of by === "tag" ? tags : [asLabel(expected)]) {
        if (name === null) continue;
        if (!members.has(name)) members.set(name, []);
        members.get(name)?.push(position);
      }
    }
  }
  return members;
}

/** Leaves out the run configs that were run only on other items, such as another split's. */
export async function columnsWithResults(services: Services, db: Db, view: View): Promise<Column[]> {
  const unseen = new Set(view.columns);
  for await (const page of barePages(services, db, view)) {
    for await (const column of yieldBetween(unseen)) {
      const cells = await cellsOf(db, view, column, page, []);
      if (cells.some(({ length }) => length > 0)) unseen.delete(column);
    }
    if (unseen.size === 0) break;
  }
  return view.columns.filter((column) => !unseen.has(column));
}
