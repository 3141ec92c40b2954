import { formatCount, plural } from "../../core/format.ts";
import type { Tx } from "../../storage/store.ts";
import { ModelFailure } from "../failure.ts";
import { type Amount, fitsIn, least, minus, sum, times } from "./amount.ts";
import { type GrantTree, usedOf, withSpend } from "./grants.ts";

/** A reservation this old most likely belongs to a dead process. It still counts, but nobody waits for it. */
const STALE_MS = 30 * 60_000;

export const UNLIMITED: Amount = { usd: Infinity, tokens: Infinity, calls: Infinity };

export const ceilingOf = ({ usd, tokens, calls }: Record<keyof Amount, number | null>): Amount => ({
  usd: usd ?? UNLIMITED.usd,
  tokens: tokens ?? UNLIMITED.tokens,
  calls: calls ?? UNLIMITED.calls,
});

export type Room =
  | { type: "enough"; left: Amount }
  /** It would fit if open reservations came back unspent. */
  | { type: "reserved" }
  | { type: "short"; failure: ModelFailure };

export const NO_CEILING: Room = { type: "enough", left: UNLIMITED };

/** Whether `need` fits under every ceiling of a chain of grants. The caller holds the lock on its root. */
export async function findRoom(tx: Tx, tree: GrantTree, need: Amount, now: number): Promise<Room> {
  // Settling moves an amount from a reservation to spend without the lock. Read in this order, it is never missed.
  const reservations = await tx.selectFrom("reservations").selectAll().where("root_id", "=", tree.rootId).execute();
  let left = UNLIMITED;
  for (const { grant, spent } of await withSpend(tx, tree)) {
    const ceiling = ceilingOf(grant);
    const under = reservations.filter((row) => tree.isUnder(row.grant_id, grant));
    const firm = under.filter((row) => isFirm(row, now));
    const unspent = minus(ceiling, usedOf(spent));
    const atBest = minus(unspent, reservedBy(firm));
    if (!fitsIn(need, atBest)) return { type: "short", failure: shortfall(grant.id, ceiling, atBest, need) };
    left = least(left, minus(unspent, reservedBy(under)));
  }
  return fitsIn(need, left) ? { type: "enough", left } : { type: "reserved" };
}

/** Whether there is no use in waiting for a reservation to come back. */
export const isFirm = ({ firm, updated_at }: { firm: number; updated_at: number }, now: number): boolean =>
  firm === 1 || updated_at < now - STALE_MS;

/** The room under two ceilings that both hold. */
export function narrower(a: Room, b: Room): Room {
  if (a.type === "enough" && b.type === "enough") return { type: "enough", left: least(a.left, b.left) };
  return [a, b].find(({ type }) => type === "short") ?? { type: "reserved" };
}

export const reservedBy = (rows: Amount[]): Amount => sum(rows.map((row) => times(row, 1)));

const tokens = (amount: Amount): string => formatCount(amount.tokens);
const dollars = (usd: number, digits: number): string =>
  `$${usd > 0 && usd < 0.1 ? Number(usd.toPrecision(digits)) : usd.toFixed(digits)}`;

/** Shows as many digits as it takes to tell what is left from what is needed. */
function dollarShortfall(ceiling: number, left: number, need: number): string {
  let digits = 2;
  while (digits < 12 && dollars(left, digits) === dollars(need, digits)) digits++;
  return `The budget of ${dollars(ceiling, 2)} has ${dollars(left, digits)} left, and the next call could cost ${dollars(need, digits)}.`;
}

function shortfall(grantId: string, ceiling: Amount, room: Amount, need: Amount): ModelFailure {
  const left = times(room, 1);
  const failure = (message: string) => new ModelFailure("budget", message, { grantId, need, left });
  if (need.calls > room.calls) return failure(`The budget of ${plural(ceiling.calls, "call")} is used up.`);
  if (need.tokens <= room.tokens) return failure(dollarShortfall(ceiling.usd, left.usd, need.usd));
  return failure(
    `The budget of ${tokens(ceiling)} tokens has ${tokens(left)} left, and the next call could use ${tokens(need)}.`,
  );
}
