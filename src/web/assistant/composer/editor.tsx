import { type ReactNode, useEffect, useRef, useState } from "react";
import type { UserMessage } from "../../../core/conversation/messages.ts";
import { api } from "../../api/client.ts";
import { useWrite } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { toast } from "../../ui/toast.tsx";
import { returnToDraft } from "./drafts.ts";
import { isCancelKey, isSendKey } from "./keys.ts";

interface EditorProps {
  id: string;
  message: UserMessage;
  onClose(): void;
}

/** Edits a queued message. If that is delivered first, or the user leaves, what is unsaved moves to the composer. */
export function Editor({ id, message, onClose }: EditorProps): ReactNode {
  const [content, setContent] = useState(message.content);
  const unsaved = useRef("");
  const saving = useRef<Promise<unknown>>(undefined);

  const save = useWrite(
    async (edited: string) => {
      await api.call("edit_message", { id, message_id: message.id, content: edited });
      if (unsaved.current === edited) unsaved.current = "";
    },
    { onSuccess: onClose },
  );

  useEffect(() => {
    async function keepUnsaved(): Promise<void> {
      // The delivery of an edit may be heard of before the answer that it was saved.
      await saving.current;
      if (unsaved.current.trim() === "") return;
      returnToDraft(id, unsaved.current);
      toast("Your edit was not saved to the queued message. It is in the composer.");
    }
    return () => void keepUnsaved();
  }, [id]);

  function submit(): void {
    if (!save.isPending) saving.current = save.mutateAsync(content).catch(() => {});
  }

  function cancel(): void {
    unsaved.current = "";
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
          unsaved.current = value === message.content ? "" : value;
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
