import { Mutex } from "async-mutex";
import type { Platform } from "../../platform/platform.ts";
import { afterCommit, type Tx } from "../../storage/store.ts";
import { amountOf, type Charge, fitsIn, minus, NOTHING, plus } from "./amount.ts";
import { loadTree } from "./grants.ts";
import { createReservation, type Spare, type Wanted } from "./reservation.ts";
import { conversationWaits, LOOK_AGAIN_MS, type RightOfWay, watchRightOfWay } from "./right-of-way.ts";
import { roomChanged, roomWanted } from "./topics.ts";

export interface AccountOptions {
  /** A conversation's or a job slice's id: what `takeOver` is called with. */
  holderId: string;
  /** Null spends without a ceiling. */
  grantId: string | null;
  /** For a job: the conversation that pays for it, if any. */
  conversationId?: string | null;
  jobId?: string | null;
  /** How many calls to reserve for at once. A job passes about twice its concurrency. */
  block?: number;
}

/** How a call ended: with a reply whose charge the caller will settle, or failed, at a cost or at none. */
export type CallEnd = { type: "replied"; charge: Charge } | { type: "failed"; charge: Charge | null };

export interface Account {
  /** For `models.call` alone. Sets a call's worst case aside, and returns the function that ends the call. */
  reserve(model: string, worstCase: Charge, signal: AbortSignal): Promise<(end: CallEnd) => void>;
  /**
   * Records charges as spent, in the transaction that stores their results: by default all so far. The charges of
   * calls that failed or were aborted are always included. Transactions that settle one account must not overlap.
   */
  settle(tx: Tx, charges?: Charge[]): Promise<void>;
  /** Settles all that is left and frees the reservation, in `tx` or else in its own. Call it in a `finally`. */
  close(tx?: Tx): Promise<void>;
}

/** The stored reservation always equals `free`, plus the worst cases in flight, plus the unsettled charges. */
export function openAccount(platform: Platform, options: AccountOptions): Account {
  const { store, bus, clock, log } = platform;
  const { holderId, grantId, jobId = null, block = 1 } = options;
  const reservation = createReservation(platform, {
    holder_id: holderId,
    grant_id: grantId,
    conversation_id: options.conversationId ?? null,
    job_id: jobId,
  });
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
    if (resizing.isLocked() || free.tokens <= 0) return;
    resizing
      .runExclusive(async () => (reservation.exists() ? writeWithSpare(reservation.handBack) : undefined))
      .catch((error: unknown) => log.warn({ err: error }, "A reservation could not be handed back"));
  }

  async function joinTree(): Promise<void> {
    if (grantId === null || subscriptions.length > 0) return;
    rootId = (await loadTree(store.db, grantId)).rootId;
    subscriptions = [
      bus.subscribe(roomChanged, (root) => root === rootId && wake?.()),
      bus.subscribe(roomWanted, (root) => {
        if (root !== rootId) return;
        othersAreShort = true;
        shareSpare();
      }),
    ];
    if (jobId === null) return;
    rightOfWay = watchRightOfWay(platform, rootId, () => wake?.());
    subscriptions.push(rightOfWay.close);
  }

  const canStart = (worstCase: Charge): boolean =>
    fitsIn(amountOf(worstCase), free) && reservation.covers(worstCase) && !rightOfWay?.isTaken();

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

  async function makeRoom(wanted: Wanted, signal: AbortSignal): Promise<void> {
    await joinTree();
    let claimedIn: string | undefined;
    try {
      while (!canStart(wanted.worstCase)) {
        signal.throwIfAborted();
        const news = new AbortController();
        const woken = (): void => news.abort();
        wake = woken;
        if ((await extend(wanted)) || rootId === null) continue;
        if (jobId === null) {
          claimedIn = rootId;
          bus.publish(conversationWaits, { root_id: rootId, holder_id: holderId, waits: true });
        }
        bus.publish(roomWanted, rootId);
        signal.addEventListener("abort", woken);
        if (!signal.aborted) await clock.sleep(LOOK_AGAIN_MS, news.signal).catch(() => {});
        signal.removeEventListener("abort", woken);
      }
    } finally {
      wake = undefined;
      if (claimedIn) bus.publish(conversationWaits, { root_id: claimedIn, holder_id: holderId, waits: false });
    }
  }

  function start(worstCase: Charge): (end: CallEnd) => void {
    free = minus(free, amountOf(worstCase));
    inFlight.add(worstCase);
    return ({ type, charge }) => {
      if (!inFlight.delete(worstCase)) return;
      free = plus(free, minus(amountOf(worstCase), charge ? amountOf(charge) : NOTHING));
      if (charge) unsettled.set(charge, { failed: type === "failed" });
      wake?.();
      if (othersAreShort) shareSpare();
    };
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

  return {
    async reserve(model, worstCase, signal) {
      if (!resizing.isLocked() && canStart(worstCase)) return start(worstCase);
      return resizing.runExclusive(async () => {
        await makeRoom({ model, worstCase, calls: block }, signal);
        return start(worstCase);
      });
    },

    settle: (tx, charges) => reservation.settle(tx, claim(tx, charges)),

    close: (tx) =>
      tx
        ? closeIn(tx)
        : resizing.runExclusive(async () => (reservation.exists() ? store.write(closeIn).finally(reset) : reset())),
  };
}
