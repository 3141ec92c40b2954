import type { ReactNode } from "react";
import { plural } from "../../core/format.ts";
import { useApiMutation } from "../api/queries.ts";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { type Chosen, useChosenCount } from "./chosen.ts";

interface DeleteTracesDialogProps {
  projectId: string;
  chosen: Chosen;
  onDeleted(): void;
  onClose(): void;
}

export function DeleteTracesDialog({ projectId, chosen, onDeleted, onClose }: DeleteTracesDialogProps): ReactNode {
  const count = useChosenCount(projectId, chosen);
  const remove = useApiMutation("delete_traces", { inlineError: true, onSuccess: onDeleted });
  return (
    <ConfirmDialog
      title={count === undefined ? "Counting the traces…" : `Delete ${plural(count, "trace")}?`}
      submitLabel="Delete"
      disabled={!count}
      status={remove}
      onSubmit={() => remove.mutate({ project_id: projectId, ...chosen })}
      onClose={onClose}
    >
      This can't be undone. Items that were made from traces stay in their tasks, with their text.
    </ConfirmDialog>
  );
}
