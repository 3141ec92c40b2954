import { Plus } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { useWrite } from "../api/queries.ts";
import { Button, type ButtonProps } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { Section } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

type RenderDialog = (close: () => void) => ReactNode;

interface ListSectionProps<Entry> {
  title: string;
  description: string;
  query: { data: Entry[] | undefined; error: Error | null; refetch(): unknown };
  add?: { label: string; dialog: RenderDialog };
  empty?: ReactNode;
  row(entry: Entry): ReactNode;
}

/** A list of things that the user has set up, with the button that adds one. */
export function ListSection<Entry extends { id: string } | { name: string }>(
  props: ListSectionProps<Entry>,
): ReactNode {
  const { title, description, query, add, empty, row } = props;
  const button = add && (
    <DialogButton icon={Plus} dialog={add.dialog}>
      {add.label}
    </DialogButton>
  );
  const list = (entries: Entry[]) => (
    <ul aria-label={title} className="panel divide-y divide-line">
      {entries.map((entry) => (
        <Fragment key={"id" in entry ? entry.id : entry.name}>{row(entry)}</Fragment>
      ))}
    </ul>
  );
  return (
    <Section title={title} description={description} actions={button}>
      <Loaded query={query}>{(entries) => (entries.length === 0 ? empty : list(entries))}</Loaded>
    </Section>
  );
}

interface RowProps {
  title: string;
  badges?: ReactNode;
  detail: string;
  actions: ReactNode;
  /** Shown under the row, such as the result of a test. */
  children?: ReactNode;
}

export function Row({ title, badges, detail, actions, children }: RowProps): ReactNode {
  return (
    <li className="flex flex-col gap-2 px-4 py-3">
      <div className="flex items-center gap-4">
        <div className="min-w-0 flex-1">
          <div className="flex items-center gap-2">
            <h3 className="truncate font-medium">{title}</h3>
            {badges}
          </div>
          <p className="truncate text-muted" title={detail}>
            {detail}
          </p>
        </div>
        <div className="flex shrink-0 items-center gap-1.5">{actions}</div>
      </div>
      {children}
    </li>
  );
}

function DialogButton({ dialog, onClick, ...button }: ButtonProps & { dialog?: RenderDialog }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button
        onClick={(event) => {
          onClick?.(event);
          setOpen(true);
        }}
        {...button}
      />
      {open && dialog?.(() => setOpen(false))}
    </>
  );
}

/** Every row has the same verbs, so a screen reader also hears what this one is `of`. */
export function RowButton({
  verb,
  of,
  ...button
}: ButtonProps & { verb: string; of: string; dialog?: RenderDialog }): ReactNode {
  return (
    <DialogButton aria-label={`${verb} ${of}`} {...button}>
      {verb}
    </DialogButton>
  );
}

interface DeleteButtonProps {
  verb?: string;
  of: string;
  /** What will be lost. */
  warning: string;
  action(): Promise<unknown>;
}

export function DeleteButton({ verb = "Delete", of, warning, action }: DeleteButtonProps): ReactNode {
  const remove = useWrite(action, { inlineError: true });
  const dialog: RenderDialog = (close) => (
    <ConfirmDialog
      title={`${verb} ${of}?`}
      submitLabel={verb}
      status={remove}
      onSubmit={() => remove.mutate(undefined, { onSuccess: close })}
      onClose={close}
    >
      {warning}
    </ConfirmDialog>
  );
  return <RowButton verb={verb} of={of} dialog={dialog} />;
}
