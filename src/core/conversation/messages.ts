import type { JobStatus } from "../jobs/job.ts";
import type { Spend } from "../models/spend.ts";

export const MAX_MESSAGE_CHARS = 100_000;
export const MAX_QUEUED_MESSAGES = 50;

export type Ending = "completed" | "failed" | "stopped" | "timeout";

export interface Attachment {
  upload_id: string;
  name: string;
}

export interface UserMessage {
  kind: "user";
  id: string;
  /** As typed. Frames are added only when a request is made. */
  content: string;
  client_id: string | null;
  attachments: Attachment[];
  /** The page that was open beside the chat. */
  looking_at: string | null;
}

export interface Report {
  kind: "report";
  id: string;
  content: string;
  subagent: {
    id: string;
    name: string;
    agent_type: string;
    status: Ending;
    spent: Omit<Spend, "calls" | "unconfirmed_calls">;
  };
}

export interface JobNotice {
  kind: "job";
  id: string;
  content: string;
  job: { id: string; title: string; status: JobStatus };
}

/** A review queue that the conversation asked for is done. */
export interface ReviewNotice {
  kind: "review";
  id: string;
  content: string;
  queue: { id: string; title: string };
}

/** What a parent says to its child: the briefing that starts it, or steering later on. */
export interface ParentMessage {
  kind: "briefing" | "steering";
  id: string;
  content: string;
}

/** Anything that reaches a conversation through its inbox. */
export type InboxMessage = UserMessage | ParentMessage | Report | JobNotice | ReviewNotice;

/** Whether someone expects an answer, so that it ends a wait. Reports and notices can wait their turn. */
export const isSpoken = (message: InboxMessage): message is UserMessage | ParentMessage =>
  message.kind === "user" || message.kind === "briefing" || message.kind === "steering";
