import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { InputOf } from "../../core/client.ts";
import { plural } from "../../core/format.ts";
import type { LeftOut, TracesAdded } from "../../core/traces/traces.ts";
import { api } from "../api/client.ts";
import { useCancellable } from "../api/queries.ts";
import { splitSummary } from "../dataset/import-findings.tsx";
import { TagsField } from "../dataset/tags-field.tsx";
import { paths } from "../frame/paths.ts";
import { useScope } from "../frame/scope.tsx";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { asOptions, SelectField, TextField } from "../ui/fields.tsx";
import { Notice } from "../ui/states.tsx";
import { type Chosen, useChosenCount } from "./chosen.ts";

interface AddToTaskDialogProps {
  projectId: string;
  chosen: Chosen;
  onClose(): void;
}

export function AddToTaskDialog({ projectId, chosen, onClose }: AddToTaskDialogProps): ReactNode {
  const { tasks, task: usual } = useScope();
  const count = useChosenCount(projectId, chosen);
  const [picked, setPicked] = useState<string>();
  // A task that was deleted meanwhile is no choice any more.
  const taskId = tasks.find(({ id }) => id === (picked ?? usual?.id))?.id;
  const [name, setName] = useState("");
  const [tags, setTags] = useState<string[]>([]);
  const add = useCancellable((input: InputOf<"add_items_from_traces">, signal) =>
    api.call("add_items_from_traces", input, { signal }),
  );
  if (add.data) return <Added result={add.data} onClose={onClose} />;

  const target = taskId ? { task_id: taskId } : { new_task: { name, project_id: projectId } };
  return (
    <FormDialog
      size="small"
      title="Add to a task"
      description="Each trace makes an item. What your app answered becomes its logged output, which isn't taken to be right."
      submitLabel={count === undefined ? "Add" : `Add ${plural(count, "trace")}`}
      disabled={count === 0}
      status={add}
      onSubmit={() => add.mutate({ ...target, ...chosen, tags })}
      onClose={onClose}
    >
      {tasks.length > 0 && (
        <SelectField
          label="Task"
          value={taskId ?? ""}
          options={[...asOptions(tasks), { value: "", label: "A new task" }]}
          onChange={setPicked}
        />
      )}
      {!taskId && <TextField label="Name of the new task" required maxLength={200} value={name} onChange={setName} />}
      <TagsField label="Tags" taskId={taskId} initial={[]} onChange={setTags} />
    </FormDialog>
  );
}

export const LeftOutNotices = ({ skipped, noun }: { skipped: LeftOut[]; noun: string }): ReactNode =>
  skipped.map(({ message, count }) => (
    <Notice key={message} tone="warning">
      {plural(count, noun)} skipped. {message}
    </Notice>
  ));

function Added({ result, onClose }: { result: TracesAdded; onClose(): void }): ReactNode {
  const { task_id, counts, already_present, skipped } = result;
  const footer = (
    <>
      <Link href={paths.dataset(task_id)} className="btn">
        See the items
      </Link>
      <Link data-autofocus href={paths.evals(task_id)} className="btn btn-primary">
        Evaluate them
      </Link>
    </>
  );
  return (
    <Dialog
      size="small"
      title={counts.total > 0 ? `Added ${plural(counts.total, "item")}` : "No new items"}
      footer={footer}
      onClose={onClose}
    >
      <div className="flex flex-col gap-3">
        {counts.total > 0 && <p>{splitSummary(counts)}. Only traces that are held back from agents go to test.</p>}
        {already_present > 0 && <p>The task already had {plural(already_present, "trace")}.</p>}
        <LeftOutNotices skipped={skipped} noun="trace" />
      </div>
    </Dialog>
  );
}
