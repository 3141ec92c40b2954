import { ArrowRightLeft, Check, Tag, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { plural } from "../../core/format.ts";
import { Split } from "../../core/schemas.ts";
import { useApiMutation } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog, FormDialog } from "../ui/dialog.tsx";
import { Segmented, wordOptions } from "../ui/fields.tsx";
import { Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import type { ItemSelection } from "./selection.ts";
import { TagsField } from "./tags-field.tsx";

interface BulkProps {
  selection: ItemSelection;
  count: number;
  onDone(): void;
}

type BulkDialogProps = BulkProps & { onClose(): void };

export function BulkActions(props: BulkProps): ReactNode {
  const [dialog, setDialog] = useState<"tag" | "confirm" | "move" | "delete" | null>(null);
  const close = () => setDialog(null);
  return (
    <>
      <Button icon={Tag} onClick={() => setDialog("tag")}>
        Tag
      </Button>
      <Button icon={Check} onClick={() => setDialog("confirm")}>
        Confirm
      </Button>
      <Button icon={ArrowRightLeft} onClick={() => setDialog("move")}>
        Move
      </Button>
      <Button icon={Trash2} onClick={() => setDialog("delete")}>
        Delete
      </Button>
      {dialog === "tag" && <TagDialog {...props} onClose={close} />}
      {dialog === "confirm" && <ConfirmItemsDialog {...props} onClose={close} />}
      {dialog === "move" && <MoveDialog {...props} onClose={close} />}
      {dialog === "delete" && <DeleteItemsDialog {...props} onClose={close} />}
    </>
  );
}

const reporting = (verb: string, onDone: () => void) => ({
  inlineError: true,
  onSuccess({ changed }: { changed: number }) {
    onDone();
    toast(`${verb} ${plural(changed, "item")}`);
  },
});

function TagDialog({ selection, count, onDone, onClose }: BulkDialogProps): ReactNode {
  const [add, setAdd] = useState<string[]>([]);
  const [remove, setRemove] = useState<string[]>([]);
  const tag = useApiMutation("tag_items", reporting("Changed the tags of", onDone));
  return (
    <FormDialog
      size="small"
      title={`Tag ${plural(count, "item")}`}
      submitLabel="Apply"
      status={tag}
      onClose={onClose}
      onSubmit={() => tag.mutate({ ...selection, add, remove })}
    >
      <TagsField label="Add tags" taskId={selection.task_id} initial={[]} onChange={setAdd} />
      <TagsField label="Remove tags" taskId={selection.task_id} initial={[]} onChange={setRemove} />
    </FormDialog>
  );
}

function ConfirmItemsDialog({ selection, count, onDone, onClose }: BulkDialogProps): ReactNode {
  const confirm = useApiMutation("confirm_items", reporting("Confirmed", onDone));
  return (
    <FormDialog
      size="small"
      title={`Confirm ${plural(count, "item")}?`}
      submitLabel="Confirm"
      status={confirm}
      onClose={onClose}
      onSubmit={() => confirm.mutate(selection)}
    >
      <p>
        This records that you have checked the expected outputs. They no longer count as model-labelled, or as suspect.
      </p>
    </FormDialog>
  );
}

const SPLITS = wordOptions(Split.options);

function MoveDialog({ selection, count, onDone, onClose }: BulkDialogProps): ReactNode {
  const [to, setTo] = useState<Split>("train");
  const move = useApiMutation("move_items", reporting("Moved", onDone));
  return (
    <FormDialog
      size="small"
      title={`Move ${plural(count, "item")}`}
      description="Their near copies and the rest of their groups move along, so that none is in two splits."
      submitLabel={`Move to ${to}`}
      status={move}
      onClose={onClose}
      onSubmit={() => move.mutate({ ...selection, to })}
    >
      <Segmented label="Split" value={to} options={SPLITS} onChange={setTo} />
      {to === "test" && (
        <Notice tone="warning">Items that a prompt was tuned on make test scores look better than they are.</Notice>
      )}
    </FormDialog>
  );
}

export function DeleteItemsDialog({ selection, count, onDone, onClose }: BulkDialogProps): ReactNode {
  const remove = useApiMutation("delete_items", reporting("Deleted", onDone));
  return (
    <ConfirmDialog
      title={`Delete ${plural(count, "item")}?`}
      submitLabel="Delete"
      status={remove}
      onClose={onClose}
      onSubmit={() => remove.mutate(selection)}
    >
      {count === 1 ? "Its" : "Their"} ratings and results are deleted too. It can't be undone.
    </ConfirmDialog>
  );
}
