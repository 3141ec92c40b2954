import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, useLocation } from "wouter";
import { formatCount, plural } from "../../core/format.ts";
import type { JsonObject } from "../../core/json.ts";
import type { RunConfig } from "../../core/workspace/run-configs.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApiList, useApiMutation, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/dialog.tsx";
import { MoreMenu } from "../ui/menu.tsx";
import { Page, Section } from "../ui/page.tsx";
import { SchemaView } from "./schema-view.tsx";
import { SplitOverlapWarning } from "./split-overlap.tsx";
import { TaskDialog } from "./task-dialog.tsx";
import { TryPanel } from "./try-panel.tsx";

export function TaskPage({ task }: { task: TaskDetail }): ReactNode {
  const [, navigate] = useLocation();
  const [dialog, setDialog] = useState<"edit" | "delete" | null>(null);
  const close = () => setDialog(null);
  const runConfigs = useExtra(useApiList("list_run_configs", { task_id: task.id }));
  const remove = useApiMutation("delete_task", { inlineError: true, onSuccess: () => navigate(paths.tasks()) });
  useDescribePage({ label: task.name, description: `the task "${task.name}" (task_id ${task.id})` });

  const actions = (
    <>
      <MoreMenu
        label="Task actions"
        items={[{ label: "Delete task", icon: Trash2, danger: true, onSelect: () => setDialog("delete") }]}
      />
      <Button icon={Pencil} onClick={() => setDialog("edit")}>
        Edit
      </Button>
    </>
  );
  return (
    <Page layout="narrow" title={task.name} parent={{ label: "Tasks", href: paths.tasks() }} actions={actions}>
      <Contents task={task} runConfigs={runConfigs} />
      <SplitOverlapWarning task={task} />
      <Section title="Instruction">
        <p
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a long one.
          tabIndex={0}
          className={`panel max-h-60 overflow-y-auto px-4 py-3 ${task.instruction ? "verbatim" : "text-muted"}`}
        >
          {task.instruction || "None yet."}
        </p>
      </Section>
      <div className="grid gap-x-4 gap-y-8 @xl:grid-cols-2">
        <SchemaSection title="Input" schema={task.input_schema} columns={task.dataset.columns} />
        <SchemaSection title="Output" schema={task.output_schema} />
      </div>
      {runConfigs && <TryPanel task={task} runConfigs={runConfigs} />}
      {dialog === "edit" && <TaskDialog task={task} onClose={close} />}
      {dialog === "delete" && (
        <ConfirmDialog
          title={`Delete “${task.name}”?`}
          submitLabel="Delete task"
          status={remove}
          onClose={close}
          onSubmit={() => remove.mutate({ id: task.id })}
        >
          This deletes its {plural(task.dataset.counts.total, "item")}, its imported files, and all of its prompts,
          evals and paid outputs. It can't be undone.
        </ConfirmDialog>
      )}
    </Page>
  );
}

/** What the task holds so far. While a part is empty, its tile says what to do next. */
function Contents({ task, runConfigs }: { task: TaskDetail; runConfigs: RunConfig[] | undefined }): ReactNode {
  const evals = useExtra(useApiList("list_evals", { task_id: task.id }));
  const { total, train, val, test } = task.dataset.counts;
  const standard = runConfigs?.find(({ id }) => id === task.default_run_config_id);
  return (
    <div className="panel grid grid-cols-3 divide-x divide-line overflow-hidden">
      <Tile label="Items" count={total} href={paths.dataset(task.id)} next="Import a file or add an example">
        {formatCount(train)} train · {formatCount(val)} val · {formatCount(test)} test
      </Tile>
      <Tile
        label="Run configs"
        count={runConfigs?.length}
        href={paths.runConfigs(task.id)}
        next="Pair a prompt with a model"
      >
        {standard ? `Default: ${standard.name}` : "No default chosen"}
      </Tile>
      <Tile label="Evals" count={evals?.length} href={paths.evals(task.id)} next="Say how outputs are scored">
        {evals?.map(({ name }) => name).join(", ")}
      </Tile>
    </div>
  );
}

interface TileProps {
  label: string;
  count: number | undefined;
  href: string;
  next: string;
  children: ReactNode;
}

function Tile({ label, count, href, next, children }: TileProps): ReactNode {
  return (
    <Link href={href} className="px-4 py-3 -outline-offset-2 hover:bg-base-200">
      <span className="block text-muted">{label}</span>
      <span className="block text-xl font-semibold tabular-nums">{count === undefined ? "–" : formatCount(count)}</span>
      <span className={`block h-4 truncate text-xs ${count === 0 ? "text-primary" : "text-muted"}`}>
        {count === 0 ? next : count && children}
      </span>
    </Link>
  );
}

interface SchemaSectionProps {
  title: string;
  schema: JsonObject | null;
  columns?: string[];
}

function SchemaSection({ title, schema, columns = [] }: SchemaSectionProps): ReactNode {
  return (
    <Section title={title}>
      <div className="panel flex-1 px-4 py-3">
        {schema ? (
          <SchemaView schema={schema} />
        ) : (
          <p className="text-muted wrap-anywhere">
            {columns.length > 1 ? `Columns: ${columns.join(", ")}` : "Plain text"}
          </p>
        )}
      </div>
    </Section>
  );
}
