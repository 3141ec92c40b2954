import { z } from "zod";
import { MAX_MESSAGE_CHARS } from "../../core/conversation/messages.ts";
import { Conversation } from "../../core/conversation/summary.ts";
import { Id } from "../../core/ids.ts";
import { Timestamp } from "../../core/schemas.ts";
import { defineOperation, type Operations } from "../../operations/define.ts";
import { discard, edit, interrupt, retry, send, withdraw } from "../actions/inbox.ts";
import type { Services } from "../services.ts";
import { ById, change, pause_jobs, stopFamily } from "./change.ts";

const content = z
  .string()
  .max(MAX_MESSAGE_CHARS, `A message holds at most ${MAX_MESSAGE_CHARS} characters. Attach longer text as a file`)
  .describe("The text.");
const ClientId = z.string().min(1).max(200);
const message_id = Id.describe("The message's id.");

export const messageOperations = (services: Services): Operations => ({
  send_message: defineOperation({
    route: "POST /api/conversations/{id}/messages",
    summary: "Send a message, or steer a sub-agent. It is stored at once, and the model reads it in its next request.",
    role: "member",
    agent: "deny",
    effect: "write",
    status: 202,
    input: ById.extend({
      content,
      client_id: ClientId.optional().describe("The client's id for it. A repeat is dropped."),
      attachments: z.array(Id).max(20).default([]).describe("Ids of uploads that go with it."),
      looking_at: z.string().max(2000).optional().describe("What the user has on screen, in words for the model."),
      expires_at: Timestamp.optional().describe(
        "When the client gives up. A request that arrives later stores nothing.",
      ),
    }),
    output: z.object({ message_id }),
    run: async ({ id, ...sent }, { tx }) => ({
      message_id: await send(services, await services.log.lock(tx, id), sent),
    }),
  }),

  edit_message: defineOperation({
    route: "PATCH /api/conversations/{id}/messages/{message_id}",
    summary: "Change a message that is still queued.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: ById.extend({ message_id, content }),
    output: Conversation,
    run: ({ id, message_id, content }, { tx }) => change(services, tx, id, (it) => edit(it, message_id, content)),
  }),

  discard_message: defineOperation({
    route: "DELETE /api/conversations/{id}/messages/{message_id}",
    summary: "Take back a message that is still queued.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: ById.extend({ message_id }),
    output: Conversation,
    run: ({ id, message_id }, { tx }) => change(services, tx, id, (it) => discard(it, message_id)),
  }),

  withdraw_message: defineOperation({
    route: "POST /api/conversations/{id}/withdrawals",
    summary: "Take back a message whose request got no answer, whether it is queued or has yet to arrive.",
    role: "member",
    agent: "deny",
    effect: "write",
    input: ById.extend({ client_id: ClientId.describe("The client's id for the message.") }),
    output: z.object({ withdrawn: z.boolean().describe("False if the model has been given it already.") }),
    run: async ({ id, client_id }, { tx }) => ({
      withdrawn: await withdraw(await services.log.lock(tx, id), client_id),
    }),
  }),

  interrupt_conversation: defineOperation({
    route: "POST /api/conversations/{id}/interrupt",
    summary: "Send now: end the round in flight and deliver the queued messages. Jobs and sub-agents go on.",
    role: "member",
    agent: "deny",
    effect: "write",
    status: 202,
    input: ById,
    output: Conversation,
    run: ({ id }, { tx }) => change(services, tx, id, (it) => interrupt(services, it)),
  }),

  retry_conversation: defineOperation({
    route: "POST /api/conversations/{id}/retry",
    summary: "Go on with a turn that ended in an error, at the round limit or in a loop.",
    role: "member",
    agent: "deny",
    effect: "write",
    status: 202,
    input: ById,
    output: Conversation,
    run: ({ id }, { tx }) => change(services, tx, id, retry),
  }),

  stop_conversation: defineOperation({
    route: "POST /api/conversations/{id}/stop",
    summary: "Stop at once, with all sub-agents, and turn auto mode off. On a sub-agent it stops only that one.",
    role: "member",
    agent: "deny",
    effect: "write",
    status: 202,
    input: ById.extend({ pause_jobs }),
    output: Conversation,
    async run({ id, pause_jobs }, { tx }) {
      await stopFamily(services, tx, id, pause_jobs);
      return services.summaries.one(tx, id);
    },
  }),
});
