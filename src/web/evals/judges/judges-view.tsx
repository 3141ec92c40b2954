import { Pencil, Plus, Scale, Star } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { EvalConfig } from "../../../core/evals/evals.ts";
import { SCORE_TYPES } from "../../../core/evals/figures.ts";
import { humanize, plural } from "../../../core/format.ts";
import { useApi, useApiMutation } from "../../api/queries.ts";
import { UnscaledRatings } from "../../examples/unscaled-ratings.tsx";
import { paths } from "../../frame/paths.ts";
import { callFacts } from "../../prompts/more-call-options.tsx";
import { SchemaView } from "../../tasks/schema-view.tsx";
import { Button } from "../../ui/button.tsx";
import { Select } from "../../ui/fields.tsx";
import { MadeBy } from "../../ui/made-by.tsx";
import { Facts, Scroller, Section } from "../../ui/page.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { Loaded, Notice } from "../../ui/states.tsx";
import { TimeAgo } from "../../ui/time.tsx";
import { WordDiff } from "../../ui/word-diff.tsx";
import type { Reading } from "../reading.ts";
import { CalibrateDialog } from "./calibrate-dialog.tsx";
import { Disagreements } from "./disagreements.tsx";
import { draftOf } from "./draft.ts";
import { JudgeDialog } from "./judge-dialog.tsx";
import { canRun, describeKind, optionsOf } from "./kinds.ts";
import { Ranking } from "./ranking.tsx";

const FEW_RATINGS = 30;

export function JudgesView({ reading, judges }: { reading: Reading; judges: EvalConfig[] }): ReactNode {
  const { task, evaluation, judge, score } = reading;
  const [, setParams] = useQueryParams();
  const [dialog, setDialog] = useState<"new" | "edit" | "calibrate" | null>(null);
  const close = () => setDialog(null);
  const calibration = useApi("get_calibration", { eval_id: evaluation.id, score: score.key }, { keepPrevious: true });
  const setDefault = useApiMutation("update_eval");
  const { rated, without_scale = 0, left_out = 0 } = calibration.data ?? {};
  const standing = calibration.data?.judges.find(({ eval_config_id }) => eval_config_id === judge.id);

  const actions = (
    <>
      {evaluation.scores.length > 1 && (
        <Select
          aria-label="Score"
          className="w-auto max-w-48"
          value={score.key}
          options={evaluation.scores.map(({ key, name }) => ({ value: key, label: name }))}
          onChange={(key) => setParams({ score: key })}
        />
      )}
      <Button icon={Scale} disabled={!rated || !judges.some(canRun)} onClick={() => setDialog("calibrate")}>
        Calibrate
      </Button>
      <Button icon={Plus} onClick={() => setDialog("new")}>
        New judge
      </Button>
    </>
  );
  const judgeActions = (
    <>
      {judge.id !== evaluation.default_eval_config_id && (
        <Button
          icon={Star}
          busy={setDefault.isPending}
          onClick={() => setDefault.mutate({ id: evaluation.id, default_eval_config_id: judge.id })}
        >
          Make default
        </Button>
      )}
      <Button icon={Pencil} onClick={() => setDialog("edit")}>
        Edit
      </Button>
    </>
  );

  return (
    <Scroller>
      <Section
        title="Calibration"
        description={
          rated
            ? `How well each judge agrees with people, on ${plural(rated, "rated output")}.`
            : "How well each judge agrees with people."
        }
        actions={actions}
      >
        {(without_scale > 0 || left_out > 0) && <UnscaledRatings taskId={task.id} />}
        {left_out > 0 && (
          <Notice tone="warning">
            These figures leave out {plural(left_out, "rating")} that can't be read on the scale of “{score.name}”.
          </Notice>
        )}
        {rated !== undefined && rated < FEW_RATINGS && (
          <Notice>
            {rated === 0 ? `No output has a rating for “${score.name}” yet.` : "So few ratings give a rough ranking."}{" "}
            Open a cell under{" "}
            <Link href={paths.eval(task.id, evaluation.id, "items")} className="text-link">
              Items
            </Link>{" "}
            to rate its output, or rate logged outputs in the{" "}
            <Link href={paths.dataset(task.id)} className="text-link">
              dataset
            </Link>
            .
          </Notice>
        )}
        <Loaded query={calibration}>
          {(data) => <Ranking reading={reading} judges={judges} calibration={data} />}
        </Loaded>
      </Section>
      <Section title={judge.name} description={describeKind(judge.judge.type).description} actions={judgeActions}>
        <div className="panel p-4">
          <Facts facts={factsOf(reading, judges)} />
        </div>
      </Section>
      {standing && standing.disagreements > 0 && <Disagreements reading={reading} count={standing.disagreements} />}
      {(dialog === "new" || dialog === "edit") && (
        <JudgeDialog
          task={task}
          evaluation={evaluation}
          parent={dialog === "edit" ? judge : undefined}
          onClose={close}
        />
      )}
      {dialog === "calibrate" && <CalibrateDialog evaluation={evaluation} judges={judges} onClose={close} />}
    </Scroller>
  );
}

function factsOf({ task, evaluation, judge }: Reading, judges: EvalConfig[]): Record<string, ReactNode> {
  const spec = judge.judge;
  const parent = judges.find(({ id }) => id === judge.parent_id);
  const draft = draftOf(task, spec);
  const { rubric } = draft.texts;
  const rubricBefore = parent && draftOf(task, parent.judge).texts.rubric;
  const options = optionsOf(spec.type).flatMap(({ name, label }) => {
    const text = name === "rubric" ? undefined : draft.texts[name];
    if (draft.flags[name]) return [[label, "Yes"]];
    return text ? [[label, <Verbatim key={name} text={text} />]] : [];
  });
  return {
    Kind:
      spec.type === "imported"
        ? [humanize(spec.algorithm).replace("Llm", "LLM"), spec.model_name].filter(Boolean).join(", ")
        : describeKind(spec.type).label,
    ...Object.fromEntries(options),
    ...callFacts(draft.call),
    Schema: spec.type === "json_schema" ? <SchemaView schema={spec.schema} /> : null,
    Rubric: rubric && (
      <div className="max-w-3xl">
        <WordDiff before={rubricBefore ?? rubric} after={rubric} />
      </div>
    ),
    Scores: evaluation.scores.map(({ key, name, type, instruction }) => (
      <p key={key} className="max-w-3xl">
        {name} <span className="text-muted">· {[SCORE_TYPES[type], instruction].filter(Boolean).join(" · ")}</span>
      </p>
    )),
    "Edit of": parent?.name,
    "Made by": (
      <>
        <MadeBy author={judge.author} /> · <TimeAgo at={judge.created_at} />
      </>
    ),
  };
}

const Verbatim = ({ text }: { text: string }): ReactNode => <div className="verbatim">{text}</div>;
