import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Prompt, PromptText } from "../../core/workspace/prompts.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApiList, useApiMutation, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { TextArea, TextField } from "../ui/fields.tsx";
import { Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { PromptFields } from "./prompt-fields.tsx";
import { versionLabel } from "./versions.tsx";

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
  const existing = useExtra(useApiList("list_prompts", { task_id: task.id })) ?? [];
  // The server gives back the prompt that has this text, unless the new one has another name.
  const isSame = (prompt: Prompt): boolean =>
    prompt.app_prompt === parent?.app_prompt &&
    prompt.system === text.system &&
    prompt.template === text.template &&
    [prompt.name, ""].includes(name.trim());
  const isUnchanged = parent !== undefined && isSame(parent);
  const same = isUnchanged ? undefined : existing.find(isSame);
  const create = useApiMutation("create_prompt", {
    inlineError: true,
    onSuccess(prompt) {
      onClose();
      if (existing.some(({ id }) => id === prompt.id))
        toast(`No new version was made: this is ${versionLabel(prompt)}`);
      navigate(paths.prompt(task.id, prompt.id));
    },
  });
  return (
    <FormDialog
      title={parent ? `Edit “${parent.name}”` : "New prompt"}
      description={parent && "A changed text makes a new version. The old one stays, with its results."}
      submitLabel={same ? "Open that version" : parent ? "Save as a new version" : "Create prompt"}
      disabled={isUnchanged}
      status={create}
      onClose={onClose}
      onSubmit={() =>
        create.mutate({ task_id: task.id, parent_id: parent?.id, name: name.trim() || undefined, ...text })
      }
    >
      {parent?.app_prompt ? (
        <TextArea
          label={`Prompt “${parent.app_prompt}”`}
          rows={6}
          value={text.system ?? ""}
          onChange={(typed) => setText({ system: typed || null, template: null })}
        />
      ) : (
        <PromptFields task={task} text={text} onChange={setText} />
      )}
      <TextField
        label="Name"
        optional
        maxLength={200}
        placeholder={parent && "What is different about it"}
        value={name}
        onChange={setName}
      />
      {same && (
        <Notice>
          {versionLabel(same)} has this text already. To save it as a new version all the same, give it a name of its
          own.
        </Notice>
      )}
    </FormDialog>
  );
}
