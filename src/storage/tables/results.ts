export type ResultsTables = Record<never, never>;
