import { Plus, Tag } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { LabelMove } from "../../core/workspace/labels.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { api } from "../api/client.ts";
import { useApiList } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { DeleteButton, RowButton } from "../settings/rows.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { authorName } from "../ui/made-by.tsx";
import { Page, Section } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { TimeAgo } from "../ui/time.tsx";
import { LabelDialog } from "./label-dialog.tsx";

const COLUMNS: Array<Column<LabelMove>> = [
  { header: "Label", className: "w-32", cell: ({ label }) => <Badge tone="success">{label}</Badge> },
  {
    header: "Run config",
    cell: ({ task_id, run_config_id, run_config_name, note }) => (
      <>
        {run_config_id ? (
          <Link href={paths.runConfig(task_id, run_config_id)} className="font-medium wrap-anywhere hover:text-primary">
            {run_config_name}
          </Link>
        ) : (
          "Taken off"
        )}
        <p className="text-muted wrap-anywhere">{note}</p>
      </>
    ),
  },
  {
    header: "Moved",
    className: "w-40 text-muted",
    cell: ({ author, moved_at }) => (
      <>
        {authorName(author)} · <TimeAgo at={moved_at} />
      </>
    ),
  },
];

export function LabelsPage({ task }: { task: TaskDetail }): ReactNode {
  const task_id = task.id;
  const labels = useApiList("list_labels", { task_id });
  const moves = useApiList("list_label_moves", { task_id });
  const [moving, setMoving] = useState<{ label?: string; runConfigId?: string }>();
  useDescribePage({
    label: `Labels of ${task.name}`,
    description: `the labels of the task "${task.name}" (task_id ${task_id})`,
  });

  const withActions = (actionsOf: (move: LabelMove) => ReactNode): Array<Column<LabelMove>> => [
    ...COLUMNS,
    {
      header: "Actions",
      hideHeader: true,
      className: "w-44",
      cell: (move) => <div className="flex justify-end gap-1.5">{actionsOf(move)}</div>,
    },
  ];
  const current = withActions(({ label }) => (
    <>
      <RowButton verb="Move" of={label} onClick={() => setMoving({ label })} />
      <DeleteButton
        verb="Take off"
        of={label}
        warning="Applications that fetch it will get no prompt from it. Its history is kept."
        action={() => api.call("remove_label", { label, task_id })}
      />
    </>
  ));
  const earlier = withActions(({ label, run_config_id: id, run_config_name }) => {
    const isThere = labels.data?.some((now) => now.label === label && now.run_config_id === id);
    if (id === null || isThere) return null;
    const restore = () => setMoving({ label, runConfigId: id });
    return <RowButton verb="Restore" of={`${label} to ${run_config_name}`} onClick={restore} />;
  });
  const table = (name: string, columns: Array<Column<LabelMove>>, rows: LabelMove[]) => (
    <Table label={name} columns={columns} rows={rows} rowKey={({ number }) => `${number}`} />
  );

  const setLabel = (
    <Button variant="primary" icon={Plus} onClick={() => setMoving({})}>
      Set a label
    </Button>
  );
  return (
    <Page title="Labels" actions={setLabel}>
      <Loaded query={labels}>
        {(rows) =>
          rows.length === 0 ? (
            <EmptyState icon={Tag} title="No labels yet">
              Put a label such as production on a run config, and your application can fetch its prompts by that name.
              Only a person can move one.
            </EmptyState>
          ) : (
            <Section
              title="In use"
              description={<code className="text-xs wrap-anywhere">GET /api/labels/LABEL/prompts?task={task_id}</code>}
            >
              {table("Labels", current, rows)}
            </Section>
          )
        }
      </Loaded>
      <Loaded query={moves}>
        {(rows) => rows.length > 0 && <Section title="History">{table("History", earlier, rows)}</Section>}
      </Loaded>
      {moving && <LabelDialog taskId={task_id} {...moving} onClose={() => setMoving(undefined)} />}
    </Page>
  );
}
