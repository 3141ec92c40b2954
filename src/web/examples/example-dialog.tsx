import { type ReactNode, useState } from "react";
import { isJsonObject } from "../../core/json.ts";
import { ItemInput } from "../../core/workspace/items.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { namesColumn, spelledValue, WHOLE_INPUT } from "../../core/workspace/template.ts";
import { FormDialog, type FormDialogProps } from "../ui/dialog.tsx";
import { Segmented } from "../ui/fields.tsx";
import { parseStructured } from "../ui/value.tsx";
import { type Draft, draftOf, draftValue, hasContent, isLeftOut, isValid } from "./draft.ts";
import { DraftField } from "./draft-field.tsx";
import { CHAT, columnsShape, shapeOf, TEXT } from "./shape.ts";

/** Of a stored item, only what was changed is set. An output is JSON text where the task is structured, or null if left empty. */
export interface Example {
  input?: ItemInput;
  output?: string | null;
}

interface ExampleDialogProps extends Omit<FormDialogProps, "onSubmit"> {
  task: TaskDetail;
  ask: "input" | "both";
  initial?: Example;
  /** `initial` is a stored item's, so what is left untouched needs no check. */
  isStored?: boolean;
  /** The `{{variables}}` of the prompt that the input is meant for. Each gets a field. */
  variables?: string[];
  onSubmit(example: Example): void;
}

const INPUT_FORMS = [
  { value: "text", label: "Text" },
  { value: "chat", label: "Chat" },
] as const;

/** Wherever an example is entered. Its children are further fields, after the example's own. */
export function ExampleDialog({
  task,
  ask,
  initial = {},
  isStored,
  variables = [],
  onSubmit,
  children,
  ...dialog
}: ExampleDialogProps): ReactNode {
  const [start] = useState(() => ({
    input: inputDraft(task, initial.input, variables),
    output: outputDraft(task, initial.output ?? undefined, isStored),
  }));
  const [input, setInput] = useState(start.input);
  const [chat, setChat] = useState<Draft>(() => draftOf(CHAT, [{ role: "user" }]));
  const [form, setForm] = useState<"text" | "chat">("text");
  const [output, setOutput] = useState(start.output);
  const [submitted, setSubmitted] = useState(false);

  const canChat = initial.input === undefined && input.shape === TEXT;
  const shownInput = form === "chat" ? chat : input;
  const checksInput = !isStored || shownInput !== start.input;
  const checksOutput = ask === "both" && (!isStored || output !== start.output);
  const blankProblem = shownInput.kind === "scalar" ? "Fill this in." : "Fill in at least one field.";
  const inputProblem = isValid(shownInput) && !hasContent(shownInput) ? blankProblem : undefined;

  function submit(): void {
    setSubmitted(true);
    if ((checksInput && (inputProblem || !isValid(shownInput))) || (checksOutput && !isValid(output))) return;
    onSubmit({
      ...(checksInput && { input: asInput(draftValue(shownInput)) }),
      ...(checksOutput && { output: asOutput(output) }),
    });
  }

  return (
    <FormDialog {...dialog} onSubmit={submit}>
      {canChat && <Segmented label="Form of the input" value={form} options={INPUT_FORMS} onChange={setForm} />}
      <DraftField
        label="Input"
        rows={4}
        draft={shownInput}
        submitted={submitted && checksInput}
        problem={inputProblem}
        onChange={form === "chat" ? setChat : setInput}
      />
      {ask === "both" && (
        <DraftField
          label="Expected output"
          rows={3}
          draft={output}
          submitted={submitted && checksOutput}
          onChange={setOutput}
        />
      )}
      {children}
    </FormDialog>
  );
}

function inputDraft({ input_schema, dataset }: TaskDetail, input: ItemInput | undefined, variables: string[]): Draft {
  const isWhole = (name: string): boolean => namesColumn(name, WHOLE_INPUT);
  const needsColumns = !variables.every(isWhole);
  if (typeof input === "string" && !needsColumns) return draftOf(TEXT, input);
  if (Array.isArray(input) && !needsColumns) return draftOf(CHAT, input);
  const row = isJsonObject(input) ? input : undefined;
  if (input_schema) return draftOf(shapeOf(input_schema), row);

  const taskColumns = dataset.columns.every(isWhole) ? [] : dataset.columns;
  const isIn = (columns: string[], variable: string): boolean => columns.some((name) => namesColumn(variable, name));
  // With the task's own columns, {{input}} is all of them together. Without any, it is one more variable to fill in.
  const required = variables.filter((name) =>
    isWhole(name) ? needsColumns && taskColumns.length === 0 : !isIn(taskColumns, name),
  );
  const known = row ? Object.keys(row) : taskColumns;
  const columns = [
    ...known,
    ...variables.filter((name) => !isIn(known, name) && (!isWhole(name) || required.includes(name))),
  ];
  return draftOf(row || columns.length > 0 ? columnsShape(columns, row, required) : TEXT, row);
}

function outputDraft({ output_schema }: TaskDetail, text: string | undefined, isStored = false): Draft {
  if (!output_schema) return draftOf(TEXT, text, false);
  const shape = shapeOf(output_schema);
  const value = text === undefined ? undefined : parseStructured(text);
  if (text === undefined || value !== undefined) return draftOf(shape, value, false);
  // A model's answer in prose can't be the right answer of a task that wants fields.
  const isProse = (shape.kind === "group" || shape.kind === "list") && spelledValue(text) === text;
  return isProse && !isStored ? draftOf(shape, undefined, false) : draftOf(TEXT, text, false);
}

const asInput = (value: unknown): ItemInput => ItemInput.safeParse(value).data ?? JSON.stringify(value);

function asOutput(draft: Draft): string | null {
  if (isLeftOut(draft)) return null;
  return draft.shape === TEXT ? String(draftValue(draft)) : JSON.stringify(draftValue(draft));
}
