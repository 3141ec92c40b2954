import { type ReactNode, use } from "react";
import { humanize } from "../../../core/format.ts";
import { formatSpend } from "../../../core/models/format-spend.ts";
import { useConversations } from "../../live/conversations.ts";
import { useTranscripts } from "../../live/transcripts.ts";
import { ConversationLink } from "../navigation.tsx";
import { STATUSES, StatusIcon } from "../status.tsx";
import { activityInWords } from "../transcript/activity-line.tsx";
import { KnownNames } from "../transcript/names.ts";
import { LINE_LINK, LINES, Line } from "./line.tsx";

/** The sub-agents that a reply started, each a live line that leads to its tab. */
export function SubagentLines({ ids }: { ids: string[] }): ReactNode {
  return (
    <ul aria-label="Sub-agents" className={LINES}>
      {ids.map((id) => (
        <li key={id}>
          <SubagentLine id={id} />
        </li>
      ))}
    </ul>
  );
}

function SubagentLine({ id }: { id: string }): ReactNode {
  const names = use(KnownNames);
  const child = useConversations().get(id);
  // It opens none of its own: the latest sub-agents are followed for their tabs.
  const transcript = useTranscripts([]).get(id);
  const doing = typeof transcript === "object" ? activityInWords(transcript.state, names) : undefined;
  const status = doing ?? (child && STATUSES[child.state].label);
  return (
    <ConversationLink id={id} className={LINE_LINK}>
      <Line
        icon={child && <StatusIcon status={child.state} />}
        name={child?.title ?? names.get(id)}
        about={humanize(child?.agent_type ?? "")}
        facts={[status, child && child.spent.tokens > 0 && formatSpend(child.spent)]}
      />
    </ConversationLink>
  );
}
