import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { EvalConfig } from "../../core/evals/evals.ts";
import { humanize, plural } from "../../core/format.ts";
import {
  DEFAULT_MAX_CALLS,
  DEFAULT_MAX_EXAMPLES,
  GOAL_LABELS,
  Goal,
  MOST_CALLS,
  reflects,
  savesCost,
} from "../../core/optimiser/request.ts";
import { skipToken, useApi, useApiList, useApiMutation, useExtra } from "../api/queries.ts";
import { canRun } from "../evals/judges/kinds.ts";
import type { Reading } from "../evals/reading.ts";
import { budgetOf, NO_CEILINGS, SpendPanel } from "../evals/run/spend-panel.tsx";
import { paths } from "../frame/paths.ts";
import { ModelField } from "../settings/model-field.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { asOptions, Checkbox, SelectField, TextField } from "../ui/fields.tsx";
import { ErrorNotice, Notice } from "../ui/states.tsx";
import { canOptimise, type Draft, detailsOf, EMPTY_DRAFT, outlineOf } from "./draft.ts";
import { MoreOptions, marginUnit } from "./more-options.tsx";

const GOALS = Goal.options.map((value) => ({ value, label: GOAL_LABELS[value] }));

interface OptimiseDialogProps {
  reading: Reading;
  judges: EvalConfig[];
  onClose(): void;
}

export function OptimiseDialog({ reading, judges, onClose }: OptimiseDialogProps): ReactNode {
  const { task, evaluation } = reading;
  const [score = reading.score] = evaluation.scores;
  const [, navigate] = useLocation();
  const listing = useApiList("list_run_configs", { task_id: task.id });
  const configs = (listing.data ?? []).filter(canOptimise);
  const [typed, setTyped] = useState<Draft>({ ...EMPTY_DRAFT, baselineId: "", judgeId: reading.judge.id });
  const [ceilings, setCeilings] = useState(NO_CEILINGS);
  const baseline = configs.find(({ id }) => id === (typed.baselineId || task.default_run_config_id)) ?? configs[0];
  const draft = { ...typed, baselineId: baseline?.id ?? "" };
  const { goal } = draft;
  const change = (changes: Partial<Draft>): void => setTyped({ ...typed, ...changes });

  const outline = outlineOf(draft, evaluation.id, score);
  const request = "missing" in outline ? undefined : outline;
  const { data: estimate, error } = useApi("estimate_optimisation", request ?? skipToken);
  const prompt = useExtra(useApi("get_prompt", baseline?.prompt_id ? { id: baseline.prompt_id } : skipToken));
  const allParts =
    baseline?.kind === "app"
      ? Object.keys(baseline.prompt_ids ?? {})
      : ["system", ...(prompt?.template ? ["template"] : [])];
  const parts = draft.parts ?? estimate?.parts ?? [];
  const start = useApiMutation("start_optimisation", {
    inlineError: true,
    onSuccess: ({ job_id }) => navigate(paths.job(job_id)),
  });
  const number = (name: "maxCalls" | "maxExamples" | "margin") => ({
    type: "number",
    value: draft[name],
    onChange: (value: string) => change({ [name]: value }),
  });

  return (
    <FormDialog
      title={`Optimise “${score.name}”`}
      description="A job learns on train, chooses on val, and confirms its winner with one look at test."
      submitLabel="Start"
      disabled={!estimate}
      status={start}
      onSubmit={() =>
        request &&
        start.mutate({ ...request, ...detailsOf(draft, evaluation.scores), budget: budgetOf(ceilings, estimate) })
      }
      onClose={onClose}
    >
      <div className="grid grid-cols-2 gap-3">
        <SelectField
          label="Goal"
          value={goal}
          options={GOALS}
          onChange={(next) => change({ goal: next, parts: undefined })}
        />
        <SelectField
          label="Judge"
          value={draft.judgeId}
          options={asOptions(judges.filter(canRun))}
          onChange={(judgeId) => change({ judgeId })}
        />
        {goal !== "rubric" && baseline && (
          <SelectField
            label="Start from"
            value={baseline.id}
            options={asOptions(configs)}
            onChange={(baselineId) => change({ baselineId, parts: undefined, seedIds: [] })}
          />
        )}
        <TextField
          label="Most calls of the search"
          placeholder={String(DEFAULT_MAX_CALLS)}
          min={1}
          max={MOST_CALLS}
          {...number("maxCalls")}
        />
        {reflects(goal) && (
          <ModelField
            label="Reflection model"
            hint={`It writes the candidates.${!draft.reflectionModel && estimate?.reflection_model ? ` By default ${estimate.reflection_model}.` : ""}`}
            optional
            value={draft.reflectionModel}
            onChange={(reflectionModel) => change({ reflectionModel })}
          />
        )}
        {goal === "examples" && (
          <TextField
            label="Most examples"
            placeholder={String(DEFAULT_MAX_EXAMPLES)}
            min={1}
            max={100}
            {...number("maxExamples")}
          />
        )}
        {savesCost(goal) && (
          <TextField
            label={`Margin${marginUnit(score)}`}
            hint="A loss this small counts as being as good."
            min={0}
            step="any"
            {...number("margin")}
          />
        )}
        {goal === "cheaper_model" &&
          draft.models.map((model, index) => (
            <ModelField
              key={index}
              label={index === 0 ? "Model to try" : `Model to try ${index + 1}`}
              optional={index > 0}
              value={model}
              onChange={(value) => {
                const models = draft.models.with(index, value);
                change({ models: models.at(-1) ? [...models, ""] : models });
              }}
            />
          ))}
        {goal !== "rubric" && goal !== "cheaper_model" && allParts.length > 1 && (
          <fieldset className="min-w-0">
            <legend className="mb-2.5 font-medium">Texts to change</legend>
            <div className="flex flex-wrap gap-x-4 gap-y-1">
              {allParts.map((part) => (
                <Checkbox
                  key={part}
                  label={baseline?.kind === "app" ? part : humanize(part)}
                  checked={parts.includes(part)}
                  onChange={(on) => change({ parts: allParts.filter((it) => (it === part ? on : parts.includes(it))) })}
                />
              ))}
            </div>
          </fieldset>
        )}
      </div>
      <MoreOptions
        draft={draft}
        scores={evaluation.scores}
        others={configs.filter((it) => it !== baseline && it.kind === baseline?.kind)}
        onChange={change}
      />
      <ErrorNotice error={listing.error} />
      {estimate && <Notice>{estimate.note}</Notice>}
      {"missing" in outline ? (
        listing.data && <Notice>{outline.missing}</Notice>
      ) : (
        <SpendPanel
          estimate={estimate}
          error={error}
          note={estimate && `Up to ${plural(estimate.calls, "call")}, test included`}
          ceilings={ceilings}
          onChange={setCeilings}
        />
      )}
    </FormDialog>
  );
}
