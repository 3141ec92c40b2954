import { Hourglass, Play } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { isActive, type Job } from "../../core/jobs/job.ts";
import { skipToken, useApiList, useExtra } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { useLiveJobs } from "../live/index.tsx";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/states.tsx";
import type { Reading } from "./reading.ts";

/** Takes the place of a tab of results where the judge has none in the chosen split. */
export function NoResults({ reading, onRun }: { reading: Reading; onRun(): void }): ReactNode {
  const { task, evaluation, judge, scored } = reading;
  const { split } = reading.address;
  const isOfEval = ({ properties }: Job): boolean => properties.eval?.id === evaluation.id;
  const isRunning = useLiveJobs().some((job) => isActive(job.status) && isOfEval(job));
  const searches = useExtra(
    useApiList(
      "list_jobs",
      split === "train" || split === "val" ? { type: "optimise", project_id: task.project_id } : skipToken,
    ),
  );
  if (isRunning) {
    return (
      <EmptyState icon={Hourglass} title="Running">
        Results show here as each job ends. You can leave this page.
      </EmptyState>
    );
  }
  return (
    <EmptyState
      icon={Play}
      title={split && scored.length > 0 ? `No run on ${split} yet` : "No results yet"}
      action={<Button onClick={onRun}>Run this eval</Button>}
    >
      {searches?.some(isOfEval) ? (
        <>
          The optimiser keeps its scores on {split} with{" "}
          <Link href={paths.eval(task.id, evaluation.id, "optimisations")} className="text-link">
            each search
          </Link>
          . To rank run configs here, run them on {split}.
        </>
      ) : (
        `“${judge.name}” has scored nothing${split ? ` in the ${split} split` : ""}.`
      )}{" "}
      You will see the cost before anything runs.
    </EmptyState>
  );
}
