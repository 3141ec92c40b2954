import type { Job } from "../jobs/job.ts";
import type { Delta } from "./draft.ts";
import type { ConversationEvent } from "./events.ts";
import type { Conversation } from "./summary.ts";

/** The most conversations that one stream follows in detail. */
export const MAX_WATCHED = 256;

type Shared =
  /** Its summary changed. */
  | { event: "conversation"; data: Conversation }
  /** It was deleted, or a watched id is unknown. */
  | { event: "conversation_deleted"; data: { id: string } }
  /** Sent once for each watched conversation, when all that was logged before has been sent. */
  | { event: "caught_up"; data: { conversation_id: string } }
  /** For `applyDelta`. It always follows the event that started its attempt; a late joiner's starts at offset 0. */
  | { event: "delta"; data: Delta };

/** What `GET /api/events` sends, besides `keepalive`. */
export type TabMessage =
  /** First of all. No later change is missed, so this is the moment to fetch lists. */
  | { event: "ready"; data: Record<string, never> }
  /** For `applyEvent`, in order. */
  | { event: "events"; data: { conversation_id: string; events: ConversationEvent[] } }
  | { event: "job"; data: Job }
  | { event: "job_deleted"; data: { id: string } }
  | Shared;

/** What `GET /api/conversations/{id}/events` sends, besides `keepalive`. An event's id is its sequence number. */
export type ConversationMessage = { event: "event"; id: string; data: ConversationEvent } | Shared;

/** An entry of the `watch` parameter: a conversation, and the last event that the reader has of it. */
export const watchFrom = (conversationId: string, seq: number): string => `${conversationId}:${seq}`;
