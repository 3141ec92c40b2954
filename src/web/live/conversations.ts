import { useCallback, useMemo } from "react";
import type { Conversation } from "../../core/conversation/summary.ts";
import { messageOf } from "../../core/errors.ts";
import { allOf } from "../../core/paging.ts";
import { read, refreshQueries } from "../api/queries.ts";
import { createStore, useStore } from "../ui/store.ts";
import { batched } from "./batched.ts";
import { useListing } from "./listing.ts";

const PAGE = 100;

type Summaries = ReadonlyMap<string, Conversation>;

const known = new Map<string, Conversation>();
const deleted = new Set<string>();
const shown = createStore<Summaries>(new Map());
const publish = batched(() => shown.set(new Map(known)));

export const history = createStore<
  { status: "loading" } | { status: "failed"; message: string } | { status: "loaded"; next_cursor: string | null }
>({ status: "loading" });

/** The summaries that this tab has heard of, sub-agents' too, by id. */
export const useConversations = (): Summaries => useStore(shown);

export function noteConversation(summary: Conversation): void {
  const before = known.get(summary.id);
  if (deleted.has(summary.id) || (before && before.seq > summary.seq)) return;
  known.set(summary.id, summary);
  // Its tools may have changed what is on screen.
  if (before && before.seq < summary.seq) refreshQueries();
  publish();
}

export function forgetConversation(id: string): void {
  deleted.add(id);
  for (const gone of [{ id }, ...subagentsOf(known, id)]) known.delete(gone.id);
  publish();
}

async function readPage(input: { parent?: string; needs_user?: boolean; cursor?: string }, signal: AbortSignal) {
  const before = new Map(known);
  const page = await read("list_conversations", { ...input, limit: PAGE }, signal);
  for (const summary of page.items) {
    // Spend changes with no new event, so at the same number what the stream said meanwhile stands.
    const now = known.get(summary.id);
    if (now === before.get(summary.id) || now?.seq !== summary.seq) noteConversation(summary);
  }
  shown.set(new Map(known));
  return page;
}

export async function loadHistory(signal: AbortSignal): Promise<void> {
  const before = [...known.values()].filter(({ parent_id }) => parent_id === null);
  const { items, next_cursor } = await readPage({}, signal).catch((error: unknown) => {
    if (!signal.aborted && history.get().status !== "loaded") {
      history.set({ status: "failed", message: messageOf(error) });
    }
    throw error;
  });
  // One that belongs on this page and isn't there was deleted while no stream was open.
  const oldest = next_cursor === null ? 0 : Math.min(...items.map(({ updated_at }) => updated_at));
  for (const { id, updated_at } of before) {
    if (updated_at > oldest && !items.some((item) => item.id === id)) forgetConversation(id);
  }
  if (history.get().status !== "loaded") history.set({ status: "loaded", next_cursor });
  // However old they are, those that need the user are shown and counted.
  if (next_cursor !== null) await allOf((cursor) => readPage({ needs_user: true, cursor }, signal));
}

export async function loadOlder(cursor: string): Promise<void> {
  const { next_cursor } = await readPage({ cursor }, new AbortController().signal);
  history.set({ status: "loaded", next_cursor });
}

async function loadSubagents(parent: string, signal: AbortSignal): Promise<void> {
  let cursor: string | undefined;
  do {
    const { items, next_cursor } = await readPage({ parent, cursor }, signal);
    for (const { id, live_subagents, spent } of items) {
      if (live_subagents > 0 || spent.subagents.tokens > 0) await loadSubagents(id, signal);
    }
    cursor = next_cursor ?? undefined;
  } while (cursor);
}

/** As `subagentsOf`, kept current. Those that are known stay when a listing fails. */
export function useSubagents(parent: string | undefined): Conversation[] {
  useListing(useCallback(async (signal) => (parent ? loadSubagents(parent, signal) : undefined), [parent]));
  const all = useConversations();
  return useMemo(() => subagentsOf(all, parent), [all, parent]);
}

/** A conversation's sub-agents, oldest first, each followed by its own. */
export const subagentsOf = (all: Summaries, parent: string | undefined): Conversation[] =>
  [...all.values()]
    .filter(({ parent_id }) => parent_id === parent)
    .sort((a, b) => a.created_at - b.created_at)
    .flatMap((child) => [child, ...subagentsOf(all, child.id)]);

/** The conversation at the top of a family, as far up as this tab has heard of. */
export function mainOf(all: Summaries, id: string): string {
  const parent = all.get(id)?.parent_id;
  return parent ? mainOf(all, parent) : id;
}
