import { Fragment, type ReactNode } from "react";
import { JudgeSpec } from "../../../core/evals/evals.ts";
import type { TaskDetail } from "../../../core/workspace/tasks.ts";
import { WHOLE_INPUT } from "../../../core/workspace/template.ts";
import { skipToken, useApi, useExtra } from "../../api/queries.ts";
import { TemplateField } from "../../prompts/template-field.tsx";
import { ModelField } from "../../settings/model-field.tsx";
import { schemaProblem } from "../../tasks/schema-draft.ts";
import { SchemaEditor } from "../../tasks/schema-editor.tsx";
import { Checkbox, SelectField, TextArea, TextField } from "../../ui/fields.tsx";
import { Notice } from "../../ui/states.tsx";
import { type FlagOption, type JudgeDraft, problemsOf, type TextOption } from "./draft.ts";
import { type JudgeOption, KINDS } from "./kinds.ts";

const TYPES = JudgeSpec.options
  .map(({ shape }) => shape.type.value)
  .filter((type) => type !== "imported")
  .map((value) => ({ value, label: KINDS[value].label }));

const MATCHES = [
  { value: "", label: "All of them" },
  { value: "any", label: "Any of them" },
];

const EXPECTED = "Each item's expected output";
const ITEMS_READ = 50;
const MOST_METADATA_OFFERED = 12;

/** What a rubric can name. No list of a task's metadata is kept, so its first items stand for the rest. */
function useRubricVariables({ id, dataset }: TaskDetail, wanted: boolean): string[] {
  const items = useExtra(useApi("list_items", wanted ? { task_id: id, limit: ITEMS_READ } : skipToken))?.items ?? [];
  const metadata = [...new Set(items.flatMap((item) => Object.keys(item.metadata)))].slice(0, MOST_METADATA_OFFERED);
  return [...dataset.columns, WHOLE_INPUT, ...(dataset.with_expected > 0 ? ["expected"] : []), ...metadata];
}

export const OPTION_LABELS: Record<JudgeOption, string> = {
  value: "Right answer",
  values: "Texts to find",
  match: "It must contain",
  pattern: "Pattern",
  tolerance: "Tolerance",
  schema: "Schema",
  fields: "Fields",
  tool: "Tool",
  ignore_case: "Ignore upper and lower case",
  extract: "Extract the answer",
  negate: "Pass when the check does not hold",
  model: "Judging model",
  rubric: "Rubric",
  reference: "Show the judge the expected output",
  temperature: "Temperature",
  max_tokens: "Output limit",
};

interface JudgeFieldsProps {
  task: TaskDetail;
  draft: JudgeDraft;
  /** Problems show only after a first try. */
  submitted: boolean;
  onChange(draft: JudgeDraft): void;
}

export function JudgeFields({ task, draft, submitted, onChange }: JudgeFieldsProps): ReactNode {
  const { description, options } = KINDS[draft.type];
  const variables = useRubricVariables(task, options.includes("rubric"));
  const problems = submitted ? problemsOf(draft) : {};
  const text = (option: TextOption) => ({
    label: OPTION_LABELS[option],
    optional: true,
    className: "col-span-full",
    value: draft[option] ?? "",
    error: problems[option],
    onChange: (value: string) => onChange({ ...draft, [option]: value }),
  });
  const number = (option: TextOption) => ({ ...text(option), type: "number", min: 0, step: "any", className: "" });
  const flag = (option: FlagOption) => (
    <Checkbox
      label={OPTION_LABELS[option]}
      checked={draft[option] ?? false}
      onChange={(checked) => onChange({ ...draft, [option]: checked })}
    />
  );

  const controls: Record<JudgeOption, ReactNode> = {
    value: <TextArea {...text("value")} rows={1} placeholder={EXPECTED} />,
    values: <TextArea {...text("values")} rows={2} placeholder={EXPECTED} hint="One on each line." />,
    match: <SelectField {...text("match")} optional={false} className="" options={MATCHES} />,
    pattern: (
      <TextField {...text("pattern")} placeholder={EXPECTED} hint="RE2 syntax: no lookaround or backreferences." />
    ),
    tolerance: <TextField {...number("tolerance")} placeholder="0" />,
    schema: (
      <div className="col-span-full flex flex-col gap-2">
        <SchemaEditor
          label={OPTION_LABELS.schema}
          draft={draft.schema}
          submitted={submitted}
          onChange={(schema) => onChange({ ...draft, schema })}
        />
        {problems.schema && !schemaProblem(draft.schema) && (
          <Notice tone="error">Plain text has no schema. Choose fields or JSON.</Notice>
        )}
      </div>
    ),
    fields: (
      <TextArea {...text("fields")} rows={2} placeholder="Every field" hint="A name or dotted path on each line." />
    ),
    tool: <TextField {...text("tool")} placeholder="Any tool" />,
    extract: (
      <TextField
        {...text("extract")}
        placeholder="Answer: (.*)"
        hint="A regex. Only the first group of its last match is judged, and no match fails."
      />
    ),
    model: <ModelField {...text("model")} optional={draft.type === "item_checks"} />,
    rubric: (
      <TemplateField
        {...text("rubric")}
        variables={variables}
        optional={false}
        rows={4}
        placeholder="What makes an output good or bad"
      />
    ),
    temperature: <TextField {...number("temperature")} placeholder="0" />,
    max_tokens: <TextField {...number("max_tokens")} placeholder="2048" />,
    ignore_case: flag("ignore_case"),
    negate: flag("negate"),
    reference: flag("reference"),
  };
  const isFlag = (option: JudgeOption) => ["ignore_case", "negate", "reference"].includes(option);
  const needsExpected = options.some(
    (option) => (option === "value" || option === "values" || option === "pattern") && !draft[option],
  );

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
        {options
          .filter((option) => !isFlag(option))
          .map((option) => (
            <Fragment key={option}>{controls[option]}</Fragment>
          ))}
      </div>
      <div className="flex flex-wrap gap-x-6 gap-y-2 empty:hidden">
        {options.filter(isFlag).map((option) => (
          <Fragment key={option}>{controls[option]}</Fragment>
        ))}
      </div>
    </>
  );
}
