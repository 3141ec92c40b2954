import type { Selectable } from "kysely";
import { addSpend, NO_SPEND, type Spend } from "../../core/models/spend.ts";
import type { Bus } from "../../queue/bus.ts";
import { afterCommit, type Db, type Tx } from "../../storage/store.ts";
import type { Tables } from "../../storage/tables/index.ts";
import type { Payer } from "../../storage/tables/models.ts";
import { amountOf, type Charge, isNothing, sum, times } from "./amount.ts";
import { roomChanged, spendChanged } from "./topics.ts";

export const spendOf = (row: Selectable<Tables["spend"]>): Spend => ({
  usd: row.unpriced_tokens > 0 || row.unpriced_calls > 0 ? null : row.usd,
  priced_usd: row.usd,
  tokens: row.tokens,
  calls: row.calls,
  unconfirmed_usd: row.unconfirmed_usd,
  unconfirmed_tokens: row.unconfirmed_tokens,
  unconfirmed_calls: row.unconfirmed_calls,
});

type Totals = Omit<Tables["spend"], keyof Payer | "id" | "month">;

const NO_TOTALS: Totals = {
  usd: 0,
  tokens: 0,
  calls: 0,
  unpriced_tokens: 0,
  unpriced_calls: 0,
  unconfirmed_usd: 0,
  unconfirmed_tokens: 0,
  unconfirmed_calls: 0,
};

export const monthOf = (time: number): string => new Date(time).toISOString().slice(0, "YYYY-MM".length);

export async function recordSpend(tx: Tx, bus: Bus, payer: Payer, now: number, charges: Charge[]): Promise<void> {
  if (charges.length === 0) return;
  const total = (which: (charge: Charge) => boolean) => sum(charges.filter(which).map(amountOf));
  const unpriced = total((charge) => charge.usd === null);
  const unconfirmed = total((charge) => !charge.confirmed);
  await addTotals(tx, bus, payer, now, {
    ...total((charge) => charge.confirmed),
    // A call is known to have been sent, even where its cost is not known.
    calls: charges.length,
    unpriced_tokens: unpriced.tokens,
    unpriced_calls: unpriced.calls,
    unconfirmed_usd: unconfirmed.usd,
    unconfirmed_tokens: unconfirmed.tokens,
    unconfirmed_calls: 0,
  });
}

/** Adds to the payer's one row of spend, or for an added person, to that of the month. */
async function addTotals(tx: Tx, bus: Bus, payer: Payer, at: number, added: Totals): Promise<void> {
  const { holder_id, grant_id, root_id, conversation_id, job_id, person_id } = payer;
  const month = person_id && monthOf(at);
  const id = [holder_id, grant_id, conversation_id, ...(person_id ? [person_id, month] : [])].join("/");
  await tx
    .insertInto("spend")
    .values({ id, month, ...payer, ...added })
    .onConflict((conflict) =>
      conflict.column("id").doUpdateSet((eb) => ({
        usd: eb("spend.usd", "+", added.usd),
        tokens: eb("spend.tokens", "+", added.tokens),
        calls: eb("spend.calls", "+", added.calls),
        unpriced_calls: eb("spend.unpriced_calls", "+", added.unpriced_calls),
        unpriced_tokens: eb("spend.unpriced_tokens", "+", added.unpriced_tokens),
        unconfirmed_usd: eb("spend.unconfirmed_usd", "+", added.unconfirmed_usd),
        unconfirmed_tokens: eb("spend.unconfirmed_tokens", "+", added.unconfirmed_tokens),
        unconfirmed_calls: eb("spend.unconfirmed_calls", "+", added.unconfirmed_calls),
      })),
    )
    .execute();
  afterCommit(tx, () => bus.publish(spendChanged, { root_id, conversation_id, job_id }));
}

/** Each pool is a root grant or a person. */
export function announceRoom(tx: Tx, bus: Bus, ...pools: Array<string | null>): void {
  for (const pool of pools) if (pool !== null) afterCommit(tx, () => bus.publish(roomChanged, pool));
}

export async function takeOver(tx: Tx, bus: Bus, holderId: string): Promise<void> {
  const left = await tx.deleteFrom("reservations").where("holder_id", "=", holderId).returningAll().execute();
  for (const { id: _id, firm: _firm, updated_at, usd, tokens, calls, ...payer } of left) {
    const lost = times({ usd, tokens, calls }, 1);
    const unconfirmed = { unconfirmed_usd: lost.usd, unconfirmed_tokens: lost.tokens, unconfirmed_calls: lost.calls };
    if (!isNothing(lost)) await addTotals(tx, bus, payer, updated_at, { ...NO_TOTALS, ...unconfirmed });
    announceRoom(tx, bus, payer.root_id, payer.person_id);
  }
}

export interface ConversationSpend {
  own: Spend;
  /** Of the jobs that the conversation paid for. */
  jobs: Spend;
}

export async function spendByConversation(db: Db, ids: string[]): Promise<Map<string, ConversationSpend>> {
  const totals = new Map<string, ConversationSpend>();
  for (const row of await rowsWhere(db, "conversation_id", ids)) {
    if (row.conversation_id === null) continue;
    const total = totals.get(row.conversation_id) ?? { own: NO_SPEND, jobs: NO_SPEND };
    const part = row.job_id === null ? "own" : "jobs";
    totals.set(row.conversation_id, { ...total, [part]: addSpend(total[part], spendOf(row)) });
  }
  return totals;
}

export async function spendByJob(db: Db, ids: string[]): Promise<Map<string, Spend>> {
  const totals = new Map<string, Spend>();
  for (const row of await rowsWhere(db, "job_id", ids)) {
    if (row.job_id !== null) totals.set(row.job_id, addSpend(totals.get(row.job_id) ?? NO_SPEND, spendOf(row)));
  }
  return totals;
}

const rowsWhere = async (db: Db, column: "conversation_id" | "job_id", ids: string[]) =>
  ids.length === 0 ? [] : db.selectFrom("spend").selectAll().where(column, "in", ids).execute();
