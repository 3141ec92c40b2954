import { FolderInput, Pencil, Plus, Shapes, Sparkles, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { formatCount } from "../../core/format.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApiList } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useScope } from "../frame/scope.tsx";
import { useDescribePage } from "../frame/viewing.ts";
import { isOwner } from "../people/me.ts";
import { KilnDialog } from "../projects/kiln-dialog.tsx";
import { DeleteProjectDialog, ProjectDialog } from "../projects/project-dialogs.tsx";
import { DescribeDialog } from "../synthesis/describe-dialog.tsx";
import { Button } from "../ui/button.tsx";
import { MoreMenu } from "../ui/menu.tsx";
import { Page } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { TimeAgo } from "../ui/time.tsx";
import { TaskDialog } from "./task-dialog.tsx";

const COLUMNS: Array<Column<TaskDetail>> = [
  {
    header: "Task",
    cell: (task) => (
      <Link href={paths.task(task.id)} className="block">
        <span className="block truncate font-medium group-hover:text-primary">{task.name}</span>
        <span className="block truncate text-muted">{task.instruction}</span>
      </Link>
    ),
  },
  {
    header: "Output",
    className: "w-28 text-muted",
    cell: (task) => (task.output_schema ? "Structured" : "Plain text"),
  },
  {
    header: "Items",
    className: "w-24 text-right tabular-nums",
    cell: (task) => formatCount(task.dataset.counts.total),
  },
  { header: "Created", className: "w-32 text-right text-muted", cell: (task) => <TimeAgo at={task.created_at} /> },
];

export function TasksPage(): ReactNode {
  const { project, tasks } = useScope();
  const projects = useApiList("list_projects", {});
  const allTasks = useApiList("list_tasks", {});
  // Until both are read, an empty `tasks` doesn't mean that the project has none.
  const listing = projects.data ? allTasks : { ...projects, data: undefined };
  const [dialog, setDialog] = useState<"task" | "describe" | "kiln" | "edit-project" | "delete-project" | null>(null);
  const close = () => setDialog(null);
  useDescribePage({
    label: "Tasks",
    description: project
      ? `the tasks of the project "${project.name}" (project_id ${project.id})`
      : "an empty workspace",
  });

  const actions = (
    <>
      {project && listing.data && (
        <MoreMenu
          label="Project actions"
          items={[
            { label: "Edit project", icon: Pencil, onSelect: () => setDialog("edit-project") },
            { label: "Delete project", icon: Trash2, danger: true, onSelect: () => setDialog("delete-project") },
          ]}
        />
      )}
      <Button icon={Sparkles} onClick={() => setDialog("describe")}>
        Start from a description
      </Button>
      <Button variant="primary" icon={Plus} onClick={() => setDialog("task")}>
        New task
      </Button>
    </>
  );
  const waysIn = (
    <>
      <Button onClick={() => setDialog("task")}>Create a task</Button>
      {isOwner() && (
        <Button variant="ghost" icon={FolderInput} onClick={() => setDialog("kiln")}>
          Import a Kiln project
        </Button>
      )}
    </>
  );

  return (
    <Page title="Tasks" actions={actions}>
      {project?.description && <p className="verbatim -mb-4 max-w-3xl text-muted">{project.description}</p>}
      <Loaded query={listing}>
        {() =>
          tasks.length > 0 ? (
            <Table label="Tasks" columns={COLUMNS} rows={tasks} rowKey={(task) => task.id} />
          ) : (
            <EmptyState icon={Shapes} title="No tasks yet" action={waysIn}>
              A task is one thing that you want a model to do, such as sorting support tickets. It holds the examples,
              prompts and evals for it.
            </EmptyState>
          )
        }
      </Loaded>
      {dialog === "task" && <TaskDialog onClose={close} />}
      {dialog === "describe" && <DescribeDialog onClose={close} />}
      {dialog === "kiln" && <KilnDialog onClose={close} />}
      {project && dialog === "edit-project" && <ProjectDialog project={project} onClose={close} />}
      {project && dialog === "delete-project" && <DeleteProjectDialog project={project} onClose={close} />}
    </Page>
  );
}
