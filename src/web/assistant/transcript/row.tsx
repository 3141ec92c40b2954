import { CircleAlert, CirclePause, FoldVertical } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Draft } from "../../../core/conversation/draft.ts";
import { plural } from "../../../core/format.ts";
import { useApiMutation } from "../../api/queries.ts";
import { paths } from "../../frame/paths.ts";
import { isOwner } from "../../people/me.ts";
import { Button } from "../../ui/button.tsx";
import { ComparisonCard } from "../cards/comparison.tsx";
import { JobCards } from "../cards/jobs.tsx";
import { ReportChips } from "../cards/report.tsx";
import { SubagentLines } from "../cards/subagents.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { STATUSES } from "../status.tsx";
import { Disclosure } from "./disclosure.tsx";
import { Message } from "./messages.tsx";
import type { Row } from "./rows.ts";
import { Reasoning, Steps } from "./steps.tsx";

type RowOf<Kind> = Extract<Row, { kind: Kind }>;

/** `retryIn` is the conversation to retry, for the failure that it still rests on. */
export function TranscriptRow({ row, retryIn }: { row: Row; retryIn: string | undefined }): ReactNode {
  switch (row.kind) {
    case "message":
      return <Message message={row.message} />;
    case "reports":
      return <ReportChips reports={row.reports} />;
    case "answer":
      return <Answer text={row.text} reasoning={row.reasoning} finish={row.finish} />;
    case "steps":
      return <Steps steps={row.steps} />;
    case "jobs":
      return <JobCards ids={row.ids} />;
    case "subagents":
      return <SubagentLines ids={row.ids} />;
    case "comparison":
      return <ComparisonCard id={row.id} />;
    case "compaction":
      return (
        <Disclosure icon={FoldVertical} label="Earlier messages were summarised for the model">
          <Markdown text={row.summary || "The model wrote no summary."} />
        </Disclosure>
      );
    case "auto":
      return <Divider>Auto mode {row.enabled ? "on" : "off"}</Divider>;
    case "stopped": {
      const others = row.subagent_ids.length;
      return <Divider>{others > 0 ? `Stopped, with ${plural(others, "sub-agent")}` : "Stopped"}</Divider>;
    }
    case "ended":
      return <Divider>{[STATUSES[row.status].label, row.reason].filter(Boolean).join(": ")}</Divider>;
    case "failure":
      return <Failure row={row} retryIn={retryIn} />;
  }
}

const CUT_SHORT: Partial<Record<RowOf<"answer">["finish"], string>> = {
  cut: "Interrupted",
  length: "Cut off at the output limit",
};

/** Without a `finish`, it is still being written. */
function Answer({
  text,
  reasoning,
  finish,
}: Pick<Draft, "text" | "reasoning"> & { finish?: RowOf<"answer">["finish"] }): ReactNode {
  return (
    <div className="flex flex-col gap-1.5">
      {reasoning.trim() && <Reasoning text={reasoning} />}
      <div className="@xl:text-base">
        <Markdown text={text} streaming={!finish} />
      </div>
      {finish && CUT_SHORT[finish] && <p className="text-xs text-muted">{CUT_SHORT[finish]}</p>}
    </div>
  );
}

/** The reply in flight. Its reasoning shows its last lines until the answer starts. */
export function DraftRow({ draft: { text, reasoning } }: { draft: Draft }): ReactNode {
  if (text.trim()) return <Answer text={text} reasoning={reasoning} />;
  return (
    <div className="ml-[6.5px] flex max-h-30 flex-col justify-end overflow-hidden border-l border-line pl-3.5 text-muted">
      <Markdown text={reasoning} streaming />
    </div>
  );
}

function Divider({ children }: { children: ReactNode }): ReactNode {
  return (
    <p className="flex items-center gap-3 text-center text-xs text-muted wrap-anywhere before:min-w-6 before:flex-1 before:border-t before:border-line after:min-w-6 after:flex-1 after:border-t after:border-line">
      {children}
    </p>
  );
}

const FAILURES = {
  error: { title: "The assistant could not answer", action: "Retry" },
  round_limit: { title: "Paused at the round limit", action: "Continue" },
  loop: { title: "Paused, as the assistant kept repeating itself", action: "Continue" },
};

function Failure({ row, retryIn }: { row: RowOf<"failure">; retryIn: string | undefined }): ReactNode {
  const retry = useApiMutation("retry_conversation");
  const { title, action } = FAILURES[row.failure];
  const Icon = row.failure === "error" ? CircleAlert : CirclePause;
  const message = (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a proxy's whole error page scrolls, also from the keyboard.
    <p tabIndex={0} className="verbatim max-h-40 overflow-y-auto text-muted">
      {row.message}
    </p>
  );
  if (!retryIn) {
    return (
      <Disclosure icon={Icon} label={title}>
        {message}
      </Disclosure>
    );
  }
  return (
    <div
      role="alert"
      className={`panel flex items-start gap-2 p-3 ${row.failure === "error" ? "border-error/30" : ""}`}
    >
      <Icon className={`mt-0.5 ${row.failure === "error" ? "text-error" : "text-warning"}`} />
      <div className="min-w-0 flex-1">
        <p className="font-medium">{title}</p>
        {message}
      </div>
      {row.failure === "error" && isOwner() && (
        <Link href={paths.settings()} className="btn btn-ghost self-center text-muted @max-xl:hidden">
          Settings
        </Link>
      )}
      <Button className="self-center" busy={retry.isPending} onClick={() => retry.mutate({ id: retryIn })}>
        {action}
      </Button>
    </div>
  );
}
