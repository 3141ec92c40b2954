import { Activity, Users } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { Link } from "wouter";
import type { Attachment, InboxMessage, ParentMessage, Report } from "../../../core/conversation/messages.ts";
import type { JobStatus } from "../../../core/jobs/job.ts";
import { paths } from "../../frame/paths.ts";
import { FileChip } from "../composer/file-chip.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { KnownNames, withNames } from "./names.ts";

const JOB_NEWS: Record<JobStatus, string> = {
  pending: "is waiting",
  running: "is running",
  paused: "was paused",
  succeeded: "has finished",
  failed: "has failed",
  cancelled: "was cancelled",
};

export function Message({ message }: { message: Exclude<InboxMessage, Report> }): ReactNode {
  switch (message.kind) {
    case "user":
      return <UserBubble message={message} />;
    case "briefing":
    case "steering":
      return <FromParent message={message} />;
    case "review":
      return (
        <p className="flex gap-2 text-muted">
          <Users className="mt-[3px] size-3.5" />
          <span className="min-w-0 wrap-anywhere">
            The review of {message.queue.title} is done. {message.content}
          </span>
        </p>
      );
    case "job":
      return (
        <p className="flex gap-2 text-muted">
          <Activity className="mt-[3px] size-3.5" />
          <span className="min-w-0 wrap-anywhere">
            The job{" "}
            <Link href={paths.job(message.job.id)} className="underline underline-offset-2 hover:text-base-content">
              {message.job.title}
            </Link>{" "}
            {JOB_NEWS[message.job.status]}
          </span>
        </p>
      );
  }
}

/** The name of the conversation that a sub-agent answers to. */
export const ParentName = createContext("Main");

function FromParent({ message }: { message: ParentMessage }): ReactNode {
  return (
    <div className="rounded-box border border-line bg-base-200 px-3.5 py-2.5">
      <p className="mb-0.5 text-xs font-medium text-muted">
        {message.kind === "briefing" ? "Briefing" : "Message"} from {use(ParentName)}
      </p>
      <Markdown text={withNames(message.content, use(KnownNames))} />
    </div>
  );
}

export function UserBubble({ message }: { message: { content: string; attachments: Attachment[] } }): ReactNode {
  return (
    <div className="ml-auto flex max-w-[85%] flex-col items-end gap-1.5 not-first:mt-3">
      <span className="sr-only">You: </span>
      {message.attachments.map(({ upload_id, name }) => (
        <FileChip key={upload_id} name={name} />
      ))}
      {message.content && (
        <p dir="auto" className="verbatim rounded-box bg-base-300/70 px-3.5 py-2 @xl:text-base">
          {message.content}
        </p>
      )}
    </div>
  );
}
