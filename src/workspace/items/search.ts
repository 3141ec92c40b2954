import { chunksOf } from "../../core/chunks.ts";
import { turnText } from "../../core/workspace/chat-turns.ts";
import type { Item } from "../../core/workspace/items.ts";
import type { Db } from "../../storage/store.ts";
import { type ItemFilter, published, query, rowPages } from "./read.ts";
import { type ItemRow, type StoredItem, toItem } from "./rows.ts";

const ITEMS_PER_READ = 50;

/** A filter with the conditions that no index answers. */
export interface ItemSearch extends ItemFilter {
  search?: string;
  rated?: boolean;
  rater_id?: string;
  has_output?: boolean;
  model_labelled?: boolean;
  /** Only these items. */
  ids?: string[];
  except_ids?: string[];
}

export const needsScan = ({ search, rated, has_output, model_labelled, ids, except_ids }: ItemSearch): boolean =>
  Boolean(search) || [rated, has_output, model_labelled, ids, except_ids].some((condition) => condition !== undefined);

/** The matching items in order. A page may be empty, so that a reader can give up between any two reads. */
export async function* search(db: Db, filter: ItemSearch, after?: number): AsyncGenerator<StoredItem[]> {
  const needle = filter.search?.toLowerCase() ?? "";
  const asStored = JSON.stringify(needle).slice(1, -1);
  const excepted = new Set(filter.except_ids);
  const mayMatch = ({ id, input, expected, also_accepted, output, metadata, synthetic, confirmed }: ItemRow): boolean =>
    !excepted.has(id) &&
    (filter.has_output === undefined || filter.has_output === (output !== null)) &&
    (filter.model_labelled === undefined || filter.model_labelled === (synthetic === 1 && confirmed === 0)) &&
    (needle === "" || `${input}${expected}${also_accepted}${output}${metadata}`.toLowerCase().includes(asStored));

  for await (const rows of filter.ids ? rowsWithIds(db, filter, filter.ids, after) : rowPages(db, filter, { after })) {
    const items = rows
      .filter(mayMatch)
      .map(toItem)
      .filter((item) => needle === "" || mentions(item, needle));
    yield filter.rated === undefined ? items : await withRatings(db, items, filter);
  }
}

async function* rowsWithIds(db: Db, filter: ItemFilter, ids: string[], after = 0): AsyncGenerator<ItemRow[]> {
  const found = await published(db).select("position").where("id", "in", ids).execute();
  const positions = found.map(({ position }) => position).filter((position) => position > after);
  for (const chunk of chunksOf(
    positions.sort((a, b) => a - b),
    ITEMS_PER_READ,
  )) {
    const rows = await query(db, filter)
      .selectAll()
      .where("items.position", "in", chunk)
      .orderBy("items.position")
      .execute();
    // Another task's item may have the same position as one of this task's.
    yield rows.filter(({ id }) => ids.includes(id));
  }
}

const mentions = ({ input, expected, also_accepted, output, metadata }: Item, needle: string): boolean =>
  [...textsIn(input), expected, ...also_accepted, output, ...leavesOf(metadata)].some((text) =>
    text?.toLowerCase().includes(needle),
  );

/** What an input says, without the names of its columns or speakers. */
export const textsIn = (input: Item["input"]): string[] =>
  Array.isArray(input) ? input.map(turnText) : leavesOf(input);

/** The values inside a JSON value, without its keys. */
export function leavesOf(value: unknown): string[] {
  if (value === null) return [];
  return typeof value === "object" ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

async function withRatings(db: Db, items: StoredItem[], { rated, rater_id }: ItemSearch): Promise<StoredItem[]> {
  if (items.length === 0) return [];
  const ids = items.map(({ id }) => id);
  const ratings = db.selectFrom("ratings").select("item_id").where("item_id", "in", ids);
  const rows = await (rater_id === undefined ? ratings : ratings.where("rater_id", "=", rater_id)).execute();
  const ratedIds = new Set(rows.map(({ item_id }) => item_id));
  return items.filter(({ id }) => ratedIds.has(id) === rated);
}
