import type { ReactNode } from "react";
import { JUDGE_TYPES } from "../../../core/judges/index.ts";
import type { TaskDetail } from "../../../core/workspace/tasks.ts";
import { WHOLE_INPUT } from "../../../core/workspace/template.ts";
import { skipToken, useApiList, useExtra } from "../../api/queries.ts";
import { ProgramFields } from "../../apps/program-fields.tsx";
import { useMetadataColumns } from "../../dataset/metadata-columns.ts";
import { MoreCallOptions } from "../../prompts/more-call-options.tsx";
import { TemplateField } from "../../prompts/template-field.tsx";
import { ModelField } from "../../settings/model-field.tsx";
import { schemaProblem } from "../../tasks/schema-draft.ts";
import { SchemaEditor } from "../../tasks/schema-editor.tsx";
import { asOptions, Checkbox, SelectField, TextArea, TextField } from "../../ui/fields.tsx";
import { Notice } from "../../ui/states.tsx";
import { type JudgeDraft, problemsOf } from "./draft.ts";
import { describeKind, type JudgeOption, optionsOf } from "./kinds.ts";

const TYPES = JUDGE_TYPES.filter((type) => type !== "imported" && type !== "panel").map((value) => ({
  value,
  label: describeKind(value).label,
}));

const EXPECTED = "Each item's expected output";
const MOST_METADATA_OFFERED = 12;

/** What a rubric can name. */
function useRubricVariables({ id, dataset }: TaskDetail, wanted: boolean): string[] {
  const metadata = useMetadataColumns(id, wanted).slice(0, MOST_METADATA_OFFERED);
  return [...dataset.columns, WHOLE_INPUT, ...(dataset.with_expected > 0 ? ["expected"] : []), ...metadata];
}

interface JudgeFieldsProps {
  task: TaskDetail;
  draft: JudgeDraft;
  /** Problems show only after a first try. */
  submitted: boolean;
  onChange(draft: JudgeDraft): void;
}

/** The form of any kind of judge, made from its descriptor. */
export function JudgeFields({ task, draft, submitted, onChange }: JudgeFieldsProps): ReactNode {
  const { description, callsModel } = describeKind(draft.type);
  const options = optionsOf(draft.type);
  const problems = submitted ? problemsOf(draft) : {};
  const needsExpected = options.some(({ name, defaultsToExpected }) => defaultsToExpected && !draft.texts[name]);
  const fieldOf = (option: JudgeOption) => (
    <OptionField key={option.name} {...{ option, task, draft, submitted, onChange }} error={problems[option.name]} />
  );
  const callProblem = Object.keys(draft.call)
    .map((name) => problems[name])
    .find(Boolean);

  return (
    <>
      <SelectField
        label="Kind of judge"
        hint={description}
        value={draft.type}
        options={TYPES}
        onChange={(type) => onChange({ ...draft, type })}
      />
      {needsExpected && task.dataset.counts.total > 0 && task.dataset.with_expected === 0 && (
        <Notice tone="warning">No item has an expected output, so say below what to compare with.</Notice>
      )}
      <div className="grid grid-cols-2 gap-x-3 gap-y-4">
        {options.filter(({ value }) => value !== "flag").map(fieldOf)}
      </div>
      <div className="flex flex-wrap gap-x-6 gap-y-2 empty:hidden">
        {options.filter(({ value }) => value === "flag").map(fieldOf)}
      </div>
      {callsModel && <MoreCallOptions value={draft.call} onChange={(call) => onChange({ ...draft, call })} />}
      {callProblem && <Notice tone="error">{callProblem}</Notice>}
    </>
  );
}

interface OptionFieldProps extends JudgeFieldsProps {
  option: JudgeOption;
  error: string | undefined;
}

function OptionField({ option, task, draft, submitted, error, onChange }: OptionFieldProps): ReactNode {
  const { name, label, hint, optional, value, control, choices } = option;
  const variables = useRubricVariables(task, control === "template");
  const listing = useApiList("list_run_configs", control === "run_config" ? { task_id: task.id } : skipToken);
  const configs = (useExtra(listing) ?? []).filter(({ kind }) => kind !== "imported");
  const placeholder = option.defaultsToExpected ? EXPECTED : option.placeholder;
  const text = {
    ...{ label, hint, optional, error },
    value: draft.texts[name] ?? "",
    onChange: (typed: string) => onChange({ ...draft, texts: { ...draft.texts, [name]: typed } }),
  };
  const wide = { ...text, className: "col-span-full" };

  if (control === "program") {
    return (
      <div className="col-span-full flex flex-col gap-4">
        <ProgramFields local draft={draft.program} onChange={(program) => onChange({ ...draft, program })} />
        {error && <Notice tone="error">{error}</Notice>}
      </div>
    );
  }
  if (control === "run_config") {
    const options = [{ value: "", label: "The task's default run config, or its first" }, ...asOptions(configs)];
    return <SelectField {...wide} optional={false} options={options} />;
  }
  if (value === "flag") {
    const toggle = (checked: boolean) => onChange({ ...draft, flags: { ...draft.flags, [name]: checked } });
    return <Checkbox label={label} checked={draft.flags[name] ?? false} onChange={toggle} />;
  }
  if (value === "object") {
    return (
      <div className="col-span-full flex flex-col gap-2">
        <SchemaEditor
          label={label}
          draft={draft.schema}
          submitted={submitted}
          onChange={(schema) => onChange({ ...draft, schema })}
        />
        {error && !schemaProblem(draft.schema) && (
          <Notice tone="error">Plain text has no schema. Choose fields or JSON.</Notice>
        )}
      </div>
    );
  }
  if (choices) {
    // Leaving an option out chooses its default, which is listed first.
    const entries = Object.entries(choices).map(([choice, words], index) => ({
      value: optional && index === 0 ? "" : choice,
      label: words,
    }));
    return (
      <SelectField
        {...text}
        optional={false}
        options={optional ? entries : [{ value: "", label: "Choose" }, ...entries]}
      />
    );
  }
  if (value === "number") return <TextField {...text} type="number" step="any" placeholder={placeholder} />;
  if (control === "model") return <ModelField {...wide} />;
  if (control === "template")
    return <TemplateField {...wide} variables={variables} rows={4} placeholder={placeholder} />;
  if (value === "lines") return <TextArea {...wide} rows={2} placeholder={placeholder} />;
  if (control === "multiline") return <TextArea {...wide} rows={1} placeholder={placeholder} />;
  return <TextField {...wide} placeholder={placeholder} />;
}
