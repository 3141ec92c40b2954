import type { ReactNode } from "react";
import { Link } from "wouter";
import type { TestLook } from "../../../core/evals/coverage.ts";
import { useApiList } from "../../api/queries.ts";
import { paths } from "../../frame/paths.ts";
import { Section } from "../../ui/page.tsx";
import { Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { TimeAgo } from "../../ui/time.tsx";

export function Ledger({ taskId }: { taskId: string }): ReactNode {
  const looks = useApiList("list_test_looks", { task_id: taskId });
  const columns: Array<Column<TestLook>> = [
    { header: "Look", className: "w-16 tabular-nums", cell: ({ look }) => look },
    {
      header: "Run config",
      className: "truncate",
      cell: ({ run_config_id, run_config_name, repeats }) => (
        <>
          <Link href={paths.runConfig(taskId, run_config_id)} className="font-medium hover:text-primary">
            {run_config_name}
          </Link>
          {repeats > 1 && <span className="text-muted"> · {repeats} repeats</span>}
        </>
      ),
    },
    {
      header: "Eval and judge",
      className: "truncate text-muted",
      cell: ({ eval_name, judge_name }) => (eval_name === null ? "A deleted eval" : `${eval_name} · ${judge_name}`),
    },
    { header: "p-value", className: "w-24 text-right tabular-nums", cell: ({ look }) => `× ${look ** 2}` },
    { header: "Taken", className: "w-28 text-right text-muted", cell: ({ created_at }) => <TimeAgo at={created_at} /> },
  ];
  return (
    <Section
      title="Looks at test"
      description="Each look by an agent raises the bar for the next, in all of the task's evals. The count starts again when you replace over half of the test items."
    >
      <Loaded query={looks}>
        {(rows) =>
          rows.length > 0 ? (
            <Table label="Looks at test" columns={columns} rows={rows} rowKey={({ number }) => `${number}`} />
          ) : (
            <p className="panel px-3 py-6 text-center text-muted">No agent has looked at these test items.</p>
          )
        }
      </Loaded>
    </Section>
  );
}
