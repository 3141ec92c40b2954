import { X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Button, IconButton } from "./button.tsx";
import { ErrorNotice } from "./states.tsx";

const CENTRED = "mx-auto mt-[8vh] max-h-[84vh] w-[calc(100vw-2rem)] rounded-box border";
const SIZES = {
  small: `${CENTRED} max-w-md`,
  medium: `${CENTRED} max-w-2xl`,
  large: `${CENTRED} max-w-5xl`,
  drawer: "ml-auto h-dvh max-h-none w-[calc(100vw-3rem)] max-w-2xl border-l",
};
const FIRST_FIELD = "input:enabled:not([type=hidden], [type=radio]), textarea:enabled, select:enabled";

export interface DialogProps {
  title: string;
  description?: ReactNode;
  size?: keyof typeof SIZES;
  footer?: ReactNode;
  onClose(): void;
  onKeyDown?(event: KeyboardEvent): void;
  children?: ReactNode;
}

/** A modal that is open for as long as it is rendered. The focus goes to `data-autofocus`, or to the first field. */
export function Dialog({
  title,
  description,
  size = "medium",
  footer,
  onClose,
  onKeyDown,
  children,
}: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return;
    dialog.showModal();
    const first = (selector: string) => dialog.querySelector<HTMLElement>(selector);
    // A drawer is for reading, so its fields don't draw the focus.
    (first("[data-autofocus]") ?? (size === "drawer" ? null : first(FIRST_FIELD)) ?? dialog).focus();
    return () => dialog.close();
  }, [size]);

  return (
    <dialog
      ref={ref}
      aria-labelledby={titleId}
      tabIndex={-1}
      className={`flex-col border-line bg-base-100 text-left text-sm font-normal whitespace-normal text-base-content shadow-2xl outline-none backdrop:bg-black/40 open:flex ${SIZES[size]}`}
      onCancel={(event) => {
        // A file input's "cancel" bubbles up to here too.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        onClose();
      }}
      onKeyDown={onKeyDown}
    >
      <div className="flex items-start gap-3 px-5 pt-4 pb-2">
        <div className="min-w-0 flex-1">
          <h2 id={titleId} className="text-base font-semibold wrap-anywhere">
            {title}
          </h2>
          {description && <div className="mt-0.5 text-muted wrap-anywhere">{description}</div>}
        </div>
        <IconButton small icon={X} label="Close" onClick={onClose} />
      </div>
      <div
        tabIndex={size === "small" ? undefined : 0}
        className="min-h-0 flex-auto overflow-y-auto px-5 pt-2 pb-5 -outline-offset-2"
      >
        {children}
      </div>
      {footer && (
        <div className="flex flex-wrap items-center justify-end gap-2 border-t border-line bg-base-200 px-5 py-3">
          {footer}
        </div>
      )}
    </dialog>
  );
}

export interface FormDialogProps extends Omit<DialogProps, "onKeyDown"> {
  submitLabel: string;
  /** The state of the mutation that submitting starts. */
  status?: { isPending: boolean; error: Error | null };
  danger?: boolean;
  disabled?: boolean;
  onSubmit(): void;
}

/**
 * A dialog around a form. Enter submits from a one-line field, and Ctrl or ⌘ with Enter from anywhere.
 * Once a text area has been written in, it takes a second Escape to close.
 */
export function FormDialog({
  submitLabel,
  status,
  danger,
  disabled,
  onSubmit,
  footer,
  children,
  ...dialog
}: FormDialogProps): ReactNode {
  const formId = useId();
  const form = useRef<HTMLFormElement>(null);
  const [work, setWork] = useState<"none" | "unsaved" | "warned">("none");

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) form.current?.requestSubmit();
    else if (event.key === "Escape" && work === "unsaved") setWork("warned");
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  return (
    <Dialog
      {...dialog}
      onKeyDown={onKeyDown}
      footer={
        <>
          {status?.error && <ErrorNotice error={status.error} className="mb-1 w-full" />}
          <div className="min-w-0 flex-1">
            {work === "warned" ? (
              <p role="status" className="text-warning">
                Press Escape again to discard what you wrote.
              </p>
            ) : (
              footer
            )}
          </div>
          <Button data-autofocus={danger || undefined} onClick={dialog.onClose}>
            Cancel
          </Button>
          <Button
            type="submit"
            form={formId}
            variant={danger ? "danger" : "primary"}
            busy={status?.isPending}
            disabled={disabled}
          >
            {submitLabel}
          </Button>
        </>
      }
    >
      <form
        ref={form}
        id={formId}
        className="flex flex-col gap-4"
        onInput={({ target }) => target instanceof HTMLTextAreaElement && setWork("unsaved")}
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          if (disabled || status?.isPending) return;
          // The problems that submitting brings to light must be in the page before the first can take the focus.
          flushSync(onSubmit);
          form.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
        }}
      >
        {children}
      </form>
    </Dialog>
  );
}

/** Asks before something that can't be undone. Its children say what will be lost. */
export function ConfirmDialog({ children, ...form }: Omit<FormDialogProps, "size">): ReactNode {
  return (
    <FormDialog size="small" danger {...form}>
      <div className="wrap-anywhere">{children}</div>
    </FormDialog>
  );
}
