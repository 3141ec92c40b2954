import { z } from "zod";
import { ApiError } from "../../core/client.ts";
import { messageOf } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { api } from "../api/client.ts";
import { createStore } from "../ui/store.ts";
import { noteConversation } from "./conversations.ts";

// A key for each message, since tabs share the storage and would overwrite each other's list.
const KEY_PREFIX = "whetstone.outbox.";
const POST_TIMEOUT_MS = 10_000;
const RETRY_MS = 2000;

const Unsent = z.object({
  client_id: z.string(),
  conversation_id: z.string(),
  /** Set while the conversation itself has yet to be made. */
  create: z.object({ project_id: z.string().optional(), model: z.string().optional() }).optional(),
  content: z.string(),
  attachments: z.array(z.object({ upload_id: z.string(), name: z.string() })),
  looking_at: z.string().optional(),
  at: z.number(),
  /** A `delayed` one is tried again, and a `refused` one waits for the user. A `posted` one shows until its event comes. */
  status: z.enum(["sending", "delayed", "refused", "posted"]),
  error: z.string().optional(),
});
export type Unsent = z.infer<typeof Unsent>;

/** Messages that the server has yet to store, oldest first. Their client ids make a repeated post harmless. */
export const outbox = createStore<Unsent[]>(
  Object.keys(localStorage)
    .filter((key) => key.startsWith(KEY_PREFIX))
    .flatMap((key) => Unsent.safeParse(JSON.parse(localStorage.getItem(key) ?? "null")).data ?? [])
    .sort((a, b) => a.at - b.at),
);

const store = (message: Unsent): void => localStorage.setItem(KEY_PREFIX + message.client_id, JSON.stringify(message));

export function send(draft: Omit<Unsent, "client_id" | "at" | "status">): void {
  const message: Unsent = { ...draft, client_id: newId("client"), at: Date.now(), status: "sending" };
  store(message);
  outbox.set([...outbox.get(), message]);
  flushOutbox();
}

export function removeUnsent(clientId: string): void {
  localStorage.removeItem(KEY_PREFIX + clientId);
  outbox.set(outbox.get().filter(({ client_id }) => client_id !== clientId));
}

function update(matches: (message: Unsent) => boolean, change: Partial<Unsent>): void {
  outbox.set(outbox.get().map((message) => (matches(message) ? { ...message, ...change } : message)));
  for (const message of outbox.get().filter(matches)) {
    if (message.status === "posted") localStorage.removeItem(KEY_PREFIX + message.client_id);
    else store(message);
  }
}

const isDue = ({ status }: Unsent): boolean => status === "sending" || status === "delayed";

let flushing = false;
let retry: ReturnType<typeof setTimeout> | undefined;

/** Posts what is due, one at a time so that the order holds. */
export async function flushOutbox(): Promise<void> {
  if (flushing) return;
  flushing = true;
  clearTimeout(retry);
  try {
    for (let next = outbox.get().find(isDue); next; next = outbox.get().find(isDue)) await post(next);
  } catch (error) {
    console.warn("Sending a message failed", error);
    update(isDue, { status: "delayed" });
    retry = setTimeout(flushOutbox, RETRY_MS);
  } finally {
    flushing = false;
  }
}

async function post({ client_id, conversation_id: id, create, content, attachments, looking_at }: Unsent) {
  const isThis = (message: Unsent): boolean => message.client_id === client_id;
  // Another tab has sent it, or its user has discarded it there.
  if (localStorage.getItem(KEY_PREFIX + client_id) === null) return removeUnsent(client_id);
  const options = { signal: AbortSignal.timeout(POST_TIMEOUT_MS) };
  try {
    if (create) {
      noteConversation(await api.call("create_conversation", { id, ...create }, options));
      update((message) => message.conversation_id === id, { create: undefined });
    }
    const uploads = attachments.map(({ upload_id }) => upload_id);
    await api.call("send_message", { id, client_id, content, attachments: uploads, looking_at }, options);
    update(isThis, { status: "posted" });
  } catch (error) {
    const refused = error instanceof ApiError && error.status >= 400 && error.status < 500 && error.status !== 401;
    if (!refused) throw error;
    update(isThis, { status: "refused", error: messageOf(error) });
  }
}
