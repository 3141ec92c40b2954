import { ChevronRight } from "lucide-react";
import { type ReactNode, use } from "react";
import { humanize } from "../../../core/format.ts";
import { formatSpend } from "../../../core/models/format-spend.ts";
import { useConversations } from "../../live/conversations.ts";
import { ConversationLink } from "../navigation.tsx";
import { STATUSES, StatusIcon } from "../status.tsx";
import { KnownNames } from "../transcript/names.ts";

/** The sub-agents that a reply started, each a live line that leads to its tab. */
export function SubagentLines({ ids }: { ids: string[] }): ReactNode {
  const names = use(KnownNames);
  const conversations = useConversations();
  return (
    <ul aria-label="Sub-agents" className="panel divide-y divide-line overflow-hidden">
      {ids.map((id) => {
        const child = conversations.get(id);
        return (
          <li key={id}>
            <ConversationLink id={id} className="flex h-9 items-center gap-2 px-3 -outline-offset-2 hover:bg-base-200">
              {child && (
                <span aria-hidden>
                  <StatusIcon status={child.state} />
                </span>
              )}
              <span className="truncate font-medium">{child?.title ?? names.get(id)}</span>
              <span className="shrink-0 text-muted @max-xl:hidden">{humanize(child?.agent_type ?? "")}</span>
              <span className="ml-auto shrink-0 text-xs text-muted tabular-nums">
                {child && STATUSES[child.state].label}
                {child && child.spent.tokens > 0 && ` · ${formatSpend(child.spent)}`}
              </span>
              <ChevronRight className="size-3.5 text-muted" />
            </ConversationLink>
          </li>
        );
      })}
    </ul>
  );
}
