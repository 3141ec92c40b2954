/** The monthly ceiling of a person. It holds beside any grant, for all that they and their agents start. */
import { formatCeiling } from "../../core/models/format-spend.ts";
import { hasRole } from "../../core/people/roles.ts";
import type { Budget } from "../../core/schemas.ts";
import type { Bus } from "../../queue/bus.ts";
import { fromJson } from "../../storage/json.ts";
import { afterCommit, type Db, type Tx } from "../../storage/store.ts";
import { ModelFailure } from "../failure.ts";
import { type Amount, amountOf, type Charge, fitsIn, minus, sum } from "./amount.ts";
import type { Callee } from "./callee.ts";
import { ceilingColumns, usedOf } from "./grants.ts";
import { announceRoom, monthOf, spendOf } from "./ledger.ts";
import { ceilingOf, isFirm, NO_CEILING, type Room, reservedBy, UNLIMITED } from "./room.ts";
import { roomWanted } from "./topics.ts";

export async function spentInMonth(db: Db, personId: string, now: number): Promise<Amount> {
  const rows = db.selectFrom("spend").selectAll().where("person_id", "=", personId).where("month", "=", monthOf(now));
  return sum((await rows.execute()).map((row) => usedOf(spendOf(row))));
}

/** What is left of a person's month, before reservations. */
export async function unspentInMonth(db: Db, personId: string, now: number): Promise<Amount> {
  const row = await db.selectFrom("people").select("monthly_ceiling").where("id", "=", personId).executeTakeFirst();
  if (!row?.monthly_ceiling) return UNLIMITED;
  return minus(ceilingOf(ceilingColumns(fromJson(row.monthly_ceiling))), await spentInMonth(db, personId, now));
}

export interface MonthlyTerms {
  personId: string;
  name: string;
  maySpend: boolean;
  ceiling: Budget | null;
}

/** Nobody else reserves for this person until the transaction ends. */
export async function lockMonthlyTerms(tx: Tx, personId: string): Promise<MonthlyTerms> {
  const { name, role, revoked_at, monthly_ceiling } = await tx
    .updateTable("people")
    .set((eb) => ({ number: eb.ref("number") }))
    .where("id", "=", personId)
    .returningAll()
    .executeTakeFirstOrThrow();
  return {
    personId,
    name: fromJson(name),
    maySpend: revoked_at === null && hasRole(role, "member"),
    ceiling: monthly_ceiling && fromJson(monthly_ceiling),
  };
}

/** A model with no known price would slip past a ceiling in dollars, unless one in tokens holds it instead. */
export const monthCoversUnpriced = ({ ceiling }: MonthlyTerms): boolean =>
  ceiling?.usd === undefined || ceiling.tokens !== undefined;

const short = (message: string): Room => ({
  type: "short",
  failure: new ModelFailure("budget", message, { needsOwner: true }),
});

export async function findMonthlyRoom(
  tx: Tx,
  terms: MonthlyTerms,
  { callee, worstCase }: { callee: Callee; worstCase: Charge },
  now: number,
): Promise<Room> {
  const { personId, name, maySpend, ceiling } = terms;
  if (!maySpend) return short(`${name} is no longer a member of this workbench, so nothing more is spent for them.`);
  if (!ceiling) return NO_CEILING;
  if (callee.type !== "app" && worstCase.usd === null && !monthCoversUnpriced(terms)) {
    return short(
      `The price of ${callee.id} is unknown, so ${name}'s monthly ceiling in dollars can't limit it. An owner can set its price, or add a ceiling in tokens, in Settings.`,
    );
  }
  // Settling moves an amount from a reservation to spend without the lock. Read in this order, it is never missed.
  const reservations = await tx.selectFrom("reservations").selectAll().where("person_id", "=", personId).execute();
  const unspent = await unspentInMonth(tx, personId, now);
  const need = amountOf(worstCase);
  if (!fitsIn(need, minus(unspent, reservedBy(reservations.filter((row) => isFirm(row, now)))))) {
    return short(
      `${name}'s monthly ceiling of ${formatCeiling(ceiling)} can't cover another call. It starts again on the first of next month, or an owner can raise it in Settings.`,
    );
  }
  const left = minus(unspent, reservedBy(reservations));
  return fitsIn(need, left) ? { type: "enough", left } : { type: "reserved" };
}

/** Makes all that spends for a person hand back what it has reserved, and so read their terms again. */
export function announceNewTerms(tx: Tx, bus: Bus, personId: string): void {
  announceRoom(tx, bus, personId);
  afterCommit(tx, () => bus.publish(roomWanted, personId));
}
