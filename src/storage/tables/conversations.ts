import type { ConversationStatus } from "../../core/conversation/control.ts";
import type { ConversationEvent } from "../../core/conversation/events.ts";
import type { Stored } from "../../core/conversation/versions.ts";
import type { Json } from "../json.ts";

export interface ConversationsTables {
  conversations: {
    id: string;
    parent_id: string | null;
    /** Whose it is; null for the first owner. A sub-agent has its parent's. */
    person_id: string | null;
    /** Orders a parent's children. */
    position: number;
    state: ConversationStatus;
    /** Its `Control`: the fold of all its events, advanced in the transaction that appends one. */
    control: Json<Stored>;
    epoch: number;
    /** A new holder that finds it `held` knows that the last one crashed. */
    lease: "free" | "held" | "handed_back";
    created_at: number;
    updated_at: number;
  };
  conversation_events: {
    conversation_id: string;
    seq: number;
    type: ConversationEvent["type"];
    event: Json<Stored>;
  };
  /** The user's messages by id and by the client's id, so that neither is looked for in the log. */
  conversation_messages: {
    conversation_id: string;
    id: string;
    client_id: Json<string> | null;
  };
}
