import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { plural } from "../../core/format.ts";
import type { Project } from "../../core/workspace/tasks.ts";
import { useApiMutation } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { selectProject, useScope } from "../frame/scope.tsx";
import { ConfirmDialog, FormDialog } from "../ui/dialog.tsx";
import { changedFields, TextArea, TextField } from "../ui/fields.tsx";

export function ProjectDialog({ project, onClose }: { project?: Project; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const [name, setName] = useState(project?.name ?? "");
  const [description, setDescription] = useState(project?.description ?? "");
  const [start] = useState({ name, description });
  const update = useApiMutation("update_project", { inlineError: true, onSuccess: onClose });
  const create = useApiMutation("create_project", {
    inlineError: true,
    onSuccess({ id }) {
      onClose();
      selectProject(id);
      navigate(paths.tasks());
    },
  });
  return (
    <FormDialog
      size="small"
      title={project ? "Edit project" : "New project"}
      submitLabel={project ? "Save" : "Create project"}
      status={project ? update : create}
      onClose={onClose}
      onSubmit={() =>
        project
          ? update.mutate({ id: project.id, ...changedFields(start, { name, description }) })
          : create.mutate({ name, description })
      }
    >
      <TextField label="Name" required maxLength={200} value={name} onChange={setName} />
      <TextArea label="Description" optional rows={2} value={description} onChange={setDescription} />
    </FormDialog>
  );
}

export function DeleteProjectDialog({ project, onClose }: { project: Project; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const { tasks } = useScope();
  const remove = useApiMutation("delete_project", {
    inlineError: true,
    onSuccess() {
      onClose();
      navigate(paths.tasks());
    },
  });
  return (
    <ConfirmDialog
      title={`Delete “${project.name}”?`}
      submitLabel="Delete project"
      status={remove}
      onClose={onClose}
      onSubmit={() => remove.mutate({ id: project.id })}
    >
      {tasks.length > 0
        ? `This deletes its ${plural(tasks.length, "task")} too, with all items, prompts, evals and results. It can't be undone.`
        : "It has no tasks."}
    </ConfirmDialog>
  );
}
