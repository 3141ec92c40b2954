import { ArrowUp, Eye, Paperclip } from "lucide-react";
import { type ReactNode, type RefObject, useEffect, useEffectEvent, useRef, useState } from "react";
import { type Attachment, MAX_MESSAGE_CHARS } from "../../../core/conversation/messages.ts";
import { formatCount } from "../../../core/format.ts";
import { IconButton } from "../../ui/button.tsx";
import { attach, changeDraft, clearDraft, type Draft, isUploading, useDraft } from "./drafts.ts";
import { FileChip } from "./file-chip.tsx";
import { isSendKey } from "./keys.ts";

interface ComposerProps {
  draftId: string;
  field: RefObject<HTMLTextAreaElement | null>;
  placeholder: string;
  /** The page that the model will be told about. */
  lookingAt?: string;
  /** Why nothing can be sent yet. It is shown at an attempt, and the text stays. */
  obstacle?: ReactNode;
  /** Stop, while there is something to stop. */
  stop: ReactNode;
  onSend(content: string, attachments: Attachment[]): void;
}

function faultOf({ text, files }: Draft): string | undefined {
  const failed = files.find(({ error }) => error);
  if (failed) return `${failed.name} was not uploaded. ${failed.error}`;
  if (text.length <= MAX_MESSAGE_CHARS) return undefined;
  return `This message has ${formatCount(text.length)} characters, and the limit is ${formatCount(MAX_MESSAGE_CHARS)}. Attach long data as a file.`;
}

export function Composer({ draftId, field, placeholder, lookingAt, obstacle, stop, onSend }: ComposerProps): ReactNode {
  const draft = useDraft(draftId);
  const { text, files } = draft;
  const picker = useRef<HTMLInputElement>(null);
  const [tried, setTried] = useState(false);
  /** The draft that goes out as soon as its files are uploaded. */
  const [held, setHeld] = useState<string>();
  const uploading = files.some(isUploading);
  const empty = text.trim() === "" && files.length === 0;
  const fault = faultOf(draft);

  function submit(): void {
    setTried(true);
    setHeld(uploading ? draftId : undefined);
    if (empty || uploading || fault || obstacle) return;
    onSend(
      text.trim(),
      files.flatMap(({ upload_id, name }) => (upload_id ? [{ upload_id, name }] : [])),
    );
    clearDraft(draftId);
    setTried(false);
  }

  const submitHeld = useEffectEvent(submit);
  useEffect(() => {
    if (held === draftId && !uploading) submitHeld();
  }, [held, draftId, uploading]);

  useEffect(() => {
    if (document.activeElement?.role !== "tab") field.current?.focus();
  }, [draftId, files.length]);

  const problem = fault ?? (tried ? obstacle : undefined);
  return (
    <div className="rounded-box border border-edge bg-base-100 shadow-xs has-[textarea:focus]:border-primary">
      {files.length > 0 && (
        <div className="flex flex-wrap gap-1.5 px-2 pt-2">
          {files.map((file) => (
            <FileChip
              key={file.key}
              name={file.name}
              state={file.error ? "failed" : isUploading(file) ? "uploading" : "ready"}
              onRemove={() => changeDraft(draftId, () => ({ files: files.filter((other) => other !== file) }))}
            />
          ))}
        </div>
      )}
      <textarea
        ref={field}
        aria-label="Message"
        dir="auto"
        placeholder={placeholder}
        rows={2}
        value={text}
        className="field-sizing-content block max-h-[35vh] w-full resize-none px-3 pt-2.5 outline-none @xl:text-base"
        onChange={({ target }) => changeDraft(draftId, () => ({ text: target.value }))}
        onKeyDown={(event) => {
          if (!isSendKey(event)) return;
          event.preventDefault();
          submit();
        }}
        onPaste={({ clipboardData }) => {
          // Spreadsheets put a picture of the copied cells beside their text.
          if (!clipboardData.types.includes("text/plain")) attach(draftId, clipboardData.files);
        }}
      />
      {problem && (
        <p role="alert" className="px-3 pt-1 text-error wrap-anywhere">
          {problem}
        </p>
      )}
      <div className="flex items-center gap-1.5 p-1.5">
        <IconButton icon={Paperclip} label="Attach a file" onClick={() => picker.current?.click()} />
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            attach(draftId, target.files ?? []);
            target.value = "";
          }}
        />
        <p className="flex min-w-0 flex-1 items-center gap-1 text-xs text-muted">
          {lookingAt && (
            <>
              <Eye role="img" aria-label="Looking at" className="size-3.5" />
              <span className="truncate">{lookingAt}</span>
            </>
          )}
        </p>
        {stop}
        <IconButton
          icon={ArrowUp}
          label="Send"
          variant={empty ? "ghost" : "primary"}
          className={empty ? "bg-base-300" : "text-primary-content!"}
          busy={held === draftId}
          onClick={() => {
            submit();
            field.current?.focus();
          }}
        />
      </div>
    </div>
  );
}
