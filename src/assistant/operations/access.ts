import { forbidden } from "../../core/errors.ts";
import { type Caller, storedPersonId } from "../../operations/caller.ts";
import type { Operations, ReadContext } from "../../operations/define.ts";
import { findRow } from "../log/queries.ts";

/** An agent has the rights and the purse of the person whose conversation it is, so a member may reach no other. */
export const mayOpen = (caller: Caller, { person_id }: { person_id: string | null }): boolean =>
  caller.rights.role === "owner" || person_id === storedPersonId(caller);

export async function requireOwnConversation(
  { id }: { id?: unknown },
  { db, caller }: Pick<ReadContext, "db" | "caller">,
): Promise<void> {
  const row = typeof id === "string" && caller.rights.role !== "owner" && (await findRow(db, id));
  if (row && !mayOpen(caller, row)) throw forbidden("This is another person's conversation. Start one of your own.");
}

/** Guards operations in which `id` names a conversation. */
export const onlyOwnConversations = (operations: Operations): Operations =>
  Object.fromEntries(
    Object.entries(operations).map(([name, operation]) => [name, { ...operation, authorize: requireOwnConversation }]),
  );
