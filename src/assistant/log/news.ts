import { defineTopic } from "../../queue/bus.ts";

/** Events were appended, or the epoch was raised. Readers fetch the events from the log. */
export const conversationChanged = defineTopic<{
  id: string;
  parent_id: string | null;
  epoch: number;
  attempt: number | null;
}>("conversation-changed");

export const conversationDeleted = defineTopic<{ id: string }>("conversation-deleted");
