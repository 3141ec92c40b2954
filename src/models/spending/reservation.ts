import { newId } from "../../core/ids.ts";
import type { Platform } from "../../platform/platform.ts";
import { afterCommit, type Tx } from "../../storage/store.ts";
import type { Payer } from "../../storage/tables/models.ts";
import { ModelFailure } from "../failure.ts";
import { type Amount, amountOf, type Charge, isNothing, least, minus, NOTHING, plus, sum, times } from "./amount.ts";
import type { Callee } from "./callee.ts";
import {
  coversUnpriced,
  loadTree,
  lockGrant,
  noCallCeilingMessage,
  personLimitsCalls,
  unpricedMessage,
} from "./grants.ts";
import { announceRoom, recordSpend } from "./ledger.ts";
import { findMonthlyRoom, lockMonthlyTerms, monthCoversUnpriced } from "./monthly.ts";
import { findRoom, NO_CEILING, narrower, type Room, UNLIMITED } from "./room.ts";

/**
 * A block's dollars and tokens last for many more calls than it was sized for, since few calls reach their worst case.
 * Where no ceiling counts calls, it holds this many times as many, so that they don't force a commit first.
 */
const CALLS_PER_WORST_CASE = 8;

export interface Wanted {
  callee: Callee;
  worstCase: Charge;
  /** How many such calls to reserve for, if there is ample room. */
  calls: number;
}

/** What an account no longer needs, and whether all that it keeps is already spent. */
export interface Spare {
  amount: Amount;
  firm: boolean;
}

export type Extension = { type: "granted"; amount: Amount } | Exclude<Room, { type: "enough" }>;

/** Which calls the ceilings can hold, besides those of a model whose price is known. */
interface Coverage {
  unpriced: boolean;
  apps: boolean;
}

/** Why the ceilings can't hold this call, if they can't. */
function refusalOf({ unpriced, apps }: Coverage, callee: Callee, worstCase: Charge): string | undefined {
  if (callee.type === "app") return apps ? undefined : noCallCeilingMessage(callee.name);
  return worstCase.usd !== null || unpriced ? undefined : unpricedMessage(callee.id);
}

export type Reservation = ReturnType<typeof createReservation>;

/**
 * An account's row in the database: what it may have spent that is not settled yet. Every change is relative,
 * so extending and settling can commit in either order.
 */
export function createReservation({ bus, clock }: Platform, owner: Omit<Payer, "root_id">, forAgent: boolean) {
  const id = newId("res");
  let stored: { payer: Payer; coverage: Coverage } | undefined;

  /** False if the holder has been taken over, which has counted the whole row as unconfirmed spend. */
  async function adjust(tx: Tx, by: Amount, firm?: boolean): Promise<boolean> {
    const { numUpdatedRows } = await tx
      .updateTable("reservations")
      .set((eb) => ({
        usd: eb("usd", "+", by.usd),
        tokens: eb("tokens", "+", by.tokens),
        calls: eb("calls", "+", by.calls),
        firm: firm === undefined ? undefined : Number(firm),
        updated_at: clock.now(),
      }))
      .where("id", "=", id)
      .executeTakeFirst();
    return numUpdatedRows > 0;
  }

  async function handBack(tx: Tx, { amount, firm }: Spare): Promise<void> {
    if (!stored) return;
    if (!(await adjust(tx, minus(NOTHING, amount), firm))) throw new Error("This account's holder has been taken over");
    if (!isNothing(amount)) announceRoom(tx, bus, stored.payer.root_id, owner.person_id);
  }

  async function add(tx: Tx, amount: Amount, rootId: string | null, coverage: Coverage): Promise<void> {
    const payer = { ...owner, root_id: rootId };
    const row = { id, ...payer, ...amount, firm: 0, updated_at: clock.now() };
    await (stored ? adjust(tx, amount, false) : tx.insertInto("reservations").values(row).execute());
    afterCommit(tx, () => {
      stored = { payer, coverage };
    });
  }

  return {
    exists: (): boolean => stored !== undefined,
    covers: (callee: Callee, charge: Charge): boolean =>
      stored !== undefined && !refusalOf(stored.coverage, callee, charge),
    handBack,

    /** Hands back what is spare, and reserves what is wanted if it fits. */
    async extend(tx: Tx, rootId: string | null, spare: Spare, wanted: Wanted): Promise<Extension> {
      if (rootId !== null) await lockGrant(tx, rootId);
      const month = owner.person_id === null ? undefined : await lockMonthlyTerms(tx, owner.person_id);
      await handBack(tx, spare);
      const inMonth = month ? await findMonthlyRoom(tx, month, wanted, clock.now()) : NO_CEILING;
      if (inMonth.type === "short") return inMonth;
      const tree = owner.grant_id === null ? undefined : await loadTree(tx, owner.grant_id);
      const coverage = {
        unpriced: (!tree || coversUnpriced(tree)) && (!month || monthCoversUnpriced(month)),
        apps: !forAgent || (!!tree && personLimitsCalls(tree)),
      };
      const refusal = refusalOf(coverage, wanted.callee, wanted.worstCase);
      if (refusal) return { type: "short", failure: new ModelFailure("budget", refusal, { grantId: tree?.rootId }) };
      const need = amountOf(wanted.worstCase);
      const room = narrower(inMonth, tree ? await findRoom(tx, tree, need, clock.now()) : NO_CEILING);
      if (room.type !== "enough") return room;
      // Half of what is left stays for others.
      const amount = plus(need, least(times(need, wanted.calls - 1), times(minus(room.left, need), 0.5)));
      if (room.left.calls === UNLIMITED.calls && wanted.calls > 1) amount.calls *= CALLS_PER_WORST_CASE;
      await add(tx, amount, rootId, coverage);
      return { type: "granted", amount };
    },

    async settle(tx: Tx, charges: Charge[]): Promise<void> {
      if (!stored || charges.length === 0) return;
      const held = await adjust(tx, minus(NOTHING, sum(charges.map(amountOf))));
      if (held) await recordSpend(tx, bus, stored.payer, clock.now(), charges);
    },

    async close(tx: Tx, charges: Charge[]): Promise<void> {
      if (!stored) return;
      const { numDeletedRows } = await tx.deleteFrom("reservations").where("id", "=", id).executeTakeFirst();
      if (numDeletedRows > 0) await recordSpend(tx, bus, stored.payer, clock.now(), charges);
      announceRoom(tx, bus, stored.payer.root_id, owner.person_id);
      afterCommit(tx, () => {
        stored = undefined;
      });
    },
  };
}
