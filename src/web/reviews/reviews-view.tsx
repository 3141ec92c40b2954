import { Users } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import {
  describeChange,
  describeItems,
  formatChangeInterval,
  formatInterval,
  formatMean,
} from "../../core/evals/figures.ts";
import { formatCount, plural } from "../../core/format.ts";
import type { ReviewQueue } from "../../core/reviews/queues.ts";
import { refreshQueries, useApiList } from "../api/queries.ts";
import type { Reading } from "../evals/reading.ts";
import { paths } from "../frame/paths.ts";
import { MadeBy } from "../ui/made-by.tsx";
import { Scroller, Section } from "../ui/page.tsx";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { TimeAgo } from "../ui/time.tsx";
import { PeopleBadge } from "./peoples-check.tsx";
import { QueueActions } from "./queue-actions.tsx";

/** Others rate from their own browsers, and no stream tells of that. */
const REFRESH_MS = 5000;

export function ReviewsView({ reading: { task, evaluation } }: { reading: Reading }): ReactNode {
  const listing = useApiList("list_review_queues", { task_id: task.id });
  const queues = listing.data?.filter(({ eval_id }) => eval_id === evaluation.id);
  const isBeingRated = queues?.some(({ status }) => status === "open");
  useEffect(() => {
    if (!isBeingRated) return;
    const timer = setInterval(refreshQueries, REFRESH_MS);
    return () => clearInterval(timer);
  }, [isBeingRated]);

  const empty = (
    <EmptyState
      icon={Users}
      title="Nobody has checked this judge's scores"
      action={
        <Link href={paths.eval(task.id, evaluation.id)} className="btn">
          Go to the leaderboard
        </Link>
      }
    >
      Open a result there and press Check with people. About 50 blind ratings show what people would say of the rest.
    </EmptyState>
  );
  return (
    <Scroller>
      <Loaded query={{ ...listing, data: queues }}>
        {(all) => (all.length === 0 ? empty : all.map((queue) => <Queue key={queue.id} queue={queue} />))}
      </Loaded>
    </Scroller>
  );
}

function Queue({ queue }: { queue: ReviewQueue }): ReactNode {
  const { title, status, size, rated, skipped, population, judge_name, score, result, author, created_at } = queue;
  const progress = `${formatCount(rated)} of ${formatCount(size)} rated${skipped > 0 ? `, ${formatCount(skipped)} skipped` : ""}`;
  return (
    <Section
      title={title}
      description={
        <>
          {score.name} · {describeItems(queue)}, {plural(population, "item")} judged by {judge_name} ·{" "}
          <MadeBy author={author} /> · <TimeAgo at={created_at} />
        </>
      }
      actions={<QueueActions queue={queue} />}
    >
      <div className="flex flex-wrap items-center gap-3 tabular-nums">
        {status === "open" && (
          <progress
            aria-label="Progress"
            className="progress w-40 progress-primary"
            value={rated + skipped}
            max={size}
          />
        )}
        <PeopleBadge check={result?.comparison} />
        <span className="text-muted">
          {progress}
          {status === "open" &&
            (result ? ". The figures below are from before it was extended." : ". The result shows once all are.")}
        </span>
      </div>
      {result && result.means.length > 0 && <Figures queue={queue} />}
      {result && <p className="max-w-3xl">{result.note}</p>}
      {queue.guidance && (
        <p className="line-clamp-3 max-w-3xl text-muted wrap-anywhere">Raters are told: {queue.guidance}</p>
      )}
    </Section>
  );
}

type Figure = Record<"key" | "name" | "judge" | "people" | "interval", string>;

const COLUMNS: Array<Column<Figure>> = [
  { header: "Run config", className: "truncate", cell: ({ name }) => name },
  { header: "The judge", className: "w-32 text-right tabular-nums", cell: ({ judge }) => judge },
  { header: "People would say", className: "w-36 text-right font-semibold tabular-nums", cell: ({ people }) => people },
  { header: "95% interval", className: "w-40 text-right text-muted tabular-nums", cell: ({ interval }) => interval },
];

function Figures({ queue: { run_configs, score, result } }: { queue: ReviewQueue }): ReactNode {
  const rows = run_configs.map(({ id, name, judge_mean }, side): Figure => {
    const { mean = null, ci95 = null } = result?.means[side] ?? {};
    return {
      key: id,
      name,
      judge: formatMean(score, judge_mean),
      people: formatMean(score, mean),
      interval: formatInterval(score, ci95),
    };
  });
  const [baseline, candidate] = run_configs;
  const { difference, ci95 } = result?.comparison ?? {};
  if (baseline && candidate && difference !== undefined && ci95) {
    rows.push({
      key: "difference",
      name: "Difference, from the pairs themselves",
      judge: describeChange(score, candidate.judge_mean - baseline.judge_mean),
      people: describeChange(score, difference),
      interval: formatChangeInterval(score, ci95),
    });
  }
  return <Table label="Corrected scores" columns={COLUMNS} rows={rows} rowKey={({ key }) => key} />;
}
