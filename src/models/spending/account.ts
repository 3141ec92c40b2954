import { Mutex } from "async-mutex";
import type { Platform } from "../../platform/platform.ts";
import { afterCommit, type Tx } from "../../storage/store.ts";
import { type Amount, amountOf, type Charge, fitsIn, isNothing, minus, NOTHING, plus } from "./amount.ts";
import type { Callee } from "./callee.ts";
import { ASSUMED_EXCESS, type Excess, type FirstCalls, NO_EXCESS } from "./first-calls.ts";
import { loadTree } from "./grants.ts";
import { createReservation, type Spare, type Wanted } from "./reservation.ts";
import { conversationWaits, LOOK_AGAIN_MS, type RightOfWay, watchRightOfWay } from "./right-of-way.ts";
import { roomChanged, roomWanted } from "./topics.ts";

export interface AccountOptions {
  /** A conversation's or a job slice's id: what `takeOver` is called with. */
  holderId: string;
  /** Null spends without a ceiling. */
  grantId: string | null;
  /** Whose monthly ceiling holds too; null for the first owner. */
  personId: string | null;
  /** For a job: the conversation that pays for it, if any. */
  conversationId?: string | null;
  jobId?: string | null;
  /** An agent may call an app only under a ceiling in calls. */
  forAgent?: boolean;
  /** How many calls to reserve for at once. A job passes about twice its concurrency. */
  block?: number;
}

/** How a call ended: with a reply whose charge the caller will settle, or failed, at a cost or at none. */
export type CallEnd = ({ type: "replied"; charge: Charge } | { type: "failed"; charge: Charge | null }) & {
  /** Where it reported its usage: how far that went beyond its request's limits. */
  excess?: Excess;
};

/** A call whose worst case has been set aside. */
export interface ReservedCall {
  worstCase: Charge;
  end(end: CallEnd): void;
}

export interface Account {
  /** For `models.call` and `reserveAppCall` alone. `worstCaseWith` prices the call, were it billed so much beyond its request's limits. */
  reserve(callee: Callee, worstCaseWith: (excess: Excess) => Charge, signal: AbortSignal): Promise<ReservedCall>;
  /**
   * Records charges as spent, in the transaction that stores their results: by default all so far. The charges of
   * calls that failed or were aborted are always included. Transactions that settle one account must not overlap.
   */
  settle(tx: Tx, charges?: Charge[]): Promise<void>;
  /** Settles all that is left and frees the reservation, in `tx` or else in its own. Call it in a `finally`. */
  close(tx?: Tx): Promise<void>;
}

/** An app that declares no cost could cost anything, so under a ceiling in dollars its first call goes alone. */
const assumedExcess = (callee: Callee): Excess =>
  callee.type === "app" && callee.maxCostUsd === null ? { ...ASSUMED_EXCESS, usd: Number.MAX_VALUE } : ASSUMED_EXCESS;

/** The stored reservation always equals `free`, plus the worst cases in flight, plus the unsettled charges. */
export function openAccount(platform: Platform, firstCalls: FirstCalls, options: AccountOptions): Account {
  const { store, bus, clock, log } = platform;
  const { holderId, grantId, personId = null, jobId = null, block = 1 } = options;
  const reservation = createReservation(
    platform,
    {
      holder_id: holderId,
      grant_id: grantId,
      conversation_id: options.conversationId ?? null,
      job_id: jobId,
      person_id: personId,
    },
    options.forAgent ?? false,
  );
  let free = NOTHING;
  const inFlight = new Set<Charge>();
  const unsettled = new Map<Charge, { failed: boolean; settledIn?: Tx }>();

  let rootId: string | null = null;
  let subscriptions: Array<() => void> = [];
  let rightOfWay: RightOfWay | undefined;
  let othersAreShort = false;
  let wake: (() => void) | undefined;
  /** Changes to the size of the reservation take turns, and while one is due no call starts. */
  const resizing = new Mutex();

  async function writeWithSpare<T>(work: (tx: Tx, spare: Spare) => Promise<T>): Promise<T> {
    const spare = { amount: free, firm: inFlight.size === 0 };
    free = NOTHING;
    return store
      .write((tx) => work(tx, spare))
      .catch((error: unknown) => {
        free = plus(free, spare.amount);
        throw error;
      });
  }

  function shareSpare(): void {
    if (resizing.isLocked() || isNothing(free)) return;
    resizing
      .runExclusive(async () => (reservation.exists() ? writeWithSpare(reservation.handBack) : undefined))
      .catch((error: unknown) => log.warn({ err: error }, "A reservation could not be handed back"));
  }

  /** What it shares room with: its person's month, and its tree of grants. */
  const pools = (): string[] => [personId, rootId].filter((pool) => pool !== null);

  function joinPools(): void {
    const [widest] = pools();
    if (widest === undefined || subscriptions.length > 0) return;
    subscriptions = [
      bus.subscribe(roomChanged, (pool) => pools().includes(pool) && wake?.()),
      bus.subscribe(roomWanted, (pool) => {
        if (!pools().includes(pool)) return;
        othersAreShort = true;
        shareSpare();
      }),
    ];
    if (jobId === null) return;
    rightOfWay = watchRightOfWay(platform, widest, () => wake?.());
    subscriptions.push(rightOfWay.close);
  }

  const canStart = (callee: Callee, worstCase: Charge): boolean =>
    fitsIn(amountOf(worstCase), free) && reservation.covers(callee, worstCase) && !rightOfWay?.isTaken();

  /** Returns whether the reservation grew. A job that has to give way only hands back what it can. */
  async function extend(wanted: Wanted): Promise<boolean> {
    if (rightOfWay?.isTaken()) return writeWithSpare(reservation.handBack).then(() => false);
    const extension = await writeWithSpare((tx, spare) => reservation.extend(tx, rootId, spare, wanted));
    if (extension.type === "short") throw extension.failure;
    if (extension.type === "reserved") return false;
    free = plus(free, extension.amount);
    othersAreShort = false;
    return true;
  }

  /** Returns the worst case that now fits. It can grow during the wait, as other calls are billed. */
  async function makeRoom(callee: Callee, worstCaseNow: () => Charge, signal: AbortSignal): Promise<Charge> {
    joinPools();
    const [widest] = pools();
    let claimedIn: string | undefined;
    try {
      for (;;) {
        const worstCase = worstCaseNow();
        if (canStart(callee, worstCase)) return worstCase;
        signal.throwIfAborted();
        const news = new AbortController();
        const woken = (): void => news.abort();
        wake = woken;
        if ((await extend({ callee, worstCase, calls: block })) || widest === undefined) continue;
        if (jobId === null) {
          claimedIn = widest;
          bus.publish(conversationWaits, { root_id: widest, holder_id: holderId, waits: true });
        }
        for (const pool of pools()) bus.publish(roomWanted, pool);
        signal.addEventListener("abort", woken);
        if (!signal.aborted) await clock.sleep(LOOK_AGAIN_MS, news.signal).catch(() => {});
        signal.removeEventListener("abort", woken);
      }
    } finally {
      wake = undefined;
      if (claimedIn) bus.publish(conversationWaits, { root_id: claimedIn, holder_id: holderId, waits: false });
    }
  }

  function start(worstCase: Charge): ReservedCall {
    free = minus(free, amountOf(worstCase));
    inFlight.add(worstCase);
    function end({ type, charge }: CallEnd): void {
      if (!inFlight.delete(worstCase)) return;
      free = plus(free, minus(amountOf(worstCase), charge ? amountOf(charge) : NOTHING));
      if (charge) unsettled.set(charge, { failed: type === "failed" });
      wake?.();
      if (othersAreShort) shareSpare();
    }
    return { worstCase, end };
  }

  /** Marks charges as settled by `tx`. If it rolls back, they are simply still there for the next. */
  function claim(tx: Tx, only?: Charge[]): Charge[] {
    const named = only && new Set(only);
    const claimed: Charge[] = [];
    for (const [charge, state] of unsettled) {
      if (state.settledIn === tx || (named && !named.has(charge) && !state.failed)) continue;
      state.settledIn = tx;
      claimed.push(charge);
    }
    afterCommit(tx, () => {
      for (const charge of claimed) unsettled.delete(charge);
    });
    return claimed;
  }

  async function closeIn(tx: Tx): Promise<void> {
    await reservation.close(tx, [...claim(tx), ...inFlight]);
    afterCommit(tx, reset);
  }

  function reset(): void {
    free = NOTHING;
    inFlight.clear();
    rightOfWay = undefined;
    for (const unsubscribe of subscriptions.splice(0)) unsubscribe();
  }

  async function setAside(callee: Callee, worstCaseNow: () => Charge, signal: AbortSignal): Promise<ReservedCall> {
    const atOnce = !resizing.isLocked() && worstCaseNow();
    if (atOnce && canStart(callee, atOnce)) return start(atOnce);
    return resizing.runExclusive(async () => start(await makeRoom(callee, worstCaseNow, signal)));
  }

  return {
    async reserve(callee, worstCaseWith, signal) {
      if (grantId !== null) rootId ??= (await loadTree(store.db, grantId)).rootId;
      const pool = rootId ?? personId;
      if (pool === null) return setAside(callee, () => worstCaseWith(NO_EXCESS), signal);
      const under = { pool, grantId, personId, model: callee.id };
      // A conversation makes one call at a time anyway, and must not wait for a job's.
      const mustWait = jobId !== null && !firstCalls.isBilled(under);
      const assumedCost = (): Amount => amountOf(worstCaseWith(assumedExcess(callee)));
      const release = mustWait ? await firstCalls.admit(under, assumedCost(), signal) : () => {};
      const worstCaseNow = (): Charge => worstCaseWith(firstCalls.allowance(under));
      const { worstCase, end } = await setAside(callee, worstCaseNow, signal).catch((error: unknown) => {
        release();
        throw error;
      });
      return {
        worstCase,
        end(callEnd) {
          const { type, excess = NO_EXCESS } = callEnd;
          // A failure that kept to its limits may have generated nothing, and so shows nothing.
          if (type === "replied" || excess.input > 0 || excess.output > 0) firstCalls.record(under, excess);
          end(callEnd);
          release();
        },
      };
    },

    settle: (tx, charges) => reservation.settle(tx, claim(tx, charges)),

    close: (tx) =>
      tx
        ? closeIn(tx)
        : resizing.runExclusive(async () => (reservation.exists() ? store.write(closeIn).finally(reset) : reset())),
  };
}
