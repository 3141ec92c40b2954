/** Dollars and tokens together, since a ceiling may be set in either. */
export interface Amount {
  usd: number;
  tokens: number;
}

export const NOTHING: Amount = { usd: 0, tokens: 0 };

/** Sums of prices pick up rounding errors, which must not decide whether a call fits. */
const USD_TOLERANCE = 1e-12;

export const plus = (a: Amount, b: Amount): Amount => ({ usd: a.usd + b.usd, tokens: a.tokens + b.tokens });
export const minus = (a: Amount, b: Amount): Amount => ({ usd: a.usd - b.usd, tokens: a.tokens - b.tokens });
export const sum = (amounts: Amount[]): Amount => amounts.reduce(plus, NOTHING);

export const least = (a: Amount, b: Amount): Amount => ({
  usd: Math.min(a.usd, b.usd),
  tokens: Math.min(a.tokens, b.tokens),
});

/** Never below nothing. */
export const times = ({ usd, tokens }: Amount, factor: number): Amount => ({
  usd: Math.max(0, usd * factor),
  tokens: Math.max(0, Math.floor(tokens * factor)),
});

export const fitsIn = (need: Amount, room: Amount): boolean =>
  need.usd <= room.usd + USD_TOLERANCE && need.tokens <= room.tokens;

/** What one call cost. */
export interface Charge {
  /** Null where the price is unknown. */
  usd: number | null;
  tokens: number;
  /** False where this is the worst case of a call whose real usage is unknown. */
  confirmed: boolean;
}

export const amountOf = ({ usd, tokens }: Charge): Amount => ({ usd: usd ?? 0, tokens });
