export type JobsTables = Record<never, never>;
