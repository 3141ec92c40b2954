import { Lock, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Link, useLocation } from "wouter";
import { ApiError, type OutputOf } from "../../core/client.ts";
import { formatCost, formatMoment } from "../../core/format.ts";
import { useApi } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { selectProject, useScope } from "../frame/scope.tsx";
import { useDescribePage } from "../frame/viewing.ts";
import { Badge } from "../ui/badge.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { Facts, Page } from "../ui/page.tsx";
import { useQueryParams } from "../ui/query-params.ts";
import { EmptyState, Loaded, Notice } from "../ui/states.tsx";
import { Exhibit, OutputValue, Value } from "../ui/value.tsx";
import { AddToTaskDialog } from "./add-dialog.tsx";
import { DeleteTracesDialog } from "./delete-dialog.tsx";
import { SpanTree } from "./span-tree.tsx";
import { SpanView, usageFacts } from "./span-view.tsx";

type TraceDetail = OutputOf<"get_trace">;

const ACCESS = {
  open: "Can read it, so it never becomes a test item",
  held_back: "Can't read it, so it can become a test item",
  undecided: "Can't read it until its root span and input have arrived",
};

export function TracePage({ traceId }: { traceId: string }): ReactNode {
  const [params] = useQueryParams();
  const [, navigate] = useLocation();
  const query = useApi("get_trace", { id: traceId, project_id: params.get("project") ?? undefined });
  const isGone = query.error instanceof ApiError && query.error.status === 404;
  const trace = isGone ? undefined : query.data;
  const projectId = trace?.project_id;
  useEffect(() => void (projectId && selectProject(projectId)), [projectId]);
  const [dialog, setDialog] = useState<"add" | "delete" | null>(null);
  const close = () => setDialog(null);
  useDescribePage({
    label: "A trace",
    description: trace?.agent_access === "open" ? `the trace with the id ${traceId}` : "a trace that agents can't read",
  });

  const actions = trace && (
    <>
      <IconButton icon={Trash2} label="Delete this trace" onClick={() => setDialog("delete")} />
      <Button variant="primary" icon={Plus} onClick={() => setDialog("add")}>
        Add to a task
      </Button>
    </>
  );
  const note = trace?.agent_access === "held_back" && (
    <Badge>
      <Lock />
      Held back
    </Badge>
  );
  return (
    <Page
      title={trace?.name || "Trace"}
      parent={{ label: "Traces", href: paths.traces() }}
      note={note}
      actions={actions}
    >
      {isGone ? (
        <EmptyState icon={Trash2} title="This trace is not here">
          It may have been deleted, or have passed the retention limit. Items that were made from it stay.
        </EmptyState>
      ) : (
        <Loaded query={query}>{(loaded) => <TraceView trace={loaded} />}</Loaded>
      )}
      {projectId && dialog === "add" && (
        <AddToTaskDialog projectId={projectId} chosen={{ ids: [traceId] }} onClose={close} />
      )}
      {projectId && dialog === "delete" && (
        <DeleteTracesDialog
          projectId={projectId}
          chosen={{ ids: [traceId] }}
          onDeleted={() => navigate(paths.traces())}
          onClose={close}
        />
      )}
    </Page>
  );
}

function TraceView({ trace }: { trace: TraceDetail }): ReactNode {
  const [params, setParams] = useQueryParams();
  const { spans, input, output, error } = trace;
  const chosen =
    spans.find(({ id }) => id === params.get("span")) ?? spans.findLast(({ kind }) => kind === "llm") ?? spans[0];
  return (
    <>
      {error !== null && <Notice tone="warning">A span failed: {error}</Notice>}
      <div className="grid gap-4 @3xl:grid-cols-2">
        <Exhibit title="Input" capped>
          <Value value={input} />
        </Exhibit>
        <Exhibit title="Output" capped>
          {output === null ? <Value value={null} /> : <OutputValue text={output} />}
        </Exhibit>
      </div>
      <div className="grid items-start gap-8 @3xl:grid-cols-2 @3xl:gap-x-4">
        <div className="flex min-w-0 flex-col gap-6">
          <SpanTree
            spans={spans}
            totalMs={trace.duration_ms}
            chosenId={chosen?.id}
            onChoose={(span) => setParams({ span })}
          />
          <TraceFacts trace={trace} />
        </div>
        {chosen && <SpanView trace={trace} spanId={chosen.id} />}
      </div>
    </>
  );
}

function TraceFacts({ trace }: { trace: TraceDetail }): ReactNode {
  const { tasks } = useScope();
  const items = tasks.flatMap((task) =>
    trace.items.filter(({ task_id }) => task_id === task.id).map((item) => ({ task, item })),
  );
  const links = items.map(({ task, item }) => (
    <Link key={item.id} href={paths.item(task.id, item.id)} className="text-link block w-fit">
      {task.name}, {item.split} split
    </Link>
  ));
  return (
    <Facts
      facts={{
        Started: formatMoment(trace.started_at),
        ...usageFacts(trace),
        Cost: trace.input_tokens === null && trace.cost_usd === null ? null : formatCost(trace.cost_usd),
        Service: trace.service,
        Session: trace.session_id && (
          <Link href={paths.traces({ session: trace.session_id })} className="text-link">
            {trace.session_id}
          </Link>
        ),
        Agents: ACCESS[trace.agent_access],
        "Item in": links.length > 0 ? links : null,
        "Trace id": <span className="font-mono text-xs">{trace.id}</span>,
      }}
    />
  );
}
