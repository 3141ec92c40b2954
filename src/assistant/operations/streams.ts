import { z } from "zod";
import { type ConversationMessage, MAX_WATCHED, type TabMessage } from "../../core/conversation/stream.ts";
import { invalid } from "../../core/errors.ts";
import { defineStream, type Operations } from "../../operations/define.ts";
import { readRow } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { follow } from "../streams/follow.ts";
import { ById } from "./change.ts";

const SEQ = /^\d{1,9}$/;

const Watched = z
  .string()
  .regex(/^[\w-]{1,64}:\d{1,9}$/, "Expected a conversation's id, a colon and a sequence number");

export const streamOperations = (services: Services): Operations => ({
  watch_conversation: defineStream({
    route: "GET /api/conversations/{id}/events",
    summary: "Stream a conversation: its log, then what happens, token by token. `Last-Event-ID` resumes.",
    role: "member",
    agent: "deny",
    effect: "events",
    input: ById,
    async run({ id }, { db, caller, signal, lastEventId }) {
      if (lastEventId && !SEQ.test(lastEventId)) throw invalid("Last-Event-ID must be the id of an earlier event.");
      await readRow(db, id);
      return oneByOne(
        follow(services, { watch: new Map([[id, Number(lastEventId ?? 0)]]), everything: false, caller }, signal),
      );
    },
  }),

  watch_workbench: defineStream({
    route: "GET /api/events",
    summary: "Stream every change to the summaries of conversations and to jobs, and the detail of some conversations.",
    role: "member",
    agent: "deny",
    effect: "events",
    input: z.object({
      watch: z
        .array(Watched)
        .max(MAX_WATCHED)
        .default([])
        .describe("Conversations to follow in detail, each as ID:SEQ, with the last event that the reader has, or 0."),
    }),
    async run(input, { caller, signal }) {
      const entries = input.watch.map((entry) => entry.split(":"));
      const watch = new Map(entries.map(([id = "", seq]) => [id, Number(seq)]));
      return follow(services, { watch, everything: true, caller }, signal);
    },
  }),
});

/** Gives each event its own id, for clients that resume by `Last-Event-ID`. */
async function* oneByOne(messages: AsyncIterable<TabMessage>): AsyncGenerator<ConversationMessage> {
  for await (const message of messages) {
    switch (message.event) {
      case "events":
        for (const data of message.data.events) yield { event: "event", id: String(data.seq), data };
        break;
      case "conversation":
      case "caught_up":
      case "delta":
        yield message;
        break;
      case "conversation_deleted":
        yield message;
        return;
    }
  }
}
