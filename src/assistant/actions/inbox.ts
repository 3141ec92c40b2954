import { needsUser, statusOf } from "../../core/conversation/control.ts";
import { isSpoken, MAX_QUEUED_MESSAGES, type UserMessage } from "../../core/conversation/messages.ts";
import { conflict, invalid, notFound, UserError } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { toJson } from "../../storage/json.ts";
import type { Locked } from "../log/log.ts";
import { wasDelivered } from "../log/queries.ts";
import type { Services } from "../services.ts";
import { breakOff } from "./endings.ts";

export interface NewMessage {
  content: string;
  client_id?: string;
  /** Ids of uploads. */
  attachments: string[];
  looking_at?: string;
  expires_at?: number;
}

const storedIn = ({ tx, id }: Locked) =>
  tx.selectFrom("conversation_messages").select("id").where("conversation_id", "=", id);

/** Queues what the user wrote, and returns its id. A `client_id` that was seen before queues nothing. */
export async function send({ workspace, platform }: Services, conversation: Locked, sent: NewMessage): Promise<string> {
  const { tx, id } = conversation;
  const clientId = sent.client_id === undefined ? null : toJson(sent.client_id);
  const repeat = clientId && (await storedIn(conversation).where("client_id", "=", clientId).executeTakeFirst());
  if (repeat) return repeat.id;

  // A stalled server may get to a request long after its sender has given up, and edited or discarded the message.
  if (sent.expires_at !== undefined && platform.clock.now() > sent.expires_at) {
    throw new UserError("expired", "This message arrived after its expires_at, and was not stored. Send it again.");
  }
  checkListening(conversation);
  const message: UserMessage = {
    kind: "user",
    id: newId("msg"),
    content: sent.content,
    client_id: sent.client_id ?? null,
    attachments: [],
    looking_at: sent.looking_at ?? null,
  };
  for (const upload_id of new Set(sent.attachments)) {
    message.attachments.push({ upload_id, name: (await workspace.uploads.get(tx, upload_id)).name });
  }
  checkNotEmpty(message);
  await tx
    .insertInto("conversation_messages")
    .values({ conversation_id: id, id: message.id, client_id: clientId })
    .execute();
  await conversation.append({ type: "message_queued", message });
  return message.id;
}

/** Refuses a message that could never be delivered, or that would make the queue too long. */
export function checkListening({ control }: Locked): void {
  if (control.ended) {
    throw conflict(`This sub-agent has ended (${control.ended}), and reads no more messages. Write to its parent.`);
  }
  if (control.inbox.filter(isSpoken).length >= MAX_QUEUED_MESSAGES) {
    throw conflict(`${MAX_QUEUED_MESSAGES} messages are queued already. Send them now, or discard some.`);
  }
}

function checkNotEmpty({ content, attachments }: UserMessage): void {
  if (content.trim() === "" && attachments.length === 0) throw invalid("The message is empty. Write something.");
}

async function findQueued(conversation: Locked, messageId: string): Promise<UserMessage> {
  const message = conversation.control.inbox.find(({ id }) => id === messageId);
  if (message?.kind === "user") return message;
  if (!(await storedIn(conversation).where("id", "=", messageId).executeTakeFirst())) {
    throw notFound("message", messageId);
  }
  throw conflict("This message is no longer queued: it has been delivered or discarded. Send a new one.");
}

export async function edit(conversation: Locked, message_id: string, content: string): Promise<void> {
  checkNotEmpty({ ...(await findQueued(conversation, message_id)), content });
  await conversation.append({ type: "message_edited", message_id, content });
}

export async function discard(conversation: Locked, message_id: string): Promise<void> {
  await findQueued(conversation, message_id);
  await conversation.append({ type: "message_withdrawn", message_id });
}

/** Takes a message back by the client's id. If it has yet to arrive, it will be dropped as a repeat. False if too late. */
export async function withdraw(conversation: Locked, clientId: string): Promise<boolean> {
  const { tx, id, control } = conversation;
  const client_id = toJson(clientId);
  const stored = await storedIn(conversation).where("client_id", "=", client_id).executeTakeFirst();
  if (!stored) {
    await tx
      .insertInto("conversation_messages")
      .values({ conversation_id: id, id: newId("msg"), client_id })
      .execute();
    return true;
  }
  if (control.inbox.some((message) => message.id === stored.id)) await discard(conversation, stored.id);
  return !(await wasDelivered(tx, id, stored.id));
}

export async function deliver(conversation: Locked): Promise<void> {
  const message_ids = conversation.control.inbox.map(({ id }) => id);
  if (message_ids.length > 0) await conversation.append({ type: "messages_delivered", message_ids });
}

/** Send now. With nothing queued it does nothing, since the round in flight may be the one that reads the message. */
export async function interrupt(services: Services, conversation: Locked): Promise<void> {
  const { control } = conversation;
  if (control.ended) checkListening(conversation);
  if (!control.inbox.some(isSpoken)) return;
  if (needsUser(statusOf(control))) throw conflict("Answer the open request first. The messages go out after that.");
  await breakOff(services, conversation, "The user interrupted with a message. Jobs and sub-agents go on.");
  await conversation.append({ type: "turn_interrupted" });
  await deliver(conversation);
}

export async function retry(conversation: Locked): Promise<void> {
  const { halted } = conversation.control;
  if (halted === null || halted === "stopped")
    throw conflict("The last turn did not fail, so there is nothing to retry.");
  await conversation.append({ type: "turn_retried" });
}
