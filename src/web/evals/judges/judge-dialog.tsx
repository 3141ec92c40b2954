import { type ReactNode, useState } from "react";
import type { InputOf } from "../../../core/client.ts";
import type { Eval, EvalConfig } from "../../../core/evals/evals.ts";
import type { TaskDetail } from "../../../core/workspace/tasks.ts";
import { api } from "../../api/client.ts";
import { useWrite } from "../../api/queries.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Checkbox, TextField } from "../../ui/fields.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { draftOf, firstDraft, specOf } from "./draft.ts";
import { JudgeFields } from "./judge-fields.tsx";

interface JudgeDialogProps {
  task: TaskDetail;
  evaluation: Eval;
  /** The judge that is being edited. */
  parent?: EvalConfig;
  onClose(): void;
}

export function JudgeDialog({ task, evaluation, parent, onClose }: JudgeDialogProps): ReactNode {
  const [, setParams] = useQueryParams();
  const [draft, setDraft] = useState(() => (parent ? draftOf(task, parent.judge) : firstDraft(task)));
  const [name, setName] = useState("");
  const [submitted, setSubmitted] = useState(false);
  const ofDefault = parent?.id === evaluation.default_eval_config_id;
  const [makeDefault, setMakeDefault] = useState(ofDefault);

  async function save(input: InputOf<"create_eval_config">): Promise<{ id: string }> {
    const { id } = await api.call("create_eval_config", input);
    if (makeDefault) await api.call("update_eval", { id: evaluation.id, default_eval_config_id: id });
    return { id };
  }
  const create = useWrite(save, {
    inlineError: true,
    onSuccess({ id }) {
      onClose();
      setParams({ judge: id });
    },
  });

  function submit(): void {
    setSubmitted(true);
    const judge = specOf(draft);
    if (judge) create.mutate({ eval_id: evaluation.id, judge, parent_id: parent?.id, name: name.trim() || undefined });
  }

  return (
    <FormDialog
      title={parent ? `Edit “${parent.name}”` : "New judge"}
      description={
        parent
          ? "This makes a new judge. The old one stays, with its results."
          : "It scores the stored outputs too, so they are not paid for again."
      }
      submitLabel={parent ? "Save as a new judge" : "Create judge"}
      status={create}
      onSubmit={submit}
      onClose={onClose}
    >
      <JudgeFields task={task} draft={draft} submitted={submitted} onChange={setDraft} />
      <TextField
        label="Name"
        optional
        maxLength={200}
        hint={parent && "Left empty, a name that you gave is kept, with a version number."}
        value={name}
        onChange={setName}
      />
      {ofDefault && <Checkbox label="Make it the default judge" checked={makeDefault} onChange={setMakeDefault} />}
    </FormDialog>
  );
}
