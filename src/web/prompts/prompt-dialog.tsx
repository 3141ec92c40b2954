import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useLocation } from "wouter";
import type { Prompt } from "../../core/workspace/prompts.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { WHOLE_INPUT } from "../../core/workspace/template.ts";
import { useApiMutation } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { TextArea, TextField } from "../ui/fields.tsx";

interface PromptDialogProps {
  task: TaskDetail;
  /** The prompt that is being edited. */
  parent?: Prompt;
  onClose(): void;
}

export function PromptDialog({ task, parent, onClose }: PromptDialogProps): ReactNode {
  const [, navigate] = useLocation();
  const [name, setName] = useState("");
  const [system, setSystem] = useState(parent?.system ?? "");
  const [template, setTemplate] = useState(parent?.template ?? "");
  const templateBox = useRef<HTMLTextAreaElement>(null);
  const create = useApiMutation("create_prompt", {
    inlineError: true,
    onSuccess(prompt) {
      onClose();
      navigate(paths.prompt(task.id, prompt.id));
    },
  });

  function insert(placeholder: string): void {
    const box = templateBox.current;
    if (!box) return;
    const { selectionStart: from, selectionEnd: to } = box;
    flushSync(() => setTemplate(template.slice(0, from) + placeholder + template.slice(to)));
    box.focus();
    box.setSelectionRange(from + placeholder.length, from + placeholder.length);
  }

  return (
    <FormDialog
      title={parent ? `Edit “${parent.name}”` : "New prompt"}
      description={parent && "This makes a new version. The old one stays, with its results."}
      submitLabel={parent ? "Save as a new version" : "Create prompt"}
      status={create}
      onClose={onClose}
      onSubmit={() =>
        create.mutate({
          task_id: task.id,
          parent_id: parent?.id,
          name: name.trim() || undefined,
          system: system || null,
          template: template || null,
        })
      }
    >
      <TextField label="Name" optional maxLength={200} placeholder={parent && "What is different about it"} value={name} onChange={setName} />
      <TextArea label="System" optional rows={6} value={system} onChange={setSystem} />
      <TextArea
        ref={templateBox}
        label="User message"
        optional
        rows={4}
        hint="Left empty, the item's input is sent as it is."
        value={template}
        onChange={setTemplate}
      />
      <div className="-mt-2 flex flex-wrap items-center gap-1.5">
        <span className="text-xs text-muted">Insert</span>
        {[...new Set([...task.dataset.columns, WHOLE_INPUT])].map((column) => (
          <Button key={column} small className="font-mono" onClick={() => insert(`{{${column}}}`)}>
            {`{{${column}}}`}
          </Button>
        ))}
      </div>
    </FormDialog>
  );
}
