import { Pencil, Play, Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link, Redirect } from "wouter";
import { formatCount, plural } from "../../core/format.ts";
import { hasEnded, type Job } from "../../core/jobs/job.ts";
import type { ItemPlan } from "../../core/synthesis/item-plans.ts";
import { allDimensions, type Outline, tagOf } from "../../core/synthesis/outline.ts";
import type { TaskDetail } from "../../core/workspace/tasks.ts";
import { useApi } from "../api/queries.ts";
import { splitSummary } from "../dataset/import-findings.tsx";
import { paths } from "../frame/paths.ts";
import { useDescribePage } from "../frame/viewing.ts";
import { JobControls } from "../jobs/job-controls.tsx";
import { JobProgress, JobStatusBadge, jobCost, jobName, noteBesideBadge } from "../jobs/job-parts.tsx";
import { useLiveCopy } from "../jobs/live-copy.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Page, Section } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { OutputValue, Value } from "../ui/value.tsx";
import { EditPlanDialog } from "./edit-plan-dialog.tsx";
import { ScoreDialog } from "./score-dialog.tsx";
import { WriteDialog } from "./write-dialog.tsx";

export function ItemPlanPage({ task, planId }: { task: TaskDetail; planId: string }): ReactNode {
  const query = useApi("get_item_plan", { id: planId });
  if (query.data && query.data.task_id !== task.id)
    return <Redirect to={paths.itemPlan(query.data.task_id, planId)} replace />;
  return <Loaded query={query}>{(plan) => <OpenPlan task={task} plan={plan} />}</Loaded>;
}

function OpenPlan({ task, plan }: { task: TaskDetail; plan: ItemPlan }): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "samples" | "items" | "score" | null>(null);
  const close = () => setDialog(null);
  const liveCopy = useLiveCopy();
  const job = plan.job && liveCopy(plan.job);
  const isBusy = job !== null && !hasEnded(job.status);
  const { outline, samples, is_written } = plan;
  useDescribePage({
    label: "Item plan",
    description: `an item plan (id ${plan.id}) of the task "${task.name}" (task_id ${task.id})`,
  });

  const needsSamples = !is_written && samples.length === 0;
  const actions = (
    <>
      <Button icon={Pencil} disabled={isBusy} onClick={() => setDialog("edit")}>
        Edit the plan
      </Button>
      {!is_written && (
        <Button variant={needsSamples ? "primary" : "plain"} disabled={isBusy} onClick={() => setDialog("samples")}>
          New samples
        </Button>
      )}
      <Button
        variant={needsSamples || is_written ? "plain" : "primary"}
        icon={Sparkles}
        disabled={isBusy || !outline}
        onClick={() => setDialog("items")}
      >
        {is_written ? "Write more" : "Write the items"}
      </Button>
      {is_written && (
        <Button variant="primary" icon={Play} disabled={isBusy} onClick={() => setDialog("score")}>
          Score a prompt
        </Button>
      )}
    </>
  );

  return (
    <Page title="Item plan" parent={{ label: "Dataset", href: paths.dataset(task.id) }} actions={actions}>
      <div className="max-w-3xl text-muted">
        <p className="verbatim line-clamp-4">{plan.description}</p>
        <Link href={job ? paths.job(job.id) : paths.jobs()} className="text-link wrap-anywhere">
          {job ? `Last job on ${plan.model}: ${jobCost(job)}` : "Jobs and their costs"}
        </Link>
      </div>
      {job && (job.status !== "succeeded" || job.progress.error > 0) && <JobPanel job={job} />}
      {is_written && !isBusy && <Written task={task} plan={plan} />}
      {outline && <Dimensions plan={plan} outline={outline} />}
      {outline && !is_written && !isBusy && <Samples plan={plan} />}
      {dialog === "edit" && <EditPlanDialog plan={plan} onClose={close} />}
      {(dialog === "samples" || dialog === "items") && <WriteDialog plan={plan} what={dialog} onClose={close} />}
      {dialog === "score" && <ScoreDialog task={task} plan={plan} onClose={close} />}
    </Page>
  );
}

function JobPanel({ job }: { job: Job }): ReactNode {
  const note = noteBesideBadge(job);
  return (
    <section aria-label="Job" className="panel flex flex-col gap-2 p-4">
      <div className="flex flex-wrap items-center gap-3">
        <Link href={paths.job(job.id)} className="text-link">
          {jobName(job)}
        </Link>
        <JobStatusBadge job={job} />
        <span className="mr-auto text-muted">{jobCost(job)}</span>
        <JobControls compact job={job} />
      </div>
      <JobProgress job={job} />
      {note && (
        <Notice tone={job.status === "failed" ? "error" : "warning"}>
          {note} {job.cause}
        </Notice>
      )}
    </section>
  );
}

function Written({ task, plan: { dropped, model } }: { task: TaskDetail; plan: ItemPlan }): ReactNode {
  const { counts } = task.dataset;
  return (
    <Notice>
      The task has {plural(counts.total, "item")}: {splitSummary(counts)}. Those that {model} wrote are marked as
      model-written and model-labelled until you{" "}
      <Link href={`${paths.dataset(task.id)}?labels=model`} className="underline">
        confirm them
      </Link>
      .
      {dropped &&
        dropped.near_copies + dropped.misfits > 0 &&
        ` The job dropped ${plural(dropped.near_copies, "near copy", "near copies")} and ${plural(dropped.misfits, "draft")} that did not fit.`}
    </Notice>
  );
}

function Dimensions({ plan: { coverage, task_id }, outline }: { plan: ItemPlan; outline: Outline }): ReactNode {
  const countOf = (name: string, value: string): number | undefined =>
    coverage.find((it) => it.name === name)?.values.find((it) => it.value === value)?.items;
  const lists = [
    ...allDimensions(outline),
    ...(outline.labels.length > 0 ? [{ name: "Possible answers", values: outline.labels }] : []),
  ];
  return (
    <Section
      title={coverage.length > 0 ? "Coverage" : "How inputs differ"}
      description={
        coverage.length > 0
          ? "The items that were written for each value."
          : "Each item combines one value of every dimension."
      }
    >
      <div className="grid grid-cols-[repeat(auto-fill,minmax(15rem,1fr))] gap-3">
        {lists.map(({ name, values }, index) => (
          <div key={index} className="panel p-3">
            <h3 className="mb-1.5 font-semibold wrap-anywhere">{name}</h3>
            <ul aria-label={name} className="flex flex-col gap-1">
              {values.map((value) => {
                const count = countOf(name, value);
                return (
                  <li key={value} className="flex items-baseline justify-between gap-3 wrap-anywhere">
                    {value}
                    {count === 0 && <Badge tone="warning">None</Badge>}
                    {count !== undefined && count > 0 && (
                      <Link
                        href={`${paths.dataset(task_id)}?${new URLSearchParams({ tag: tagOf(name, value) })}`}
                        aria-label={`${plural(count, "item")} for ${value}`}
                        className="text-link shrink-0 tabular-nums"
                      >
                        {formatCount(count)}
                      </Link>
                    )}
                  </li>
                );
              })}
            </ul>
          </div>
        ))}
      </div>
    </Section>
  );
}

function Samples({ plan: { samples } }: { plan: ItemPlan }): ReactNode {
  const description =
    samples.length > 0
      ? "If they are unlike your real inputs, or an answer is wrong, edit the plan before you write the rest."
      : "There are none for the plan as it is now. Write new ones to check it.";
  return (
    <Section title="Samples" description={description}>
      {samples.length > 0 && (
        <ol aria-label="Samples" className="panel divide-y divide-line">
          {samples.map(({ seed, input, expected, tags }) => (
            <li key={seed} className="grid grid-cols-[minmax(0,2fr)_minmax(0,1fr)] gap-x-6 gap-y-1 p-3">
              <Value value={input} />
              <OutputValue text={expected} />
              <p className="col-span-2 text-xs text-muted wrap-anywhere">{tags.join(" · ")}</p>
            </li>
          ))}
        </ol>
      )}
    </Section>
  );
}
