import { z } from "zod";
import { ApiError, type OutputOf } from "../../core/client.ts";
import { messageOf } from "../../core/errors.ts";
import { newId } from "../../core/ids.ts";
import { api } from "../api/client.ts";
import { queryClient } from "../api/queries.ts";
import { createStore } from "../ui/store.ts";
import { toastError } from "../ui/toast.tsx";
import { noteConversation } from "./conversations.ts";

// A key for each message, since tabs share the storage and would overwrite each other's list.
const KEY_PREFIX = "whetstone.outbox.";
/** Followed by a client id. The value is the conversation's id. */
const WITHDRAWAL_PREFIX = "whetstone.withdrawal.";
const POST_TIMEOUT_MS = 10_000;
const RETRY_MS = 2000;
const ASSISTANT_QUERY = ["get_assistant", {}];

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
  /** A request for it has left, so the server may have it whatever its status says. */
  tried: z.boolean().optional(),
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

/** For a message that its user discards or edits. If it may have reached the server, it is taken back there too. */
export function withdrawUnsent({ client_id, conversation_id, tried }: Unsent): void {
  removeUnsent(client_id);
  if (!tried) return;
  localStorage.setItem(WITHDRAWAL_PREFIX + client_id, conversation_id);
  interrupted.abort();
  flushOutbox();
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
/** Aborted to let a withdrawal go ahead of a request that hangs. */
let interrupted = new AbortController();
/** After a failure the server must answer a read first, so that nothing more is posted to one that has stalled. */
let isServerSuspect = false;

const requestOptions = () => ({ signal: AbortSignal.any([interrupted.signal, AbortSignal.timeout(POST_TIMEOUT_MS)]) });

const isRefusal = (error: unknown): boolean =>
  error instanceof ApiError &&
  error.status >= 400 &&
  error.status < 500 &&
  error.status !== 401 &&
  error.code !== "expired";

/** Posts what is due, one at a time so that the order holds. */
export async function flushOutbox(): Promise<void> {
  if (flushing) return;
  flushing = true;
  clearTimeout(retry);
  interrupted = new AbortController();
  try {
    while (true) {
      const withdrawal = Object.keys(localStorage).find((key) => key.startsWith(WITHDRAWAL_PREFIX));
      const message = outbox.get().find(isDue);
      const offset = clockOffset();
      if (withdrawal) await withdraw(withdrawal);
      else if (!message) break;
      else if (isServerSuspect || offset === undefined) await readServerTime();
      else await post(message, offset);
    }
  } catch (error) {
    console.warn("Sending a message failed", error);
    isServerSuspect = true;
    update(isDue, { status: "delayed" });
    retry = setTimeout(flushOutbox, interrupted.signal.aborted ? 0 : RETRY_MS);
  } finally {
    flushing = false;
  }
}

/** The server's clock less this one's, as of the page's latest read of it. */
function clockOffset(): number | undefined {
  const read = queryClient.getQueryState<OutputOf<"get_assistant">>(ASSISTANT_QUERY);
  return read?.data && read.data.server_time - read.dataUpdatedAt;
}

async function readServerTime(): Promise<void> {
  queryClient.setQueryData(ASSISTANT_QUERY, await api.call("get_assistant", {}, requestOptions()));
  isServerSuspect = false;
}

async function withdraw(key: string): Promise<void> {
  const input = { id: localStorage.getItem(key) ?? "", client_id: key.slice(WITHDRAWAL_PREFIX.length) };
  try {
    const { withdrawn } = await api.call("withdraw_message", input, requestOptions());
    if (!withdrawn) toastError("The message that you took back had already reached the assistant.");
  } catch (error) {
    // A refusal means that its conversation is gone.
    if (!isRefusal(error)) throw error;
  }
  localStorage.removeItem(key);
}

async function post(message: Unsent, offset: number): Promise<void> {
  const { client_id, conversation_id: id, create, content, attachments, looking_at } = message;
  const isThis = (other: Unsent): boolean => other.client_id === client_id;
  // Another tab has sent it, or its user has discarded it there.
  if (localStorage.getItem(KEY_PREFIX + client_id) === null) return removeUnsent(client_id);
  try {
    if (create) {
      noteConversation(await api.call("create_conversation", { id, ...create }, requestOptions()));
      // The message may have been discarded meanwhile, so it is looked for again.
      return update((other) => other.conversation_id === id, { create: undefined });
    }
    update(isThis, { tried: true });
    const uploads = attachments.map(({ upload_id }) => upload_id);
    // By the time that it shows as not sent, the server no longer takes this request.
    const expires_at = Date.now() + offset + POST_TIMEOUT_MS;
    await api.call(
      "send_message",
      { id, client_id, content, attachments: uploads, looking_at, expires_at },
      requestOptions(),
    );
    update(isThis, { status: "posted" });
  } catch (error) {
    if (!isRefusal(error)) throw error;
    update(isThis, { status: "refused", error: messageOf(error) });
  }
}
