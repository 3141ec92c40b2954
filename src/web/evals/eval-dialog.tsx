import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Eval } from "../../core/evals/evals.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { queryClient, useApiMutation } from "../api/queries.ts";
import { TagsField } from "../dataset/tags-field.tsx";
import { paths } from "../frame/paths.ts";
import { ConfirmDialog, FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { definitionOf, firstEntry, JudgeList } from "./judges/judge-list.tsx";

export function EvalDialog({ task, onClose }: { task: TaskDetail; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [name, setName] = useState("");
  const [tags, setTags] = useState<string[]>([]);
  const [judges, setJudges] = useState(() => [firstEntry(task)]);
  const [submitted, setSubmitted] = useState(false);
  const create = useApiMutation("create_eval", {
    inlineError: true,
    onSuccess: ({ id }) => navigate(paths.eval(task.id, id)),
  });

  function submit(): void {
    setSubmitted(true);
    const definition = definitionOf(judges);
    if (definition) create.mutate({ task_id: task.id, name, filter: { tags }, ...definition });
  }

  return (
    <FormDialog
      title="New eval"
      description="Its items and scores never change. You can change how they are judged later."
      submitLabel="Create eval"
      status={create}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextField label="Name" required maxLength={200} placeholder="Accuracy" value={name} onChange={setName} />
      <JudgeList task={task} entries={judges} submitted={submitted} onChange={setJudges} />
      <TagsField label="Only items with all of these tags" taskId={task.id} initial={[]} onChange={setTags} />
    </FormDialog>
  );
}

interface EvalDialogProps {
  evaluation: Eval;
  onClose(): void;
}

export function RenameEvalDialog({ evaluation, onClose }: EvalDialogProps): ReactNode {
  const [name, setName] = useState(evaluation.name);
  const rename = useApiMutation("update_eval", { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      size="small"
      title="Rename the eval"
      submitLabel="Rename"
      status={rename}
      onSubmit={() => rename.mutate({ id: evaluation.id, name })}
      onClose={onClose}
    >
      <TextField label="Name" required maxLength={200} value={name} onChange={setName} />
    </FormDialog>
  );
}

export function DeleteEvalDialog({ evaluation: { id, task_id, name }, onClose }: EvalDialogProps): ReactNode {
  const [, navigate] = useLocation();
  const remove = useApiMutation("delete_eval", {
    inlineError: true,
    onSuccess() {
      // The list as it was last read would show this eval for a moment, and ask for its judge.
      queryClient.removeQueries({ queryKey: ["list_evals"] });
      navigate(paths.evals(task_id));
    },
  });
  return (
    <ConfirmDialog
      title="Delete this eval?"
      submitLabel="Delete eval"
      status={remove}
      onSubmit={() => remove.mutate({ id })}
      onClose={onClose}
    >
      “{name}” is removed with its judges, results and comparisons. The items and their ratings stay.
    </ConfirmDialog>
  );
}
