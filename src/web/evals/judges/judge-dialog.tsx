import { type ReactNode, useState } from "react";
import type { InputOf } from "../../../core/client.ts";
import type { Eval, EvalConfig } from "../../../core/evals/evals.ts";
import type { Score } from "../../../core/evals/scores.ts";
import type { JudgeSpec } from "../../../core/judges/index.ts";
import type { PanelMember } from "../../../core/judges/panel.ts";
import type { TaskDetail } from "../../../core/workspace/tasks.ts";
import { api } from "../../api/client.ts";
import { useWrite } from "../../api/queries.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Checkbox, TextField } from "../../ui/fields.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { draftOf, firstDraft, type JudgeDraft, specOf } from "./draft.ts";
import { JudgeFields } from "./judge-fields.tsx";
import { JudgeBox } from "./judge-list.tsx";

interface JudgeDialogProps {
  task: TaskDetail;
  evaluation: Eval;
  /** The judge that is being edited. */
  parent?: EvalConfig;
  /** For a new judge: the one on screen, whose way of sharing the scores it starts with. */
  like?: JudgeSpec;
  onClose(): void;
}

type MemberDraft = Omit<PanelMember, "judge"> & { draft: JudgeDraft };

/** Only a pairwise judge gives a win rate. */
function draftFor(task: TaskDetail, score: Score | undefined): JudgeDraft {
  const draft = firstDraft(task);
  return score?.format === "win_rate" ? { ...draft, type: "pairwise" } : draft;
}

/** A panel's own judges, or else one for each score. */
function membersFor(task: TaskDetail, { scores }: Eval, given: JudgeSpec | undefined): MemberDraft[] {
  if (given?.type === "panel")
    return given.judges.map(({ judge, ...member }) => ({ ...member, draft: draftOf(task, judge) }));
  return scores.map((score) => ({ name: score.name, draft: given ? draftOf(task, given) : draftFor(task, score) }));
}

function panelOf(members: MemberDraft[], all_must_pass: boolean | undefined): JudgeSpec | undefined {
  const judges = members.flatMap(({ draft, ...member }) => {
    const judge = specOf(draft);
    return judge ? { ...member, judge } : [];
  });
  return judges.length === members.length ? { type: "panel", judges, all_must_pass } : undefined;
}

export function JudgeDialog({ task, evaluation, parent, like, onClose }: JudgeDialogProps): ReactNode {
  const [, setParams] = useQueryParams();
  const [draft, setDraft] = useState(() =>
    parent && parent.judge.type !== "panel" ? draftOf(task, parent.judge) : draftFor(task, evaluation.scores[0]),
  );
  const start = parent?.judge ?? like;
  const allMustPass = start?.type === "panel" ? start.all_must_pass : undefined;
  const [members, setMembers] = useState(() => membersFor(task, evaluation, start));
  const [isPanel, setIsPanel] = useState(start?.type === "panel");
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
    const judge = isPanel ? panelOf(members, allMustPass) : specOf(draft);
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
      {(evaluation.scores.length > 1 || allMustPass) && (
        <Checkbox
          label={allMustPass ? "Several judges, which must all pass" : "Share the scores among several judges"}
          checked={isPanel}
          onChange={setIsPanel}
        />
      )}
      {isPanel ? (
        members.map((member, index) => (
          <JudgeBox key={member.name} title={member.name}>
            <JudgeFields
              task={task}
              draft={member.draft}
              submitted={submitted}
              onChange={(draft) => setMembers(members.with(index, { ...member, draft }))}
            />
          </JudgeBox>
        ))
      ) : (
        <JudgeFields task={task} draft={draft} submitted={submitted} onChange={setDraft} />
      )}
      <TextField
        label="Name"
        optional
        maxLength={200}
        hint={parent && "Leave it empty to keep its name, with a version number."}
        value={name}
        onChange={setName}
      />
      {ofDefault && <Checkbox label="Make it the default judge" checked={makeDefault} onChange={setMakeDefault} />}
    </FormDialog>
  );
}
