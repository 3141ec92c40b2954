import { type ReactNode, useState } from "react";
import { suggestedCalls } from "../../core/evals/estimate.ts";
import { formatCount, plural } from "../../core/format.ts";
import type { Job } from "../../core/jobs/job.ts";
import { formatCeiling } from "../../core/models/format-spend.ts";
import type { Budget } from "../../core/schemas.ts";
import { useApi, useApiMutation } from "../api/queries.ts";
import { budgetOf, type Estimate, NO_CEILINGS, SpendPanel } from "../evals/run/spend-panel.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { jobCost } from "./job-parts.tsx";

/** A job that had a ceiling in calls is offered one again. */
const withCallCeiling = (estimate: Estimate, before: Budget | null): Estimate =>
  before?.calls ? { ...estimate, budget: { calls: suggestedCalls(estimate.calls), ...estimate.budget } } : estimate;

/** A job that reached its ceiling gets a new one, so that one click never lifts the limit altogether. */
export function ResumeDialog({ job, onClose }: { job: Job; onClose(): void }): ReactNode {
  const [ceilings, setCeilings] = useState(NO_CEILINGS);
  const { data, error } = useApi("estimate_job", { id: job.id });
  const resume = useApiMutation("resume_job", { onSuccess: onClose, inlineError: true });
  const estimate = data && withCallCeiling(data.remaining, data.budget);
  const { success, total } = job.progress;
  return (
    <FormDialog
      title="Resume with a new budget"
      description="The new ceiling counts from now, and the job pauses again before it would exceed it."
      submitLabel="Resume"
      disabled={!estimate}
      status={resume}
      onSubmit={() => resume.mutate({ id: job.id, budget: budgetOf(ceilings, estimate) })}
      onClose={onClose}
    >
      <p>
        {data?.budget && `Its ceiling was ${formatCeiling(data.budget)}. `}
        It has done {formatCount(success)} of {formatCount(total)}, for {jobCost(job)}.
      </p>
      <SpendPanel
        estimate={estimate}
        error={error}
        note={estimate && `${plural(estimate.calls, "call")} left`}
        ceilings={ceilings}
        onChange={setCeilings}
      />
    </FormDialog>
  );
}
