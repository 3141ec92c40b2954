import { type ReactNode, useState } from "react";
import { humanize, plural } from "../../core/format.ts";
import { Split } from "../../core/schemas.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApiMutation } from "../api/queries.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";

export function ResplitDialog({ task, onClose }: { task: TaskDetail; onClose(): void }): ReactNode {
  const { counts, proportions: current } = task.dataset;
  const [typed, setTyped] = useState({ train: `${current.train}`, val: `${current.val}`, test: `${current.test}` });
  const proportions = { train: Number(typed.train), val: Number(typed.val), test: Number(typed.test) };
  const sum = proportions.train + proportions.val + proportions.test;
  const resplit = useApiMutation("resplit_items", {
    inlineError: true,
    onSuccess({ changed, warning }) {
      onClose();
      toast(`Moved ${plural(changed, "item")}${warning ? `. ${warning}` : ""}`);
    },
  });
  return (
    <FormDialog
      size="small"
      title="Change the split"
      description="Prompts are written from train, chosen on val, and confirmed on test, which the assistant never sees."
      submitLabel="Split again"
      disabled={sum !== 100}
      status={resplit}
      footer={
        <span role="status" className="text-error">
          {sum !== 100 && `Adds up to ${sum}%, not 100%.`}
        </span>
      }
      onClose={onClose}
      onSubmit={() => resplit.mutate({ task_id: task.id, proportions })}
    >
      <div className="grid grid-cols-3 gap-3">
        {Split.options.map((split) => (
          <TextField
            key={split}
            label={`${humanize(split)} %`}
            type="number"
            min={0}
            max={100}
            hint={`About ${plural(Math.round((counts.total * proportions[split]) / 100), "item")}`}
            value={typed[split]}
            onChange={(percent) => setTyped({ ...typed, [split]: percent })}
          />
        ))}
      </div>
      <Notice tone="warning">
        This undoes your moves by hand and a file's own splits. Those, and a larger test share, can bring items that the
        assistant has read into test, where a prompt that was tuned on them scores too well.
      </Notice>
    </FormDialog>
  );
}
