import type { Platform } from "../../platform/platform.ts";
import { afterCommit, type Tx } from "../../storage/store.ts";
import { amountOf, type Charge, fitsIn, minus, NOTHING, plus } from "./amount.ts";
import { loadTree } from "./grants.ts";
import { createReservation, type Spare } from "./reservation.ts";
import { roomChanged, roomWanted } from "./topics.ts";

/** The bus can miss a message, so whoever waits for room also looks again this often. */
const LOOK_AGAIN_MS = 5000;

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
export type Outcome = { type: "replied"; charge: Charge } | { type: "failed"; charge: Charge | null };

export interface Account {
  /** For `models.call` alone. Sets a call's worst case aside, and returns the function that ends the call. */
  reserve(model: string, worstCase: Charge, signal: AbortSignal): Promise<(outcome: Outcome) => void>;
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
  const { grantId, block = 1 } = options;
  const reservation = createReservation(platform, {
    holder_id: options.holderId,
    grant_id: grantId,
    conversation_id: options.conversationId ?? null,
    job_id: options.jobId ?? null,
  });
  let free = NOTHING;
  const inFlight = new Set<Charge>();
  const unsettled = new Map<Charge, { failed: boolean; settledIn?: Tx }>();

  let rootId: string | null = null;
  let subscriptions: Array<() => void> = [];
  let othersAreShort = false;
  let wake: (() => void) | undefined;
  let waiting = 0;
  let line: Promise<unknown> = Promise.resolve();

  /** Changes to the size of the reservation take turns, and while one is due no call starts. */
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    waiting++;
    const result = line.then(work).finally(() => waiting--);
    line = result.catch(() => {});
    return result;
  }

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
    if (waiting > 0 || free.tokens <= 0) return;
    inTurn(async () => (reservation.exists() ? writeWithSpare(reservation.handBack) : undefined)).catch(
      (error: unknown) => log.warn({ err: error }, "A reservation could not be handed back"),
    );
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
  }

  const canStart = (worstCase: Charge): boolean => fitsIn(amountOf(worstCase), free) && reservation.covers(worstCase);

  async function makeRoom(model: string, worstCase: Charge, signal: AbortSignal): Promise<void> {
    await joinTree();
    while (!canStart(worstCase)) {
      signal.throwIfAborted();
      const news = new AbortController();
      const woken = () => news.abort();
      wake = woken;
      const wanted = { model, worstCase, calls: block };
      const extension = await writeWithSpare((tx, spare) => reservation.extend(tx, rootId, spare, wanted));
      if (extension.type === "short") throw extension.failure;
      if (extension.type === "granted") {
        free = plus(free, extension.amount);
        othersAreShort = false;
      } else if (rootId !== null) {
        bus.publish(roomWanted, rootId);
        signal.addEventListener("abort", woken);
        if (!signal.aborted) await clock.sleep(LOOK_AGAIN_MS, news.signal).catch(() => {});
        signal.removeEventListener("abort", woken);
      }
    }
  }

  function start(worstCase: Charge): (outcome: Outcome) => void {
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
    for (const unsubscribe of subscriptions.splice(0)) unsubscribe();
  }

  return {
    async reserve(model, worstCase, signal) {
      if (waiting === 0 && canStart(worstCase)) return start(worstCase);
      return inTurn(async () => {
        await makeRoom(model, worstCase, signal).finally(() => {
          wake = undefined;
        });
        return start(worstCase);
      });
    },

    settle: (tx, charges) => reservation.settle(tx, claim(tx, charges)),

    close: (tx) =>
      tx ? closeIn(tx) : inTurn(async () => (reservation.exists() ? store.write(closeIn).finally(reset) : reset())),
  };
}
