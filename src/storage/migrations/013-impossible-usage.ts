import { sql } from "kysely";
import type { Migration } from "./migration.ts";

/** No call uses this many tokens. Broken servers report 2³¹−1, 2³²−1 or 2⁶⁴−1. */
const IMPOSSIBLE_FOR_A_CALL = 1e9;
/** A sum of real calls stays far below this, and a sum much above it is no longer exact. */
const IMPOSSIBLE_FOR_A_SUM = 1e15;

const outside = (columns: string[], limit: number) =>
  sql.raw(columns.map((column) => `${column} not between -${limit} and ${limit}`).join(" or "));

/** Earlier versions stored whatever usage a server reported, and could then not read it back. It becomes unknown. */
export const impossibleUsage: Migration = async (_schema, _types, execute) => {
  const ofCall = outside(["input_tokens", "output_tokens"], IMPOSSIBLE_FOR_A_CALL);
  await execute(
    sql`update cells set judge_cost_usd = null where score_key in (select key from scores where ${ofCall})`,
  );
  for (const table of ["outputs", "scores", "cells"]) {
    await execute(
      sql`update ${sql.table(table)} set input_tokens = 0, output_tokens = 0, cost_usd = null where ${ofCall}`,
    );
  }

  // A conversation takes the size of its context from the last reply's usage. Its next reply measures it again.
  const ofSum = outside(["tokens", "unconfirmed_tokens"], IMPOSSIBLE_FOR_A_SUM);
  const ids = sql`select conversation_id from spend where (${ofSum}) and job_id is null`;
  for (const { id, control } of await execute(sql<{ id: string; control: string }>`
    select id, control from conversations where id in (${ids})`)) {
    const state: { context: { tokens: number } } = JSON.parse(control);
    if (state.context.tokens > IMPOSSIBLE_FOR_A_CALL) state.context.tokens = 0;
    await execute(sql`update conversations set control = ${JSON.stringify(state)} where id = ${id}`);
  }
  for (const { id, seq, event } of await execute(sql<{ id: string; seq: number; event: string }>`
    select conversation_id as id, seq, event from conversation_events where conversation_id in (${ids})`)) {
    const fields: { context_tokens?: number } = JSON.parse(event);
    if ((fields.context_tokens ?? 0) <= IMPOSSIBLE_FOR_A_CALL) continue;
    const repaired = JSON.stringify({ ...fields, context_tokens: 0 });
    await execute(
      sql`update conversation_events set event = ${repaired} where conversation_id = ${id} and seq = ${seq}`,
    );
  }

  // What was really spent is lost in the sum, so the budget that it fell under stays used up.
  const ceiling = (unit: string) =>
    sql.raw(`coalesce((select grants.${unit} from grants where grants.id = spend.root_id), 0)`);
  await execute(sql`update spend set tokens = 0, usd = 0, unpriced_tokens = 1,
    unconfirmed_tokens = ${ceiling("tokens")}, unconfirmed_usd = ${ceiling("usd")} where ${ofSum}`);
  await execute(sql`update reservations set tokens = 0, usd = 0 where ${outside(["tokens"], IMPOSSIBLE_FOR_A_SUM)}`);
};
