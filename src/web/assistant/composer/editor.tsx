import { type ReactNode, useEffect, useRef, useState } from "react";
import type { UserMessage } from "../../../core/conversation/messages.ts";
import { api } from "../../api/client.ts";
import { useWrite } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { isCancelKey, isSendKey } from "./keys.ts";
import { forgetEdit, keepEdit, moveEditToComposer, unsavedEditOf } from "./unsaved-edit.ts";

interface EditorProps {
  id: string;
  message: UserMessage;
  onClose(): void;
}

/** Edits a queued message. If that is delivered first, or the user leaves, what is unsaved moves to the composer. */
export function Editor({ id, message, onClose }: EditorProps): ReactNode {
  const [content, setContent] = useState(() => {
    const unsaved = unsavedEditOf(id);
    return unsaved?.message_id === message.id ? unsaved.content : message.content;
  });
  const saving = useRef<Promise<unknown>>(undefined);

  const save = useWrite(
    async (edited: string) => {
      await api.call("edit_message", { id, message_id: message.id, content: edited });
      if (unsavedEditOf(id)?.content === edited) forgetEdit(id);
    },
    { onSuccess: onClose },
  );

  useEffect(() => {
    async function keepUnsaved(): Promise<void> {
      // The delivery of an edit may be heard of before the answer that it was saved.
      await saving.current;
      moveEditToComposer(id, message.id);
    }
    return () => void keepUnsaved();
  }, [id, message.id]);

  function submit(): void {
    if (!save.isPending) saving.current = save.mutateAsync(content).catch(() => {});
  }

  function cancel(): void {
    forgetEdit(id);
    onClose();
  }

  return (
    <li className="flex flex-col gap-1.5 px-1.5 py-1">
      <textarea
        ref={focusAtEnd}
        aria-label="Queued message"
        dir="auto"
        className="textarea field-sizing-content min-h-8 w-full py-1.5"
        value={content}
        onChange={({ target: { value } }) => {
          setContent(value);
          if (value === message.content) forgetEdit(id);
          else keepEdit(id, { message_id: message.id, content: value });
        }}
        onKeyDown={(event) => {
          if (isCancelKey(event)) cancel();
          if (!isSendKey(event)) return;
          event.preventDefault();
          submit();
        }}
      />
      <div className="flex justify-end gap-1.5">
        <Button small onClick={cancel}>
          Cancel
        </Button>
        <Button small variant="primary" busy={save.isPending} onClick={submit}>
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
