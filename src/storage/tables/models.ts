export type ModelsTables = Record<never, never>;
