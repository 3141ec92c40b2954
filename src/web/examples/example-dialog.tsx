import { type ReactNode, useState } from "react";
import { ItemInput } from "../../core/workspace/items.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { WHOLE_INPUT } from "../../core/workspace/template.ts";
import { FormDialog, type FormDialogProps } from "../ui/dialog.tsx";
import { Segmented } from "../ui/fields.tsx";
import { parseStructured } from "../ui/value.tsx";
import { type Draft, draftOf, draftValue, isLeftOut, isValid } from "./draft.ts";
import { DraftField } from "./draft-field.tsx";
import { CHAT, columnsShape, shapeOf, TEXT } from "./shape.ts";

/** Only what was asked for and changed is set. An output is JSON text where the task is structured, or null if left empty. */
export interface Example {
  input?: ItemInput;
  output?: string | null;
}

interface ExampleDialogProps extends Omit<FormDialogProps, "onSubmit"> {
  task: TaskDetail;
  ask: "input" | "both";
  initial?: Example;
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
  onSubmit,
  children,
  ...dialog
}: ExampleDialogProps): ReactNode {
  const [start] = useState(() => ({
    input: inputDraft(task, initial.input),
    output: outputDraft(task, initial.output ?? undefined),
  }));
  const [input, setInput] = useState(start.input);
  const [chat, setChat] = useState<Draft>(() => draftOf(CHAT, [{ role: "user" }]));
  const [form, setForm] = useState<"text" | "chat">("text");
  const [output, setOutput] = useState(start.output);
  const [submitted, setSubmitted] = useState(false);

  const canChat = initial.input === undefined && input.shape === TEXT;
  const shownInput = form === "chat" ? chat : input;
  // What is stored already, and hasn't been touched, is neither judged nor sent again.
  const takesInput = initial.input === undefined || shownInput !== start.input;
  const takesOutput = ask === "both" && (initial.output === undefined || output !== start.output);

  function submit(): void {
    setSubmitted(true);
    if ((takesInput && !isValid(shownInput)) || (takesOutput && !isValid(output))) return;
    onSubmit({
      ...(takesInput && { input: asInput(draftValue(shownInput)) }),
      ...(takesOutput && { output: asOutput(output) }),
    });
  }

  return (
    <FormDialog {...dialog} onSubmit={submit}>
      {canChat && <Segmented label="Form of the input" value={form} options={INPUT_FORMS} onChange={setForm} />}
      <DraftField
        label="Input"
        rows={4}
        draft={shownInput}
        submitted={submitted && takesInput}
        onChange={form === "chat" ? setChat : setInput}
      />
      {ask === "both" && (
        <DraftField
          label="Expected output"
          rows={3}
          draft={output}
          submitted={submitted && takesOutput}
          onChange={setOutput}
        />
      )}
      {children}
    </FormDialog>
  );
}

function inputDraft({ input_schema, dataset }: TaskDetail, input: ItemInput | undefined): Draft {
  if (typeof input === "string") return draftOf(TEXT, input);
  if (Array.isArray(input)) return draftOf(CHAT, input);
  if (input_schema) return draftOf(shapeOf(input_schema), input);
  if (input) return draftOf(columnsShape(Object.keys(input), input), input);
  const columns = dataset.columns.filter((name) => name !== WHOLE_INPUT);
  return draftOf(columns.length > 0 ? columnsShape(dataset.columns) : TEXT, undefined);
}

function outputDraft({ output_schema }: TaskDetail, text: string | undefined): Draft {
  const value = text === undefined ? undefined : parseStructured(text);
  const structured = output_schema && (text === undefined || value !== undefined);
  return structured ? draftOf(shapeOf(output_schema), value, false) : draftOf(TEXT, text, false);
}

const asInput = (value: unknown): ItemInput => ItemInput.safeParse(value).data ?? JSON.stringify(value);

function asOutput(draft: Draft): string | null {
  if (isLeftOut(draft)) return null;
  return draft.shape === TEXT ? String(draftValue(draft)) : JSON.stringify(draftValue(draft));
}
