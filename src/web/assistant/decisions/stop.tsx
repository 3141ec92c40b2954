import { Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isWorking, needsUser, statusOf } from "../../../core/conversation/control.ts";
import type { ConversationState } from "../../../core/conversation/state.ts";
import { plural } from "../../../core/format.ts";
import { useApiMutation } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { Checkbox } from "../../ui/fields.tsx";
import type { AtWork } from "../family.ts";

interface StopProps {
  id: string;
  state: ConversationState;
  atWork: AtWork;
}

/** Shown while there is something to stop. It asks first where more than the turn in flight would end. */
export function Stop({ id, state, atWork }: StopProps): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const stop = useApiMutation("stop_conversation");
  const status = statusOf(state);
  const asksFirst = state.auto || atWork.subagents > 0 || atWork.jobs > 0;
  const wakesAtJobEnd = atWork.jobs > 0 && (state.auto || state.halted !== "stopped");
  const busy = isWorking(status) || needsUser(status) || atWork.subagents > 0 || wakesAtJobEnd;
  // It has ended by itself, or another tab has stopped it.
  if (confirming && !busy) setConfirming(false);
  return (
    <>
      {busy && (
        <Button busy={stop.isPending} onClick={() => (asksFirst ? setConfirming(true) : stop.mutate({ id }))}>
          {!stop.isPending && <Square className="size-2.5 fill-current" />}
          Stop
        </Button>
      )}
      {confirming && <StopDialog {...{ id, state, atWork }} onClose={() => setConfirming(false)} />}
    </>
  );
}

function StopDialog({ id, state, atWork, onClose }: StopProps & { onClose(): void }): ReactNode {
  const { subagents, jobs } = atWork;
  const [pauseJobs, setPauseJobs] = useState(false);
  const stop = useApiMutation("stop_conversation", { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      size="small"
      danger
      title={`Stop ${state.lineage?.name ?? "the assistant"}?`}
      submitLabel="Stop"
      status={stop}
      onSubmit={() => stop.mutate({ id, pause_jobs: pauseJobs })}
      onClose={onClose}
    >
      <p>
        {state.auto && "Auto mode will be turned off. "}
        {subagents > 0 ? `${plural(subagents, "sub-agent")} will stop. ` : "Any sub-agents will stop. "}
        Jobs that have already started keep running.
      </p>
      <PauseJobs jobs={jobs} checked={pauseJobs} onChange={setPauseJobs} />
    </FormDialog>
  );
}

interface PauseJobsProps {
  /** How many are running. */
  jobs: number;
  checked: boolean;
  onChange(checked: boolean): void;
}

export function PauseJobs({ jobs, ...checkbox }: PauseJobsProps): ReactNode {
  const hint = jobs > 0 ? `${plural(jobs, "is", "are")} running. Results so far are kept.` : "None is running now.";
  return <Checkbox label="Pause those jobs too" hint={hint} {...checkbox} />;
}
