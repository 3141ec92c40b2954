import { CircleAlert, Lock, RefreshCw, SearchX } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Link } from "wouter";
import { formatCost, formatDuration } from "../../core/format.ts";
import type { Trace, TraceFilter } from "../../core/traces/traces.ts";
import { useApiPages } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { Button } from "../ui/button.tsx";
import { ShowMore } from "../ui/show-more.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { TimeAgo } from "../ui/time.tsx";
import { inputLine, outputLine } from "../ui/value.tsx";
import { isNarrowed } from "./filter.ts";

const FIGURE = "text-right text-muted tabular-nums";

const COLUMNS: Array<Column<Trace>> = [
  {
    header: "Input",
    cell: ({ id, project_id, input, agent_access }) => (
      <div className="flex items-center gap-1.5">
        <Link
          href={paths.trace(project_id, id)}
          className={`truncate group-hover:text-primary after:absolute after:inset-0 ${input === null ? "text-muted" : "font-medium"}`}
        >
          {input === null ? "No input recorded" : inputLine(input)}
        </Link>
        {agent_access === "held_back" && (
          <Lock role="img" aria-label="Held back from agents" className="size-3 text-muted" />
        )}
      </div>
    ),
  },
  {
    header: "Output",
    className: "w-1/3",
    cell: ({ output, error }) => (
      <div className="flex items-center gap-1.5">
        {error !== null && <CircleAlert role="img" aria-label="Has an error" className="text-error" />}
        <span className={`truncate ${output === null ? "text-error" : ""}`}>
          {output === null ? error : outputLine(output)}
        </span>
      </div>
    ),
  },
  { header: "Name", className: "w-32 truncate text-muted @max-4xl:hidden", cell: ({ name }) => name },
  { header: "Took", className: `w-20 ${FIGURE}`, cell: ({ duration_ms }) => formatDuration(duration_ms) },
  {
    header: "Cost",
    className: `w-28 ${FIGURE} @max-3xl:hidden`,
    cell: ({ cost_usd }) => (cost_usd === null ? "–" : formatCost(cost_usd)),
  },
  { header: "Started", className: `w-28 ${FIGURE}`, cell: ({ started_at }) => <TimeAgo at={started_at} /> },
];

interface TraceListProps {
  projectId: string;
  filter: TraceFilter;
  /** Of the whole project, as last seen. A change means that the list may be behind. */
  spanCount: number | undefined;
}

export function TraceList({ projectId, filter, spanCount }: TraceListProps): ReactNode {
  const pages = useApiPages("list_traces", { project_id: projectId, ...filter }, { keepPrevious: true, staleTime: 0 });
  const [listedAt, setListedAt] = useState(spanCount);
  const rows = pages.data?.flatMap(({ items }) => items);
  // The first count can be a moment newer than the list, which matters only where the list came back empty.
  if (listedAt === undefined && spanCount !== undefined && rows)
    setListedAt(rows.length > 0 || isNarrowed(filter) ? spanCount : 0);
  function refresh(): void {
    setListedAt(spanCount);
    void pages.refetch();
  }
  // A short list fills by itself while an app is being connected. A long one would move under the reader's pointer.
  const followsAlong = pages.data?.length === 1 && !pages.hasNextPage && !filter.search;
  const isBehind = listedAt !== undefined && spanCount !== listedAt;
  const follow = useEffectEvent(refresh);
  useEffect(() => {
    if (followsAlong && isBehind) follow();
  }, [followsAlong, isBehind]);

  return (
    <div
      aria-busy={pages.isPlaceholderData}
      className="flex min-h-0 flex-1 flex-col gap-3 overflow-y-auto px-6 pb-6 *:shrink-0 aria-busy:opacity-60"
    >
      {isBehind && !followsAlong && (
        <Button small icon={RefreshCw} className="self-center" onClick={refresh}>
          Show the latest
        </Button>
      )}
      <Loaded query={{ ...pages, data: rows }}>
        {(traces) =>
          traces.length > 0 ? (
            <Table label="Traces" columns={COLUMNS} rows={traces} rowKey={({ id }) => id} />
          ) : (
            isNarrowed(filter) && <EmptyState icon={SearchX} title="No trace matches" />
          )
        }
      </Loaded>
      <ShowMore pages={pages} />
    </div>
  );
}
