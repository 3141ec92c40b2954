import { type ReactNode, use, useState } from "react";
import type { Report } from "../../../core/conversation/messages.ts";
import { humanize } from "../../../core/format.ts";
import { formatSpend } from "../../../core/models/format-spend.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { Markdown } from "../markdown/markdown.tsx";
import { ConversationLink } from "../navigation.tsx";
import { STATUSES, StatusIcon } from "../status.tsx";
import { KnownNames, withNames } from "../transcript/names.ts";

export function ReportChips({ reports }: { reports: Report[] }): ReactNode {
  return (
    <div className="flex flex-wrap gap-1.5">
      {reports.map((report) => (
        <ReportChip key={report.id} report={report} />
      ))}
    </div>
  );
}

function ReportChip({ report: { content, subagent } }: { report: Report }): ReactNode {
  const names = use(KnownNames);
  const [open, setOpen] = useState(false);
  const outcome = `${STATUSES[subagent.status].label} · ${formatSpend(subagent.spent)}`;
  return (
    <>
      <button
        type="button"
        aria-haspopup="dialog"
        className="flex h-7 max-w-full items-center gap-2 rounded-full border border-line pr-3 pl-2 hover:bg-base-200"
        onClick={() => setOpen(true)}
      >
        <span aria-hidden>
          <StatusIcon status={subagent.status} />
        </span>
        <span className="truncate">
          Report from <span className="font-medium">{subagent.name}</span>
        </span>
        <span className="shrink-0 text-xs text-muted tabular-nums">{outcome}</span>
      </button>
      {open && (
        <Dialog
          size="drawer"
          title={`Report from ${subagent.name}`}
          description={`${humanize(subagent.agent_type)} · ${outcome}`}
          footer={
            <ConversationLink id={subagent.id} className="btn">
              Open its transcript
            </ConversationLink>
          }
          onClose={() => setOpen(false)}
        >
          <div className="text-base">
            <Markdown text={withNames(content, names)} />
          </div>
        </Dialog>
      )}
    </>
  );
}
