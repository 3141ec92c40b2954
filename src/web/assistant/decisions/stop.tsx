import { Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isWorking, needsUser, statusOf } from "../../../core/conversation/control.ts";
import type { ConversationState } from "../../../core/conversation/state.ts";
import type { Conversation } from "../../../core/conversation/summary.ts";
import { plural } from "../../../core/format.ts";
import { isActive, isJobOf } from "../../../core/jobs/job.ts";
import { useApiMutation } from "../../api/queries.ts";
import { useLiveJobs } from "../../live/index.tsx";
import { Button } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { Checkbox } from "../../ui/fields.tsx";

interface StopProps {
  id: string;
  state: ConversationState;
  subagents: Conversation[];
}

/** Shown while there is something to stop. It asks first where more than the turn in flight would end. */
export function Stop({ id, state, subagents }: StopProps): ReactNode {
  const [confirming, setConfirming] = useState(false);
  const stop = useApiMutation("stop_conversation");
  const status = statusOf(state);
  const live = subagents.filter((child) => isWorking(child.state)).length;
  const family = new Set([id, ...subagents.map((child) => child.id)]);
  const jobs = useLiveJobs().filter((job) => isActive(job.status) && isJobOf(family, job)).length;
  const asksFirst = state.auto || live > 0;
  // In auto mode a conversation that rests goes on by itself when its job ends.
  const busy = isWorking(status) || needsUser(status) || live > 0 || (state.auto && jobs > 0);
  return (
    <>
      {busy && (
        <Button busy={stop.isPending} onClick={() => (asksFirst ? setConfirming(true) : stop.mutate({ id }))}>
          {!stop.isPending && <Square className="size-2.5 fill-current" />}
          Stop
        </Button>
      )}
      {confirming && <StopDialog {...{ id, state, live, jobs }} onClose={() => setConfirming(false)} />}
    </>
  );
}

interface StopDialogProps extends Omit<StopProps, "subagents"> {
  /** How many sub-agents and jobs are at work. */
  live: number;
  jobs: number;
  onClose(): void;
}

function StopDialog({ id, state, live, jobs, onClose }: StopDialogProps): ReactNode {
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
        {live > 0 ? `${plural(live, "sub-agent")} will stop. ` : "Any sub-agents will stop. "}
        Jobs that have already started keep running.
      </p>
      <Checkbox
        label="Pause those jobs too"
        hint={jobs > 0 ? `${plural(jobs, "is", "are")} running. Results so far are kept.` : "None is running now."}
        checked={pauseJobs}
        onChange={setPauseJobs}
      />
    </FormDialog>
  );
}
