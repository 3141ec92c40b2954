import type { Migration } from "../migration.ts";

export const results: Migration = async () => {};
