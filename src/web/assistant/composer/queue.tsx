import { CircleAlert, CloudOff, CornerDownRight, LoaderCircle } from "lucide-react";
import { type ReactNode, use, useEffect, useState } from "react";
import { needsUser, statusOf } from "../../../core/conversation/control.ts";
import type { Attachment, UserMessage } from "../../../core/conversation/messages.ts";
import type { ConversationState } from "../../../core/conversation/state.ts";
import { useApiMutation } from "../../api/queries.ts";
import { removeUnsent, type Unsent } from "../../live/outbox.ts";
import { Button } from "../../ui/button.tsx";
import { toast } from "../../ui/toast.tsx";
import { OpenConversation } from "../navigation.tsx";
import { isSendKey } from "./composer.tsx";
import { moveDraft, NEW, returnToDraft } from "./drafts.ts";
import type { Pending } from "./pending.ts";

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
  const [edit, setEdit] = useState<{ message_id: string; content: string }>();
  const overtaken = edit && !queued.some((message) => message.id === edit.message_id) ? edit : undefined;
  useEffect(() => {
    if (!overtaken) return;
    returnToDraft(id, overtaken.content);
    toast("That message has left the queue. Your edit is in the composer.");
    setEdit(undefined);
  }, [id, overtaken]);
  if (queued.length + unsent.length === 0) return null;

  return (
    <section aria-label="Queued messages" className="max-h-[30vh] overflow-y-auto rounded-box bg-base-200 py-1">
      {queued.length > 0 && (
        <div className="flex min-h-7 items-center gap-2 pr-1.5 pl-3 text-xs text-muted">
          <p className="flex-1">
            <span className="font-medium text-base-content">Queued</span> · {waitOf(state)}
          </p>
          {!state.ended && !needsUser(statusOf(state)) && (
            <Button small busy={interrupt.isPending} onClick={() => interrupt.mutate({ id })}>
              Send now
            </Button>
          )}
        </div>
      )}
      <ul>
        {queued.map((message) =>
          edit?.message_id === message.id ? (
            <Editor key={message.id} id={id} {...edit} onChange={setEdit} />
          ) : (
            <QueuedRow
              key={message.id}
              id={id}
              message={message}
              onEdit={state.ended ? undefined : () => setEdit({ message_id: message.id, content: message.content })}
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
        <p className="verbatim line-clamp-3">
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
  const { client_id, conversation_id, content, attachments, status, error } = message;
  if (status === "sending" || status === "posted") {
    return <Row icon={<LoaderCircle role="img" aria-label="Sending" className="animate-spin" />} message={message} />;
  }
  function discard(): void {
    removeUnsent(client_id);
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

interface EditorProps {
  id: string;
  message_id: string;
  content: string;
  onChange(edit: { message_id: string; content: string } | undefined): void;
}

function Editor({ onChange, ...edit }: EditorProps): ReactNode {
  const close = (): void => onChange(undefined);
  const save = useApiMutation("edit_message", { onSuccess: close });
  return (
    <li className="flex flex-col gap-1.5 px-1.5 py-1">
      <textarea
        ref={focusAtEnd}
        aria-label="Queued message"
        className="textarea field-sizing-content min-h-8 w-full py-1.5"
        value={edit.content}
        onChange={({ target }) => onChange({ message_id: edit.message_id, content: target.value })}
        onKeyDown={(event) => {
          if (event.key === "Escape") close();
          if (!isSendKey(event)) return;
          event.preventDefault();
          save.mutate(edit);
        }}
      />
      <div className="flex justify-end gap-1.5">
        <Button small onClick={close}>
          Cancel
        </Button>
        <Button small variant="primary" busy={save.isPending} onClick={() => save.mutate(edit)}>
          Save
        </Button>
      </div>
    </li>
  );
}

function focusAtEnd(field: HTMLTextAreaElement | null): void {
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}
