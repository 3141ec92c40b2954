import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Task } from "../../core/workspace/tasks.ts";
import { useApiMutation } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useScope } from "../frame/scope.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { changedFields, TextArea, TextField } from "../ui/fields.tsx";
import { schemaDraftOf, schemaOf, schemaProblem } from "./schema-draft.ts";
import { SchemaEditor } from "./schema-editor.tsx";

export function TaskDialog({ task, onClose }: { task?: Task; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const { project } = useScope();
  const [name, setName] = useState(task?.name ?? "");
  const [instruction, setInstruction] = useState(task?.instruction ?? "");
  const [start] = useState(() => ({
    name,
    instruction,
    input: schemaDraftOf(task?.input_schema ?? null),
    output: schemaDraftOf(task?.output_schema ?? null),
  }));
  const [input, setInput] = useState(start.input);
  const [output, setOutput] = useState(start.output);
  const [submitted, setSubmitted] = useState(false);
  const update = useApiMutation("update_task", { inlineError: true, onSuccess: onClose });
  const create = useApiMutation("create_task", { inlineError: true, onSuccess: ({ id }) => navigate(paths.task(id)) });

  function submit(): void {
    setSubmitted(true);
    if (schemaProblem(input) || schemaProblem(output)) return;
    // The output schema is part of what stored outputs are keyed by, so one that wasn't touched is not rewritten.
    const schemas = {
      input_schema: input === start.input ? undefined : schemaOf(input),
      output_schema: output === start.output ? undefined : schemaOf(output),
    };
    if (task) update.mutate({ id: task.id, ...changedFields(start, { name, instruction }), ...schemas });
    else create.mutate({ project_id: project?.id, name, instruction, ...schemas });
  }

  return (
    <FormDialog
      title={task ? "Edit task" : "New task"}
      submitLabel={task ? "Save" : "Create task"}
      status={task ? update : create}
      onClose={onClose}
      onSubmit={submit}
    >
      <TextField label="Name" required maxLength={200} value={name} onChange={setName} />
      <TextArea
        label="Instruction"
        rows={4}
        hint="What the model should do. It seeds the first prompt; changing it later changes no prompt."
        value={instruction}
        onChange={setInstruction}
      />
      <SchemaEditor label="Input" draft={input} onChange={setInput} submitted={submitted} />
      <SchemaEditor label="Output" draft={output} onChange={setOutput} submitted={submitted} />
    </FormDialog>
  );
}
