import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Prompt, PromptText } from "../../core/workspace/prompts.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApiMutation } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { PromptFields } from "./prompt-fields.tsx";

interface PromptDialogProps {
  task: TaskDetail;
  /** The prompt that is being edited. */
  parent?: Prompt;
  /** The system text that a new prompt starts with. */
  seed?: string;
  onClose(): void;
}

export function PromptDialog({ task, parent, seed, onClose }: PromptDialogProps): ReactNode {
  const [, navigate] = useLocation();
  const [name, setName] = useState("");
  const [text, setText] = useState<PromptText>({
    system: parent?.system ?? seed ?? null,
    template: parent?.template ?? null,
  });
  const create = useApiMutation("create_prompt", {
    inlineError: true,
    onSuccess(prompt) {
      onClose();
      navigate(paths.prompt(task.id, prompt.id));
    },
  });
  return (
    <FormDialog
      title={parent ? `Edit “${parent.name}”` : "New prompt"}
      description={parent && "This makes a new version. The old one stays, with its results."}
      submitLabel={parent ? "Save as a new version" : "Create prompt"}
      status={create}
      onClose={onClose}
      onSubmit={() =>
        create.mutate({ task_id: task.id, parent_id: parent?.id, name: name.trim() || undefined, ...text })
      }
    >
      <PromptFields task={task} text={text} onChange={setText} />
      <TextField
        label="Name"
        optional
        maxLength={200}
        placeholder={parent && "What is different about it"}
        value={name}
        onChange={setName}
      />
    </FormDialog>
  );
}
