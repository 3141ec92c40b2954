import type { Migration } from "../migration.ts";

export const workspace: Migration = async () => {};
