import type { ReactNode } from "react";
import { describeItems } from "../../core/evals/figures.ts";
import { formatCount, formatDuration, humanize, plural } from "../../core/format.ts";
import { describeWaiting, type Job, type JobStatus } from "../../core/jobs/job.ts";
import { formatSpend } from "../../core/models/format-spend.ts";
import { sourceOf } from "../../core/workspace/run-configs.ts";
import { Badge, type Tone } from "../ui/badge.tsx";

const TONES: Record<JobStatus, Tone> = {
  pending: "neutral",
  running: "accent",
  paused: "warning",
  succeeded: "success",
  failed: "error",
  cancelled: "neutral",
};

export const JobStatusBadge = ({ job }: { job: Job }): ReactNode => (
  <Badge tone={TONES[job.status]}>{humanize(job.status)}</Badge>
);

export function jobName({ type, properties: { title, eval: evaluation, run_config } }: Job): string {
  if (title) return title;
  if (evaluation && run_config) return `${evaluation.name} · ${run_config.name}`;
  return evaluation ? `${humanize(type)} of ${evaluation.name}` : `${humanize(type)} job`;
}

export function runConfigSummary({ properties: { run_config } }: Job): string | undefined {
  if (!run_config) return undefined;
  const { model, app, prompt, tool_count, skill_count } = run_config;
  const parts = [
    sourceOf({ model, app_name: app }),
    prompt,
    tool_count && plural(tool_count, "tool"),
    skill_count && plural(skill_count, "skill"),
  ];
  return parts.filter(Boolean).join(", ");
}

export function itemsSummary({ type, properties }: Job): string {
  if (type === "calibration") return "Rated outputs";
  if (type === "pairwise_calibration") return "Pairs that people compared";
  if (properties.split === undefined && type !== "eval") return "";
  const { repeats = 1 } = properties;
  return describeItems(properties) + (repeats > 1 ? `, ${repeats} repeats` : "");
}

/** Why a job has stopped, and what it is waiting for. Null if there is nothing to say. */
export const statusNote = ({ waiting, message }: Job): string | null =>
  [message, waiting && describeWaiting(waiting)].filter(Boolean).join(" ") || null;

/** The same, beside a status badge, which says all there is to say about a pause that someone asked for. */
export const noteBesideBadge = (job: Job): string | null =>
  statusNote(job.pause_reason === "user" ? { ...job, message: null } : job);

export const jobCost = ({ spent }: Job): string => formatSpend(spent);

export function JobProgress({ job }: { job: Job }): ReactNode {
  const { total, success, error } = job.progress;
  const width = (count: number) => ({ width: `${(100 * count) / (total || 1)}%` });
  return (
    <div className="flex flex-col gap-1.5 tabular-nums">
      <div
        role="progressbar"
        aria-label="Items done"
        aria-valuemax={total}
        aria-valuenow={success + error}
        className="mt-1.5 flex h-1 overflow-hidden rounded-full bg-base-300"
      >
        <div style={width(success)} className={job.status === "running" ? "bg-primary" : "bg-muted/30"} />
        <div style={width(error)} className="bg-error" />
      </div>
      <div className="flex flex-wrap gap-x-2 text-xs text-muted">
        <span>
          {formatCount(success + error)} of {formatCount(total)}
        </span>
        {error > 0 && <span className="text-error">{plural(error, "error")}</span>}
        {job.remaining_ms !== null && (
          <span className="ml-auto">{formatDuration(Math.max(1000, job.remaining_ms))} left</span>
        )}
      </div>
    </div>
  );
}
