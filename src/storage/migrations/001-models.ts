import type { Migration } from "../migration.ts";

export const models: Migration = async () => {};
