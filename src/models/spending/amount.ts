/** Dollars, tokens and calls together, since a ceiling may be set in any of them. */
export interface Amount {
  usd: number;
  tokens: number;
  calls: number;
}

export const NOTHING: Amount = { usd: 0, tokens: 0, calls: 0 };

/** Sums of prices pick up rounding errors, which must not decide whether a call fits. */
const USD_TOLERANCE = 1e-12;

export const plus = (a: Amount, b: Amount): Amount => ({
  usd: a.usd + b.usd,
  tokens: a.tokens + b.tokens,
  calls: a.calls + b.calls,
});
export const minus = (a: Amount, b: Amount): Amount => ({
  usd: a.usd - b.usd,
  tokens: a.tokens - b.tokens,
  calls: a.calls - b.calls,
});
export const sum = (amounts: Amount[]): Amount => amounts.reduce(plus, NOTHING);

export const least = (a: Amount, b: Amount): Amount => ({
  usd: Math.min(a.usd, b.usd),
  tokens: Math.min(a.tokens, b.tokens),
  calls: Math.min(a.calls, b.calls),
});

/** Never below nothing. */
export const times = ({ usd, tokens, calls }: Amount, factor: number): Amount => ({
  usd: Math.max(0, usd * factor),
  tokens: Math.max(0, Math.floor(tokens * factor)),
  calls: Math.max(0, Math.floor(calls * factor)),
});

export const fitsIn = (need: Amount, room: Amount): boolean =>
  need.usd <= room.usd + USD_TOLERANCE && need.tokens <= room.tokens && need.calls <= room.calls;

export const isNothing = (amount: Amount): boolean => fitsIn(amount, NOTHING);

/** What one call cost. */
export interface Charge {
  /** Null where the price is unknown. */
  usd: number | null;
  tokens: number;
  /** False where this is the worst case of a call whose real usage is unknown. */
  confirmed: boolean;
}

export const amountOf = ({ usd, tokens }: Charge): Amount => ({ usd: usd ?? 0, tokens, calls: 1 });

/** A call that was sent and refused. It is a new object each time, because an account tells charges apart by identity. */
export const freeCall = (): Charge => ({ usd: 0, tokens: 0, confirmed: true });
