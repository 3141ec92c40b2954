import { useEffect } from "react";
import { statusOf } from "../../../core/conversation/control.ts";
import type { UserMessage } from "../../../core/conversation/messages.ts";
import type { ConversationState } from "../../../core/conversation/state.ts";
import { outbox, removeUnsent, type Unsent } from "../../live/outbox.ts";
import type { Transcript } from "../../live/transcripts.ts";
import { useStore } from "../../ui/store.ts";

/** The user's messages that the model has yet to read. */
export interface Pending {
  /** Nothing holds these up, so they show in the transcript at once, and never flash as queued. */
  arriving: Array<UserMessage | Unsent>;
  queued: UserMessage[];
  unsent: Unsent[];
}

const isFree = (state: ConversationState): boolean =>
  !state.reply_due && state.open_calls.length === 0 && ["idle", "running"].includes(statusOf(state));

export function usePending(id: string | undefined, { state, received }: Transcript): Pending {
  const mine = useStore(outbox).filter(({ conversation_id }) => conversation_id === id);
  useEffect(() => {
    for (const { client_id } of outbox.get()) if (received.has(client_id)) removeUnsent(client_id);
  }, [received]);

  const queued = state.inbox.filter((message) => message.kind === "user");
  const unsent = mine.filter(({ client_id }) => !received.has(client_id));
  const held = !isFree(state) || (state.halted !== null && queued.length > 0);
  if (held) return { arriving: [], queued, unsent };
  const isStuck = ({ status }: Unsent): boolean => status === "delayed" || status === "refused";
  return { arriving: [...queued, ...unsent.filter((it) => !isStuck(it))], queued: [], unsent: unsent.filter(isStuck) };
}
