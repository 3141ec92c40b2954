import type { Db } from "../../storage/store.ts";
import type { StoredItem } from "../../workspace/index.ts";
import { select } from "../run/selection.ts";
import type { Services } from "../services.ts";
import { cellsOf, type Placed } from "./cells.ts";
import type { Column, View } from "./view.ts";

const LONGEST_LABEL = 120;

/** The little of an item that statistics need, so that all of a large task fits in memory. */
export interface ScannedItem extends Placed {
  input_hash: string;
  tags: string[];
  label: string | null;
}

/** A longer text is an answer, and not a label to group by. */
export const asLabel = (text: string | null): string | null =>
  text !== null && text.length <= LONGEST_LABEL ? text.trim() : null;

/** A view's items in order, in pages between which other requests are served. */
export const itemPages = ({ workspace }: Services, db: Db, view: View, after = 0): AsyncGenerator<StoredItem[]> =>
  select(db, workspace, view.evaluation, view).pages(undefined, after);

export async function allItems(services: Services, db: Db, view: View): Promise<ScannedItem[][]> {
  const pages: ScannedItem[][] = [];
  for await (const page of itemPages(services, db, view)) {
    pages.push(
      page.map(({ id, position, revision, input_hash, tags, expected }) => ({
        ...{ id, position, revision, input_hash, tags },
        label: asLabel(expected),
      })),
    );
  }
  return pages;
}

/** Leaves out the run configs that were run only on other items, such as another split's. */
export async function columnsWithResults(services: Services, db: Db, view: View): Promise<Column[]> {
  const unseen = new Set(view.columns);
  for await (const page of itemPages(services, db, view)) {
    for (const column of unseen) {
      const cells = await cellsOf(db, view, column, page, []);
      if (cells.some(({ length }) => length > 0)) unseen.delete(column);
    }
    if (unseen.size === 0) break;
  }
  return view.columns.filter((column) => !unseen.has(column));
}
