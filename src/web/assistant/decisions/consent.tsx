import { CircleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Consent } from "../../../core/conversation/events.ts";
import type { Conversation } from "../../../core/conversation/summary.ts";
import { humanize, plural } from "../../../core/format.ts";
import type { Budget } from "../../../core/schemas.ts";
import { api } from "../../api/client.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { AutoModeTerms, BudgetDialog } from "./budget-dialog.tsx";

function wordsOf(consent: Consent) {
  switch (consent.kind) {
    case "auto":
      return {
        title: "Turn on auto mode?",
        description: consent.reason && `The assistant asks: “${consent.reason}”`,
        acceptLabel: "Turn on auto mode",
        declineLabel: "Decline",
        children: <AutoModeTerms />,
      };
    case "subagents":
      return {
        title: `Start ${plural(consent.children.length, "sub-agent")}?`,
        description:
          "Sub-agents work without asking for approval, and may start jobs. They and any later ones in this conversation share the budget. Auto mode stays off.",
        size: "medium" as const,
        acceptLabel: "Start",
        declineLabel: "Decline",
        children: <Briefings briefings={consent.children} />,
      };
    case "budget":
      return {
        title: "Add to the budget?",
        description: consent.reason,
        adding: true,
        acceptLabel: "Add and continue",
        declineLabel: "Stop here",
      };
  }
}

/** A dialog that opened now would take the focus, and the rest of the sentence would be lost. */
function isUserWriting(): boolean {
  const focused = document.activeElement;
  if (focused?.closest("dialog")) return true;
  return (
    (focused instanceof HTMLTextAreaElement || focused instanceof HTMLInputElement) &&
    focused.selectionStart !== null &&
    focused.value !== ""
  );
}

interface ConsentRequestProps {
  id: string;
  summary: Conversation | undefined;
  consent: Consent;
}

/** The assistant's open request: a line that opens its dialog. Closing that decides nothing. */
export function ConsentRequest({ id, summary, consent }: ConsentRequestProps): ReactNode {
  const [open, setOpen] = useState(() => !isUserWriting());
  const words = wordsOf(consent);
  const answer = (budget: Budget | null) =>
    api.call("answer_consent", { id, consent_id: consent.id, accept: budget !== null, budget: budget ?? undefined });
  return (
    <div className="panel flex items-center gap-2 border-warning/40 py-1.5 pr-1.5 pl-3">
      <CircleAlert className="text-warning" />
      <p role="status" className="flex-1 font-medium">
        {consent.kind === "budget" ? "Work has paused at the budget" : "The assistant is waiting for your consent"}
      </p>
      <Button variant="primary" onClick={() => setOpen(true)}>
        Review
      </Button>
      {open && (
        <BudgetDialog
          {...words}
          summary={summary}
          proposed={consent.budget}
          answer={answer}
          onClose={() => setOpen(false)}
        />
      )}
    </div>
  );
}

function Briefings({ briefings }: { briefings: Extract<Consent, { kind: "subagents" }>["children"] }): ReactNode {
  return (
    <ul className="panel divide-y divide-line">
      {briefings.map(({ name, agent_type, prompt }, index) => (
        <li key={index} className="px-3 py-2">
          <div className="flex items-center gap-2">
            <h3 className="truncate font-medium">{name}</h3>
            <Badge>{humanize(agent_type)}</Badge>
          </div>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a long briefing scrolls, also from the keyboard. */}
          <p tabIndex={0} className="verbatim mt-0.5 max-h-25 overflow-y-auto text-muted">
            {prompt}
          </p>
        </li>
      ))}
    </ul>
  );
}
