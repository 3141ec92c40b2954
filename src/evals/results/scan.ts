import { setImmediate } from "node:timers/promises";
import { sql } from "kysely";
import { fromJson, type Json } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { Services } from "../services.ts";
import type { Placed } from "./cells.ts";
import type { View } from "./view.ts";

const PAGE = 500;
/** An expected output longer than this is an answer, and not a label to group by. */
export const LONGEST_LABEL = 120;

/** The little of an item that statistics need. */
export interface ScannedItem extends Placed {
  input_hash: string;
  tags: Json<string[]>;
  label: Json<string> | null;
}

export const labelOf = ({ label }: ScannedItem): string | null => label && fromJson(label).trim();

/** A view's items in order, in pages between which other requests are served. */
export async function* scanItems(
  { workspace }: Services,
  db: Db,
  view: View,
  { after = -1, size = PAGE } = {},
): AsyncGenerator<ScannedItem[]> {
  const selection = await selectItems(workspace, db, view);
  yield [];
}

export async function allItems(services: Services, db: Db, view: View): Promise<ScannedItem[][]> {
  const pages: ScannedItem[][] = [];
  for await (const page of scanItems(services, db, view)) pages.push(page);
  return pages;
}
