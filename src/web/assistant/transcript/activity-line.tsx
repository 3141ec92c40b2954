import { Clock, LoaderCircle, Moon, RotateCw } from "lucide-react";
import { type ReactNode, use } from "react";
import { activityOf } from "../../../core/conversation/activity.ts";
import { invocationOf } from "../../../core/conversation/calls.ts";
import { statusOf } from "../../../core/conversation/control.ts";
import type { Retry } from "../../../core/conversation/events.ts";
import type { ConversationState } from "../../../core/conversation/state.ts";
import { plural } from "../../../core/format.ts";
import { useApiMutation } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { useNow } from "../../ui/time.tsx";
import type { AtWork } from "../family.ts";
import { KnownNames, type Names } from "./names.ts";
import { doingOf } from "./sentences.ts";

const SPINNER = <LoaderCircle className="text-primary motion-safe:animate-spin" />;

interface ActivityLineProps {
  id: string;
  state: ConversationState;
  atWork: AtWork;
}

/** What the conversation is doing now. It keeps its height while empty, so that the text above doesn't jump. */
export function ActivityLine(props: ActivityLineProps): ReactNode {
  const [icon, words] = lineOf(props, use(KnownNames));
  return (
    <div
      role="status"
      aria-label="Activity"
      className="flex min-h-6 gap-2 text-muted [&>svg]:mt-[3px] [&>svg]:size-3.5"
    >
      {icon}
      <div className="min-w-0">{words}</div>
    </div>
  );
}

function lineOf({ id, state, atWork }: ActivityLineProps, names: Names): [icon?: ReactNode, words?: ReactNode] {
  const activity = activityOf(state);
  const words = activityInWords(state, names);
  if (activity?.kind === "retrying") {
    return [
      <RotateCw key="icon" className="text-warning" />,
      <Retrying key="words" retry={activity.retry}>
        {words}
      </Retrying>,
    ];
  }
  if (activity) return [activity.kind === "out_of_budget" ? <Clock key="icon" /> : SPINNER, words];
  if (atWork.jobs > 0 && (state.ended || (state.halted === "stopped" && !state.auto))) {
    return [<Clock key="icon" className="text-warning" />, <StillRunning key="words" id={id} jobs={atWork.jobs} />];
  }
  if (statusOf(state) !== "idle") return [];
  if (atWork.subagents > 0)
    return [<Clock key="icon" />, `Idle until a report arrives · ${plural(atWork.subagents, "sub-agent")} working`];
  if (atWork.jobs > 0 && (state.halted === null || state.halted === "stopped"))
    return [<Clock key="icon" />, `Idle until a job ends · ${plural(atWork.jobs, "job")} running`];
  return state.auto ? [<Moon key="icon" />, "Idle · auto mode stays on"] : [];
}

/** Undefined for a conversation that rests or needs the user. */
export function activityInWords(state: ConversationState, names: Names): string | undefined {
  const activity = activityOf(state);
  switch (activity?.kind) {
    case undefined:
      return undefined;
    case "thinking":
      return state.draft ? "Thinking…" : "Working…";
    case "answering":
      return "Writing…";
    case "summarising":
      return "Summarising earlier messages…";
    case "out_of_budget":
      return "Paused until the budget is raised";
    case "retrying":
      return `Retrying, try ${activity.retry.try} of ${activity.retry.of}`;
    case "waiting":
    case "running_tools": {
      const [open] = state.open_calls;
      const invocation = open && invocationOf(open);
      return invocation ? `${doingOf({ id: open.id, ...invocation }, names)}…` : "Working…";
    }
  }
}

/** Jobs outlive a Stop, and go on spending. */
function StillRunning({ id, jobs }: { id: string; jobs: number }): ReactNode {
  const stop = useApiMutation("stop_conversation");
  return (
    <p className="flex items-center gap-2">
      {plural(jobs, "job is", "jobs are")} still running
      <Button small className="-my-0.5" busy={stop.isPending} onClick={() => stop.mutate({ id, pause_jobs: true })}>
        {jobs === 1 ? "Pause it" : "Pause them"}
      </Button>
    </p>
  );
}

function Retrying({ retry, children }: { retry: Retry; children: ReactNode }): ReactNode {
  const seconds = Math.ceil((retry.at - useNow(1000)) / 1000);
  return (
    <>
      <p className="text-base-content tabular-nums">
        {children}
        {seconds > 0 && <span aria-hidden>, in {seconds} s</span>}
      </p>
      <p className="verbatim line-clamp-3 text-xs">{retry.error}</p>
    </>
  );
}
