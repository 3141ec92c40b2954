import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Eval } from "../../core/evals/evals.ts";
import { SCORE_TYPES } from "../../core/evals/figures.ts";
import { ScoreType } from "../../core/evals/scores.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { queryClient, useApiMutation } from "../api/queries.ts";
import { TagsField } from "../dataset/tags-field.tsx";
import { paths } from "../frame/paths.ts";
import { Button, IconButton } from "../ui/button.tsx";
import { ConfirmDialog, FormDialog } from "../ui/dialog.tsx";
import { SelectField, TextField } from "../ui/fields.tsx";
import { firstDraft, specOf } from "./judges/draft.ts";
import { JudgeFields } from "./judges/judge-fields.tsx";

const MOST_SCORES = 20;
const TYPES = ScoreType.options.map((value) => ({ value, label: SCORE_TYPES[value] }));

interface ScoreDraft {
  name: string;
  type: ScoreType;
  instruction: string;
}

export function EvalDialog({ task, onClose }: { task: TaskDetail; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [name, setName] = useState("");
  const [tags, setTags] = useState<string[]>([]);
  const [judge, setJudge] = useState(() => firstDraft(task));
  const [scores, setScores] = useState<ScoreDraft[]>([{ name: "Correct", type: "pass_fail", instruction: "" }]);
  const [submitted, setSubmitted] = useState(false);
  const create = useApiMutation("create_eval", {
    inlineError: true,
    onSuccess: ({ id }) => navigate(paths.eval(task.id, id)),
  });
  // A check can only pass or fail, so only a model is offered other scores.
  const byModel = judge.type === "llm" || judge.type === "g_eval";

  function submit(): void {
    setSubmitted(true);
    const spec = specOf(judge);
    if (!spec) return;
    const wanted = scores.map((score) => ({ ...score, instruction: score.instruction.trim() || undefined }));
    create.mutate({ task_id: task.id, name, filter: { tags }, judge: spec, scores: byModel ? wanted : undefined });
  }

  return (
    <FormDialog
      title="New eval"
      description="Its items and scores never change. You can add other judges later."
      submitLabel="Create eval"
      status={create}
      onSubmit={submit}
      onClose={onClose}
    >
      <TextField label="Name" required maxLength={200} placeholder="Accuracy" value={name} onChange={setName} />
      <JudgeFields task={task} draft={judge} submitted={submitted} onChange={setJudge} />
      {byModel && <ScoreFields scores={scores} onChange={setScores} />}
      <TagsField label="Only items with all of these tags" taskId={task.id} initial={[]} onChange={setTags} />
    </FormDialog>
  );
}

function ScoreFields({ scores, onChange }: { scores: ScoreDraft[]; onChange(scores: ScoreDraft[]): void }): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      {scores.map((score, index) => {
        const change = (part: Partial<ScoreDraft>) => onChange(scores.with(index, { ...score, ...part }));
        return (
          <fieldset
            key={index}
            aria-label={`Score ${index + 1}`}
            className="grid grid-cols-[1fr_1fr_auto] items-end gap-3 rounded-box border border-line p-3"
          >
            <TextField
              label={index === 0 ? "Main score" : "Score"}
              required
              maxLength={200}
              value={score.name}
              onChange={(name) => change({ name })}
            />
            <SelectField label="Scale" value={score.type} options={TYPES} onChange={(type) => change({ type })} />
            <IconButton
              icon={X}
              label="Remove this score"
              disabled={scores.length === 1}
              onClick={() => onChange(scores.toSpliced(index, 1))}
            />
            <TextField
              label="What to look for"
              optional
              className="col-span-full"
              value={score.instruction}
              onChange={(instruction) => change({ instruction })}
            />
          </fieldset>
        );
      })}
      {scores.length < MOST_SCORES && (
        <Button
          icon={Plus}
          className="self-start"
          onClick={() => onChange([...scores, { name: "", type: "five_star", instruction: "" }])}
        >
          Add a score
        </Button>
      )}
    </div>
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
