import { type Selectable, sql } from "kysely";
import type { Control } from "../../core/conversation/control.ts";
import type { ConversationEvent } from "../../core/conversation/events.ts";
import { textOf } from "../../core/conversation/state.ts";
import { upgradeControl, upgradeEvent } from "../../core/conversation/versions.ts";
import { notFound } from "../../core/errors.ts";
import { type Page, placeIn, toPage } from "../../core/paging.ts";
import { fromJson } from "../../storage/json.ts";
import type { Db } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";

export type ConversationRow = Selectable<Tables["conversations"]>;
export type Relative = Pick<ConversationRow, "id" | "parent_id" | "state">;

export const EVENTS_PER_PAGE = 500;

const conversations = (db: Db) => db.selectFrom("conversations").selectAll();

export const findRow = (db: Db, id: string): Promise<ConversationRow | undefined> =>
  conversations(db).where("id", "=", id).executeTakeFirst();

export async function readRow(db: Db, id: string): Promise<ConversationRow> {
  const row = await findRow(db, id);
  if (!row) throw notFound("conversation", id);
  return row;
}

export const controlOf = (row: Pick<ConversationRow, "control">): Control => upgradeControl(fromJson(row.control));

export const readControl = async (db: Db, id: string): Promise<Control> => controlOf(await readRow(db, id));

export const findRows = async (db: Db, ids: string[]): Promise<ConversationRow[]> =>
  ids.length === 0 ? [] : conversations(db).where("id", "in", ids).execute();

/** In the order in which they were started. */
export const childRows = (db: Db, parentId: string): Promise<ConversationRow[]> =>
  conversations(db).where("parent_id", "=", parentId).orderBy("position").execute();

/** The children of these conversations, then theirs. */
export async function descendantsOf(db: Db, ids: string[]): Promise<Relative[]> {
  if (ids.length === 0) return [];
  const children = await db
    .selectFrom("conversations")
    .select(["id", "parent_id", "state"])
    .where("parent_id", "in", ids)
    .orderBy("position")
    .execute();
  const childIds = children.map(({ id }) => id);
  return [...children, ...(await descendantsOf(db, childIds))];
}

export const familyIds = async (db: Db, id: string): Promise<string[]> => [
  id,
  ...(await descendantsOf(db, [id])).map((child) => child.id),
];

/**
 * `needsUser` or `hasStalled`, in SQL. The control is matched as text, because Postgres can't parse JSON that holds a
 * NUL. A quote inside a message is escaped there, so no message matches.
 */
const NEEDS_USER = sql<boolean>`(state in ('awaiting_approval', 'awaiting_consent') or (state = 'idle'
  and control like '%"auto":true%' and control like '%"halted":"%' and control not like '%"halted":"stopped"%'))`;

interface Listing {
  parent?: string;
  needs_user?: boolean;
  cursor?: string;
  limit: number;
}

/** A person's top-level conversations by their latest change, or one's children in the order in which they were started. */
export async function pageRows(
  db: Db,
  personId: string | null,
  { parent, needs_user, cursor, limit }: Listing,
): Promise<Page<ConversationRow>> {
  let query = conversations(db).limit(limit + 1);
  if (needs_user) query = query.where(NEEDS_USER);
  if (parent !== undefined) {
    await readRow(db, parent);
    query = query.where("parent_id", "=", parent).orderBy("position");
    if (cursor) query = query.where("position", ">", placeIn(cursor).key);
    return toPage(await query.execute(), limit, (row) => `${row.position}-${row.id}`);
  }
  query = query.where("person_id", personId === null ? "is" : "=", personId);
  query = query.where("parent_id", "is", null).orderBy("updated_at", "desc").orderBy("id", "desc");
  const after = cursor && placeIn(cursor, Number.MAX_SAFE_INTEGER);
  if (after) query = query.where((eb) => eb(eb.refTuple("updated_at", "id"), "<", eb.tuple(after.key, after.id)));
  return toPage(await query.execute(), limit, (row) => `${row.updated_at}-${row.id}`);
}

const eventOf = (row: Pick<Tables["conversation_events"], "event">): ConversationEvent =>
  upgradeEvent(fromJson(row.event));

/** One page of the log. */
export async function eventsAfter(db: Db, id: string, seq: number): Promise<ConversationEvent[]> {
  const rows = await db
    .selectFrom("conversation_events")
    .select("event")
    .where("conversation_id", "=", id)
    .where("seq", ">", seq)
    .orderBy("seq")
    .limit(EVENTS_PER_PAGE)
    .execute();
  return rows.map(eventOf);
}

/** The texts that the model wrote, newest first. A `final` one ended its reply with no tool call. */
export async function textsWritten(db: Db, id: string): Promise<Array<{ text: string; final: boolean }>> {
  const rows = await db
    .selectFrom("conversation_events")
    .select("event")
    .where("conversation_id", "=", id)
    .where("type", "in", ["reply_received", "reply_cut"])
    .orderBy("seq", "desc")
    .execute();
  const texts = rows.map(eventOf).flatMap((event) => {
    if (event.type === "reply_cut") return { text: event.text, final: false };
    if (event.type !== "reply_received") return [];
    return { text: textOf(event.parts, "text"), final: event.parts.every(({ type }) => type !== "tool_call") };
  });
  return texts.filter(({ text }) => text.trim());
}

export async function wasDelivered(db: Db, id: string, messageId: string): Promise<boolean> {
  const rows = await db
    .selectFrom("conversation_events")
    .select("event")
    .where("conversation_id", "=", id)
    .where("type", "=", "messages_delivered")
    .execute();
  return rows
    .map(eventOf)
    .some((event) => event.type === "messages_delivered" && event.message_ids.includes(messageId));
}
