import { FlaskConical, ListTree, Plug, Plus, SlidersHorizontal, Trash2, Upload, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { OutputOf } from "../../core/client.ts";
import { plural } from "../../core/format.ts";
import type { TraceFilter } from "../../core/traces/traces.ts";
import { useApi, useApiList, useApiMutation, useExtra } from "../api/queries.ts";
import { selectProject, useScope } from "../frame/scope.tsx";
import { useDescribePage } from "../frame/viewing.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox, SearchBox, Select } from "../ui/fields.tsx";
import { MoreMenu } from "../ui/menu.tsx";
import { Page } from "../ui/page.tsx";
import { useQueryParams } from "../ui/query-params.ts";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { AddToTaskDialog } from "./add-dialog.tsx";
import { ConnectDialog } from "./connect-dialog.tsx";
import { DeleteTracesDialog } from "./delete-dialog.tsx";
import { filterOf, isNarrowed, PERIODS, SHOWN } from "./filter.ts";
import { ImportTracesDialog } from "./import-dialog.tsx";
import { TraceSettingsDialog } from "./settings-dialog.tsx";
import { TraceList } from "./trace-list.tsx";

const LOOK_AGAIN_MS = 3000;

type Overview = OutputOf<"get_trace_overview">;

export function TracesPage(): ReactNode {
  const { project } = useScope();
  // Until they are read, no project doesn't mean that there is none.
  return <Loaded query={useApiList("list_projects", {})}>{() => <ProjectTraces projectId={project?.id} />}</Loaded>;
}

function ProjectTraces({ projectId }: { projectId: string | undefined }): ReactNode {
  const [params] = useQueryParams();
  const [openedAt] = useState(Date.now);
  const filter = filterOf(params, openedAt);
  const overview = useApi("get_trace_overview", { project_id: projectId });
  const { refetch } = overview;
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refetch({ cancelRefetch: false }), LOOK_AGAIN_MS);
    return () => clearInterval(timer);
  }, [refetch]);
  // The first rows don't wait for it.
  const extra = useExtra(overview);
  const stored = extra?.stored;
  const count = stored?.trace_count ?? 0;

  const [dialog, setDialog] = useState<"connect" | "import" | "settings" | "add" | "delete" | null>(null);
  const close = () => setDialog(null);
  const example = useApiMutation("send_example_traces", { onSuccess: ({ project_id }) => selectProject(project_id) });
  useDescribePage({
    label: "Traces",
    description: `the traces of their app${projectId ? ` (project_id ${projectId})` : ""}`,
  });

  const which = isNarrowed(filter) ? "matching" : "all";
  const more = [
    { label: "Import a file", icon: Upload, onSelect: () => setDialog("import") },
    { label: "Retention and masks", icon: SlidersHorizontal, onSelect: () => setDialog("settings") },
    ...(count > 0
      ? [
          {
            label: `Delete ${which} traces`,
            icon: Trash2,
            danger: true,
            separated: true,
            onSelect: () => setDialog("delete"),
          },
        ]
      : []),
  ];
  const actions = (
    <>
      <MoreMenu label="Trace actions" items={more} />
      <Button variant={count > 0 ? "plain" : "primary"} icon={Plug} onClick={() => setDialog("connect")}>
        Connect an app
      </Button>
      {count > 0 && (
        <Button variant="primary" icon={Plus} onClick={() => setDialog("add")}>
          Add {which} to a task
        </Button>
      )}
    </>
  );
  const waysIn = (
    <>
      <Button icon={Upload} onClick={() => setDialog("import")}>
        Import a file
      </Button>
      <Button variant="ghost" icon={FlaskConical} busy={example.isPending} onClick={() => example.mutate({})}>
        Run a simulated app
      </Button>
    </>
  );

  return (
    <Page layout="fill" title="Traces" note={count > 0 && plural(count, "trace")} actions={actions}>
      {projectId && stored?.trace_count !== 0 ? (
        <>
          <Filters overview={extra} filter={filter} />
          <TraceList key={projectId} projectId={projectId} filter={filter} spanCount={stored?.span_count} />
        </>
      ) : (
        <EmptyState icon={ListTree} title="No traces yet" action={waysIn}>
          A trace is one request to your app, with its model calls, searches and tools. Send them with OpenTelemetry, or
          import them from Langfuse or LangSmith, and turn them into items to evaluate.
        </EmptyState>
      )}
      {dialog === "connect" && <ConnectDialog projectId={projectId} traceCount={count} onClose={close} />}
      {dialog === "import" && <ImportTracesDialog projectId={projectId} onClose={close} />}
      {dialog === "settings" && (
        <TraceSettingsDialog projectId={projectId} bytes={stored?.bytes ?? 0} onClose={close} />
      )}
      {projectId && dialog === "add" && <AddToTaskDialog projectId={projectId} chosen={{ filter }} onClose={close} />}
      {projectId && dialog === "delete" && (
        <DeleteTracesDialog projectId={projectId} chosen={{ filter }} onDeleted={close} onClose={close} />
      )}
    </Page>
  );
}

function Filters({ overview, filter }: { overview: Overview | undefined; filter: TraceFilter }): ReactNode {
  const [params, setParams] = useQueryParams();
  const select = (label: string, param: string, options: Array<{ value: string; label: string }>) => (
    <Select
      aria-label={label}
      className="w-auto max-w-44"
      value={params.get(param) ?? ""}
      options={options}
      onChange={(value) => setParams({ [param]: value })}
    />
  );
  /** Only where there is a choice, or where the address names a value that the latest traces lack. */
  function choice(label: string, param: "name" | "service" | "model", known: string[] = []): ReactNode {
    const values = [...new Set([...known, filter[param] ?? []].flat())];
    const options = [{ value: "", label: `Any ${param}` }, ...values.map((value) => ({ value, label: value }))];
    return (values.length > 1 || filter[param]) && select(label, param, options);
  }
  return (
    <search className="flex flex-wrap items-center gap-2 px-6 py-3">
      <SearchBox
        label="Search traces"
        className="w-40 max-w-72 flex-1"
        value={filter.search ?? ""}
        onChange={(search) => setParams({ search })}
      />
      {select("Show", "show", SHOWN)}
      {select("Period", "hours", PERIODS)}
      {choice("Name", "name", overview?.names)}
      {choice("Service", "service", overview?.services)}
      {choice("Model", "model", overview?.models)}
      {filter.session_id && (
        <Button icon={X} className="max-w-56" onClick={() => setParams({ session: "" })}>
          <span className="truncate">Session {filter.session_id}</span>
        </Button>
      )}
      {filter.search && (
        <Checkbox
          label="Also inside spans"
          checked={filter.in_spans ?? false}
          onChange={(on) => setParams({ in_spans: on ? "1" : "" })}
        />
      )}
    </search>
  );
}
