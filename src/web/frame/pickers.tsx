import { ChevronsUpDown, FolderInput, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import type { Task } from "../../core/workspace/tasks.ts";
import { isOwner } from "../people/me.ts";
import { KilnDialog } from "../projects/kiln-dialog.tsx";
import { ProjectDialog } from "../projects/project-dialogs.tsx";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { paths } from "./paths.ts";
import { selectProject, selectTask, useScope } from "./scope.tsx";

const TASK_PAGE = /^\/tasks\/[^/]+(\/[^/]+)?/;

const PICKER =
  "flex w-full items-center gap-2 rounded-field text-left font-semibold hover:bg-base-300 aria-expanded:bg-base-300 max-lg:justify-center";

export function ProjectPicker(): ReactNode {
  const { projects, project } = useScope();
  const [location, navigate] = useLocation();
  const [dialog, setDialog] = useState<"new" | "kiln" | null>(null);
  const close = () => setDialog(null);
  const name = project?.name ?? "Whetstone";

  function choose(id: string): void {
    if (id !== project?.id && TASK_PAGE.test(location)) navigate(paths.tasks());
    selectProject(id);
  }

  const items: MenuItem[] = [
    ...projects.map(({ id, name }) => ({ label: name, checked: id === project?.id, onSelect: () => choose(id) })),
    { label: "New project", icon: Plus, separated: true, onSelect: () => setDialog("new") },
    ...(isOwner() ? [{ label: "Import a Kiln project", icon: FolderInput, onSelect: () => setDialog("kiln") }] : []),
  ];
  return (
    <>
      <Menu items={items} placement="bottom-start">
        <button type="button" aria-label={`Project: ${name}`} className={`${PICKER} mb-2 h-9 px-1.5`}>
          <img src="/logo.svg" alt="" className="size-5" />
          <span className="flex-1 truncate max-lg:hidden">{name}</span>
          <ChevronsUpDown className="size-3.5 text-muted max-lg:hidden" />
        </button>
      </Menu>
      {dialog === "new" && <ProjectDialog onClose={close} />}
      {dialog === "kiln" && <KilnDialog onClose={close} />}
    </>
  );
}

export function TaskPicker({ task }: { task: Task }): ReactNode {
  const { tasks } = useScope();
  const [location, navigate] = useLocation();

  /** Stays on the same kind of page, if this is one of a task's. */
  function choose(other: Task): void {
    const [onTaskPage, section = ""] = location.match(TASK_PAGE) ?? [];
    selectTask(other);
    if (onTaskPage) navigate(paths.task(other.id) + section);
  }

  const items = tasks.map((other) => ({
    label: other.name,
    checked: other.id === task.id,
    onSelect: () => choose(other),
  }));
  return (
    <Menu items={items} placement="bottom-start">
      <button type="button" aria-label={`Task: ${task.name}`} className={`${PICKER} h-8 px-2`}>
        <span className="flex-1 truncate max-lg:hidden">{task.name}</span>
        <ChevronsUpDown className="size-3.5 text-muted" />
      </button>
    </Menu>
  );
}
