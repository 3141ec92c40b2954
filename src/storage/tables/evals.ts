export type EvalsTables = Record<never, never>;
