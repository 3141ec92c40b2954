import { once, setMaxListeners } from "node:events";
import { Semaphore } from "async-mutex";
import { LRUCache } from "lru-cache";
import type { Platform } from "../../platform/platform.ts";
import { defineTopic } from "../../queue/bus.ts";
import { type Amount, minus } from "./amount.ts";
import { loadTree, usedOf, withSpend } from "./grants.ts";
import { unspentInMonth } from "./monthly.ts";
import { ceilingOf } from "./room.ts";

/** What a call is billed beyond what its request allows, such as a hidden prompt or unlimited reasoning. */
export interface Excess {
  input: number;
  output: number;
  /** For an app: the dollars beyond its declared cost. */
  usd?: number;
}

export const NO_EXCESS: Excess = { input: 0, output: 0 };
/** The excess that a ceiling must have room for, for each further call that is sent before any bill has been seen. */
export const ASSUMED_EXCESS: Excess = { input: 0, output: 16_384 };
/** Excess varies from call to call, so later calls reserve this many times the largest so far. */
const MARGIN = 2;
/** With room for this many calls at once, none has to wait. */
const PLENTY = 1024;

const billSeen = defineTopic<{ key: string; excess: Excess }>("bill-seen");

/** A model or an app under a budget. */
interface Scope {
  /** The root grant, or without one, the person. */
  pool: string;
  grantId: string | null;
  personId: string | null;
  model: string;
}

type Release = () => void;

export type FirstCalls = ReturnType<typeof createFirstCalls>;

/**
 * A reservation holds only if the server keeps to the request's limits, and only a bill shows whether it does. So under
 * each budget, a model's calls are held to a few at a time until the first has been billed. What that shows is told to
 * the other processes. One that missed it finds out in the same way.
 */
export function createFirstCalls({ bus, clock, slots, store }: Platform) {
  const largest = new LRUCache<string, Required<Excess>>({ max: 10_000 });
  /** Aborted by the first bill. */
  const firstBills = new LRUCache<string, AbortController>({ max: 10_000 });
  const gates = new Map<string, { places: Semaphore; limit: number; users: number }>();
  let arrivals = 0;

  const keyOf = ({ pool, model }: Scope): string => `${pool} ${model}`;

  /** What is unspent under each ceiling that holds, by the id of its person or grant. */
  async function unspentUnder({ grantId, personId }: Scope): Promise<Map<string, Amount>> {
    const unspent = new Map<string, Amount>();
    if (personId !== null) unspent.set(personId, await unspentInMonth(store.db, personId, clock.now()));
    for (const { grant, spent } of grantId === null
      ? []
      : await withSpend(store.db, await loadTree(store.db, grantId))) {
      unspent.set(grant.id, minus(ceilingOf(grant), usedOf(spent)));
    }
    return unspent;
  }

  /** Returns whether it is news. */
  function remember(key: string, { input, output, usd = 0 }: Excess): boolean {
    const known = largest.get(key);
    if (known && input <= known.input && output <= known.output && usd <= known.usd) return false;
    largest.set(key, {
      input: Math.max(input, known?.input ?? 0),
      output: Math.max(output, known?.output ?? 0),
      usd: Math.max(usd, known?.usd ?? 0),
    });
    firstBills.get(key)?.abort();
    firstBills.delete(key);
    return true;
  }
  bus.subscribe(billSeen, ({ key, excess }) => void remember(key, excess));

  /** Takes one of a gate's places, in this process and then among all processes. */
  async function pass(name: string, limit: number, signal: AbortSignal, held: Release[]): Promise<void> {
    signal.throwIfAborted();
    const gate = gates.get(name) ?? { places: new Semaphore(limit), limit, users: 0 };
    gates.set(name, gate);
    gate.users++;
    // Last in, first out, so that a retry doesn't queue behind every other item and a dead provider is soon known.
    const place = gate.places.acquire(1, ++arrivals);
    held.push(() => {
      void place.then(([, release]) => release());
      if (--gate.users === 0) gates.delete(name);
    });
    await Promise.race([place, once(signal, "abort")]);
    signal.throwIfAborted();
    held.push(await slots.acquire(name, gate.limit, signal));
  }

  return {
    /** What a call has to reserve beyond its request's limits. */
    allowance(scope: Scope): Excess {
      const { input, output, usd = 0 } = largest.get(keyOf(scope)) ?? NO_EXCESS;
      return { input: MARGIN * input, output: MARGIN * output, usd: MARGIN * usd };
    },

    isBilled: (scope: Scope): boolean => largest.has(keyOf(scope)),

    /** The excess may be below zero, where a call kept to its limits. */
    record(scope: Scope, excess: Excess): void {
      const key = keyOf(scope);
      if (remember(key, excess)) bus.publish(billSeen, { key, excess });
    },

    /**
     * Waits for the model's first bill, or until this call may go ahead without it. One call always may, and one more
     * for each `assumedCost` that every ceiling still has room for. Release it when the call has ended.
     */
    async admit(scope: Scope, assumedCost: Amount, signal: AbortSignal): Promise<Release> {
      const key = keyOf(scope);
      const firstBill = firstBills.get(key) ?? new AbortController();
      firstBills.set(key, firstBill);
      setMaxListeners(0, firstBill.signal);
      const over = AbortSignal.any([signal, firstBill.signal]);
      const held: Release[] = [];
      const release = (): void => {
        for (const free of held.splice(0).reverse()) free();
      };
      try {
        for (const [id, unspent] of await unspentUnder(scope)) {
          const limit = 1 + timesIn(unspent, assumedCost);
          if (limit < PLENTY) await pass(`first calls ${id} ${scope.model}`, limit, over, held);
        }
      } catch (error) {
        release();
        signal.throwIfAborted();
        if (!firstBill.signal.aborted) throw error;
      }
      return release;
    },
  };
}

/** A ceiling in calls plays no part, since no bill can pass it. */
const timesIn = (room: Amount, cost: Amount): number =>
  Math.max(0, Math.floor(Math.min(room.tokens / cost.tokens, cost.usd > 0 ? room.usd / cost.usd : Infinity)));
