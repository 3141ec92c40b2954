import { hasEnded } from "../../core/conversation/control.ts";
import type { Conversation } from "../../core/conversation/summary.ts";
import { notFound } from "../../core/errors.ts";
import { addSpend, type Grant, NO_SPEND } from "../../core/models/spend.ts";
import type { Models } from "../../models/index.ts";
import type { Db } from "../../storage/store.ts";
import { type ConversationRow, controlOf, descendantsOf, type Relative, readRow } from "./queries.ts";

const UNTITLED = "New conversation";

export type Summaries = ReturnType<typeof createSummaries>;

/** Conversations as lists show them, from their rows and the ledger of spend. No log is read. */
export function createSummaries({ spending, grants }: Models) {
  async function many(db: Db, rows: ConversationRow[]): Promise<Conversation[]> {
    const ids = rows.map(({ id }) => id);
    const relatives = [...new Map((await descendantsOf(db, ids)).map((it) => [it.id, it])).values()];
    const spends = await spending.byConversation(db, [...ids, ...relatives.map(({ id }) => id)]);
    const childrenOf = (id: string): Relative[] => relatives.filter(({ parent_id }) => parent_id === id);
    const below = (id: string): string[] => childrenOf(id).flatMap((child) => [child.id, ...below(child.id)]);
    const total = (of: string[], part: "own" | "jobs") =>
      of.map((id) => spends.get(id)?.[part] ?? NO_SPEND).reduce(addSpend, NO_SPEND);

    const budgets = new Map<string | null, Grant>();
    const summaries: Conversation[] = [];
    for (const row of rows) {
      const { id, parent_id, state, created_at, updated_at } = row;
      const control = controlOf(row);
      const { grant_id, context } = control;
      if (grant_id !== null && !budgets.has(grant_id)) budgets.set(grant_id, await grants.get(db, grant_id));
      const family = below(id);
      const parts = { own: total([id], "own"), subagents: total(family, "own"), jobs: total([id, ...family], "jobs") };
      summaries.push({
        id,
        parent_id,
        project_id: control.project_id,
        title: control.title ?? UNTITLED,
        model: control.model,
        agent_type: control.lineage?.agent_type ?? null,
        state,
        auto: control.auto,
        can_retry: control.halted !== null && control.halted !== "stopped",
        queued_messages: control.inbox.length,
        live_subagents: childrenOf(id).filter((child) => !hasEnded(child.state)).length,
        context_usage: {
          context_tokens: context.tokens,
          context_limit: context.limit,
          context_percent: context.limit ? Math.min(100, Math.round((1000 * context.tokens) / context.limit) / 10) : 0,
          compacted: context.compacted,
        },
        spent: { ...Object.values(parts).reduce(addSpend), ...parts },
        budget: budgets.get(grant_id) ?? null,
        seq: control.seq,
        created_at,
        updated_at,
      });
    }
    return summaries;
  }

  return {
    many,
    async one(db: Db, id: string): Promise<Conversation> {
      const [summary] = await many(db, [await readRow(db, id)]);
      if (!summary) throw notFound("conversation", id);
      return summary;
    },
  };
}
