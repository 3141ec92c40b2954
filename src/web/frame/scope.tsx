import { useMemo } from "react";
import { z } from "zod";
import type { Project, Task, TaskDetail } from "../../core/workspace/tasks.ts";
import { useApiList, useExtra } from "../api/queries.ts";
import { createPreference, useStore } from "../ui/store.ts";

const chosenProject = createPreference("project", z.string().catch(""));
const chosenTask = createPreference("task", z.string().catch(""));

export const selectProject = (id: string): void => chosenProject.set(id);

export function selectTask({ id, project_id }: Task): void {
  chosenProject.set(project_id);
  chosenTask.set(id);
}

/** The project and task that the navigation points at: the last ones visited, or else the first. */
export interface Scope {
  projects: Project[];
  project: Project | undefined;
  /** The project's tasks. */
  tasks: TaskDetail[];
  task: TaskDetail | undefined;
}

export function useScope(): Scope {
  const projectId = useStore(chosenProject);
  const taskId = useStore(chosenTask);
  const projects = useExtra(useApiList("list_projects", {}));
  const allTasks = useExtra(useApiList("list_tasks", {}));
  return useMemo(() => {
    const project = projects?.find(({ id }) => id === projectId) ?? projects?.[0];
    const tasks = allTasks?.filter((task) => task.project_id === project?.id) ?? [];
    const task = tasks.find(({ id }) => id === taskId) ?? tasks[0];
    return { projects: projects ?? [], project, tasks, task };
  }, [projects, allTasks, projectId, taskId]);
}
