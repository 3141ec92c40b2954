import type { Migration } from "../migration.ts";

export const transfer: Migration = async () => {};
