import { ChartNoAxesColumn, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import type { Eval } from "../../core/evals/evals.ts";
import { plural } from "../../core/format.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { skipToken, useApi, useApiList, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Page } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { TimeAgo } from "../ui/time.tsx";
import { EvalDialog } from "./eval-dialog.tsx";

const COLUMNS: Array<Column<Eval>> = [
  {
    header: "Eval",
    cell: ({ id, task_id, name, scores }) => (
      <Link href={paths.eval(task_id, id)} className="block">
        <span className="block truncate font-medium group-hover:text-primary">{name}</span>
        <span className="block truncate text-muted">{scores.map((score) => score.name).join(", ")}</span>
      </Link>
    ),
  },
  {
    header: "Items",
    className: "w-1/5",
    cell: ({ filter }) => (
      <div className="flex flex-wrap gap-1 text-muted">
        {filter.tags.length === 0 ? "All items" : filter.tags.map((tag) => <Badge key={tag}>{tag}</Badge>)}
      </div>
    ),
  },
  { header: "Default judge", className: "w-1/4 truncate", cell: (evaluation) => <JudgeName evaluation={evaluation} /> },
  { header: "Results", className: "w-32 text-muted", cell: (evaluation) => <ResultCount evaluation={evaluation} /> },
  {
    header: "Created",
    className: "w-28 text-right text-muted @max-4xl:hidden",
    cell: ({ created_at }) => <TimeAgo at={created_at} />,
  },
];

export function EvalsPage({ task }: { task: TaskDetail }): ReactNode {
  const evals = useApiList("list_evals", { task_id: task.id });
  const [creating, setCreating] = useState(false);
  useDescribePage({
    label: `Evals of ${task.name}`,
    description: `the list of evals of the task "${task.name}" (task_id ${task.id})`,
  });
  const newEval = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New eval
    </Button>
  );
  return (
    <Page title="Evals" actions={newEval}>
      <Loaded query={evals}>
        {(rows) =>
          rows.length > 0 ? (
            <Table label="Evals" columns={COLUMNS} rows={rows} rowKey={({ id }) => id} />
          ) : (
            <EmptyState
              icon={ChartNoAxesColumn}
              title="No evals yet"
              action={<Button onClick={() => setCreating(true)}>Create an eval</Button>}
            >
              An eval says which items to run and how outputs are scored. Run it on two prompts or models to see which
              is better, and whether the difference is real.
            </EmptyState>
          )
        }
      </Loaded>
      {creating && <EvalDialog task={task} onClose={() => setCreating(false)} />}
    </Page>
  );
}

function JudgeName({ evaluation: { default_eval_config_id: id } }: { evaluation: Eval }): ReactNode {
  const judge = useExtra(useApi("get_eval_config", id ? { id } : skipToken, { staleTime: Infinity }));
  return id ? judge?.name : <span className="text-muted">None yet</span>;
}

function ResultCount({ evaluation: { id, default_eval_config_id } }: { evaluation: Eval }): ReactNode {
  const coverage = useExtra(useApi("get_coverage", default_eval_config_id ? { eval_id: id } : skipToken));
  const count = default_eval_config_id ? coverage?.run_configs.length : 0;
  return count === 0 ? "Not run yet" : count && plural(count, "run config");
}
