import type { Migration } from "../migration.ts";

export const conversations: Migration = async () => {};
