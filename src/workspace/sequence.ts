import type { Tx } from "../storage/store.ts";

/** Counts from 1 for each name. Transactions that use one name take turns. */
export async function nextNumber(tx: Tx, name: string): Promise<number> {
  const { last } = await tx
    .insertInto("sequences")
    .values({ name, last: 1 })
    .onConflict((on) => on.column("name").doUpdateSet((eb) => ({ last: eb("sequences.last", "+", 1) })))
    .returning("last")
    .executeTakeFirstOrThrow();
  return last;
}
