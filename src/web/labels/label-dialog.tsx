import { type ReactNode, useState } from "react";
import { promptIdsOf } from "../../core/workspace/run-configs.ts";
import { useApiList, useApiMutation } from "../api/queries.ts";
import PromptChange from "../prompts/prompt-change.tsx";
import { newestFirst, versionLabel } from "../prompts/versions.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { SelectField, TextField } from "../ui/fields.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { Exhibit } from "../ui/value.tsx";

interface LabelDialogProps {
  taskId: string;
  label?: string;
  runConfigId?: string;
  onClose(): void;
}

export function LabelDialog({ taskId: task_id, onClose, ...start }: LabelDialogProps): ReactNode {
  const labels = useApiList("list_labels", { task_id });
  const listing = useApiList("list_run_configs", { task_id });
  const configs = newestFirst(listing.data ?? []).filter((config) => promptIdsOf(config).length > 0);
  const [label, setLabel] = useState(start.label ?? "production");
  const [chosenId, setChosenId] = useState(start.runConfigId);
  const [note, setNote] = useState("");
  // A run config that is made while the dialog is open must not take this one's place.
  if (chosenId === undefined && configs[0] && !listing.isFetching) setChosenId(configs[0].id);
  const present = labels.data?.find((it) => it.label === label.trim().toLowerCase());
  const from = present?.run_config_id ?? null;
  const move = useApiMutation("move_label", {
    inlineError: true,
    onSuccess(moved) {
      toast(`${moved.label} is on ${moved.run_config_name}`);
      onClose();
    },
  });

  return (
    <FormDialog
      title="Set a label"
      description="Applications that fetch this label get the run config's prompts from then on."
      submitLabel={present ? "Move the label" : "Set the label"}
      disabled={!labels.data || !chosenId || from === chosenId}
      status={move}
      onSubmit={() =>
        chosenId && move.mutate({ label, run_config_id: chosenId, from, note }, { onError: () => labels.refetch() })
      }
      onClose={onClose}
    >
      <div className="grid grid-cols-[12rem_1fr] gap-3">
        <TextField label="Label" required maxLength={64} value={label} onChange={setLabel} />
        <SelectField
          label="Run config"
          value={chosenId ?? ""}
          options={configs.map((config) => ({ value: config.id, label: versionLabel(config) }))}
          onChange={setChosenId}
        />
      </div>
      <TextField
        label="Note"
        optional
        maxLength={2000}
        placeholder="Why, for the history"
        value={note}
        onChange={setNote}
      />
      <ErrorNotice error={labels.error ?? listing.error} />
      {listing.data && configs.length === 0 && <Notice>This task has no run config with a prompt yet.</Notice>}
      {from === chosenId && <Notice>The label is on this run config already.</Notice>}
      {from && chosenId && from !== chosenId && (
        <Exhibit title={`Changes from ${present?.run_config_name}`} capped>
          <PromptChange from={from} to={chosenId} />
        </Exhibit>
      )}
    </FormDialog>
  );
}
