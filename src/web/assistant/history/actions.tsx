import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Conversation } from "../../../core/conversation/summary.ts";
import { useApiMutation } from "../../api/queries.ts";
import { forgetConversation, noteConversation, useSubagents } from "../../live/conversations.ts";
import { ConfirmDialog, FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/fields.tsx";
import type { MenuItem } from "../../ui/menu.tsx";
import { PauseJobs } from "../decisions/stop.tsx";
import { useAtWork } from "../family.ts";

interface ActionProps {
  conversation: Conversation;
  onClose(): void;
}

/**
 * The menu of a conversation, and the dialog that it has opened. The caller places the dialog, since a conversation's
 * row moves between groups while it works, and would take the dialog with it.
 */
export function useActions(onDelete: (id: string) => void): {
  itemsFor(conversation: Conversation): MenuItem[];
  dialog: ReactNode;
} {
  const [dialog, setDialog] = useState<ReactNode>();
  const onClose = (): void => setDialog(undefined);
  const itemsFor = (conversation: Conversation): MenuItem[] => [
    { label: "Rename", icon: Pencil, onSelect: () => setDialog(<Rename {...{ conversation, onClose }} />) },
    {
      label: "Delete",
      icon: Trash2,
      danger: true,
      onSelect: () => setDialog(<Delete {...{ conversation, onClose, onDelete }} />),
    },
  ];
  return { itemsFor, dialog };
}

function Rename({ conversation, onClose }: ActionProps): ReactNode {
  const [title, setTitle] = useState(conversation.title);
  const rename = useApiMutation("update_conversation", {
    inlineError: true,
    onSuccess(renamed) {
      noteConversation(renamed);
      onClose();
    },
  });
  return (
    <FormDialog
      size="small"
      title="Rename the conversation"
      submitLabel="Rename"
      status={rename}
      disabled={title.trim() === ""}
      onSubmit={() => rename.mutate({ id: conversation.id, title })}
      onClose={onClose}
    >
      <TextField label="Title" value={title} onChange={setTitle} onFocus={({ target }) => target.select()} />
    </FormDialog>
  );
}

function Delete({ conversation: { id, title }, onClose, onDelete }: ActionProps & { onDelete(id: string): void }) {
  const { jobs } = useAtWork(id, useSubagents(id));
  const [pauseJobs, setPauseJobs] = useState(false);
  const remove = useApiMutation("delete_conversation", {
    inlineError: true,
    onSuccess() {
      onDelete(id);
      forgetConversation(id);
      onClose();
    },
  });
  return (
    <ConfirmDialog
      title="Delete the conversation?"
      submitLabel="Delete"
      status={remove}
      onSubmit={() => remove.mutate({ id, pause_jobs: pauseJobs })}
      onClose={onClose}
    >
      “{title}” and its sub-agents will be stopped and deleted. The tasks, prompts, jobs and results that they made are
      kept.
      {jobs > 0 && (
        <div className="mt-4 flex flex-col gap-2">
          <p>Jobs that have already started keep running.</p>
          <PauseJobs jobs={jobs} checked={pauseJobs} onChange={setPauseJobs} />
        </div>
      )}
    </ConfirmDialog>
  );
}
