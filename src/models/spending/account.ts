import type { Tx } from "../../storage/store.ts";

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

/** What one call cost. `usd` is null where the price is unknown. */
export interface Charge {
  usd: number | null;
  tokens: number;
  /** False where this is the worst case of a call whose real usage is unknown. */
  confirmed: boolean;
}

export interface Account {
  /**
   * Records charges as spent, in the transaction that stores their results: by default all so far. The charges of
   * calls that failed or were aborted are always included.
   */
  settle(tx: Tx, charges?: Charge[]): Promise<void>;
  /** Settles all that is left and frees the reservation, in `tx` or else in its own. Call it in a `finally`. */
  close(tx?: Tx): Promise<void>;
}
