import type { ColumnBuilderCallback } from "kysely";
import type { Migration } from "./migration.ts";

const count: ColumnBuilderCallback = (column) => column.notNull().defaultTo(0);

/** Earlier calls were not counted. No ceiling in calls covers them, since each counts from when it is set. */
export const callCeilings: Migration = async (schema) => {
  await schema.alterTable("grants").addColumn("calls", "bigint").execute();
  await schema.alterTable("reservations").addColumn("calls", "bigint", count).execute();
  for (const column of ["calls", "unpriced_calls", "unconfirmed_calls"]) {
    await schema.alterTable("spend").addColumn(column, "bigint", count).execute();
  }
};
