export type WorkspaceTables = Record<never, never>;
