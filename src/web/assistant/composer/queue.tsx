import { CircleAlert, CloudOff, CornerDownRight, LoaderCircle } from "lucide-react";
import { type ReactNode, use, useEffect, useEffectEvent, useState } from "react";
import { needsUser, statusOf } from "../../../core/conversation/control.ts";
import type { Attachment, UserMessage } from "../../../core/conversation/messages.ts";
import type { ConversationState } from "../../../core/conversation/state.ts";
import { useApiMutation } from "../../api/queries.ts";
import { type Unsent, withdrawUnsent } from "../../live/outbox.ts";
import { Button } from "../../ui/button.tsx";
import { OpenConversation } from "../navigation.tsx";
import { moveDraft, NEW, returnToDraft } from "./drafts.ts";
import { Editor } from "./editor.tsx";
import type { Pending } from "./pending.ts";
import { moveEditToComposer, unsavedEditOf } from "./unsaved-edit.ts";

function waitOf(state: ConversationState): string {
  if (state.ended) return "never read, as the sub-agent ended first";
  if (needsUser(statusOf(state))) return "waits for your decision";
  return state.halted ? "goes out with your next message" : "the model reads it at its next step";
}

interface QueueProps extends Omit<Pending, "arriving"> {
  id: string;
  state: ConversationState;
}

/** The messages that wait: on the server for the model, and in the browser for the server. */
export function Queue({ id, state, queued, unsent }: QueueProps): ReactNode {
  const interrupt = useApiMutation("interrupt_conversation");
  const [editedId, setEditedId] = useState<string>();
  // An open edit is saved or cancelled first, or the words that it corrects would go out.
  const isEditing = queued.some((message) => message.id === editedId);

  const restoreEdit = useEffectEvent(() => {
    const messageId = unsavedEditOf(id)?.message_id;
    if (queued.some((message) => message.id === messageId)) setEditedId(messageId);
    else if (messageId) moveEditToComposer(id, messageId);
  });
  const isLoaded = state.seq > 0;
  useEffect(() => {
    if (isLoaded) restoreEdit();
  }, [isLoaded]);

  if (queued.length + unsent.length === 0) return null;

  return (
    <section aria-label="Queued messages" className="max-h-[30vh] overflow-y-auto rounded-box bg-base-200 py-1">
      {queued.length > 0 && (
        <div className="flex min-h-7 items-center gap-2 pr-1.5 pl-3 text-xs text-muted">
          <p className="flex-1">
            <span className="font-medium text-base-content">Queued</span> · {waitOf(state)}
          </p>
          {!state.ended && !needsUser(statusOf(state)) && (
            <Button small disabled={isEditing} busy={interrupt.isPending} onClick={() => interrupt.mutate({ id })}>
              Send now
            </Button>
          )}
        </div>
      )}
      <ul>
        {queued.map((message) =>
          message.id === editedId ? (
            <Editor key={message.id} id={id} message={message} onClose={() => setEditedId(undefined)} />
          ) : (
            <QueuedRow
              key={message.id}
              id={id}
              message={message}
              onEdit={state.ended || isEditing ? undefined : () => setEditedId(message.id)}
            />
          ),
        )}
        {unsent.map((message) => (
          <UnsentRow key={message.client_id} message={message} alone={unsent.length === 1} />
        ))}
      </ul>
    </section>
  );
}

interface RowProps {
  icon: ReactNode;
  message: { content: string; attachments: Attachment[] };
  note?: ReactNode;
  actions?: { edit(): void; discard(): void };
}

function Row({ icon, message, note, actions }: RowProps): ReactNode {
  return (
    <li className="flex items-start gap-2 py-0.5 pr-1.5 pl-3">
      <span className="mt-1 text-muted">{icon}</span>
      <div className="min-w-0 flex-1 py-0.5">
        <p dir="auto" className="verbatim line-clamp-3 text-left">
          {[message.content, ...message.attachments.map(({ name }) => name)].filter(Boolean).join(" · ")}
        </p>
        {note}
      </div>
      {actions && (
        <div className="flex">
          <Button small variant="ghost" className="text-muted" onClick={actions.edit}>
            Edit
          </Button>
          <Button small variant="ghost" className="text-muted" onClick={actions.discard}>
            Discard
          </Button>
        </div>
      )}
    </li>
  );
}

function QueuedRow({ id, message, onEdit }: { id: string; message: UserMessage; onEdit?(): void }): ReactNode {
  const discard = useApiMutation("discard_message");
  const actions = onEdit && { edit: onEdit, discard: () => discard.mutate({ id, message_id: message.id }) };
  return <Row icon={<CornerDownRight />} message={message} actions={actions} />;
}

function UnsentRow({ message, alone }: { message: Unsent; alone: boolean }): ReactNode {
  const open = use(OpenConversation);
  const { conversation_id, content, attachments, status, error } = message;
  if (status === "sending" || status === "posted") {
    return <Row icon={<LoaderCircle role="img" aria-label="Sending" className="animate-spin" />} message={message} />;
  }
  function discard(): void {
    withdrawUnsent(message);
    // It was all that there was of its conversation.
    if (!message.create || !alone) return;
    moveDraft(conversation_id, NEW);
    open();
  }
  function edit(): void {
    returnToDraft(conversation_id, content, attachments);
    discard();
  }
  const note = (
    <p role="status" className={`text-xs ${error ? "text-error" : "text-warning"}`}>
      {error ? `Not sent. ${error}` : "Not sent yet. It goes out as soon as the server answers."}
    </p>
  );
  return (
    <Row icon={error ? <CircleAlert /> : <CloudOff />} message={message} note={note} actions={{ edit, discard }} />
  );
}
