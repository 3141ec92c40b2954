import { type ReactNode, use } from "react";
import type { Ending } from "../../../core/conversation/messages.ts";
import { Button } from "../../ui/button.tsx";
import { OpenConversation } from "../navigation.tsx";
import { StatusIcon } from "../status.tsx";
import { moveDraft, useDraft } from "./drafts.ts";

const ENDINGS: Record<Ending, string> = {
  completed: "has finished",
  failed: "has failed",
  stopped: "was stopped",
  timeout: "reached its limit",
};

/** Stands where the composer of a sub-agent was. What the user was typing when it ended goes along to Main. */
export function Ended({ draftId, ending, mainId }: { draftId: string; ending: Ending; mainId: string }): ReactNode {
  const open = use(OpenConversation);
  const { text } = useDraft(draftId);
  return (
    <div className="flex items-center gap-2 rounded-box bg-base-200 py-2 pr-2 pl-3">
      <StatusIcon status={ending} />
      <div className="min-w-0 flex-1">
        <p>This sub-agent {ENDINGS[ending]}, and takes no more messages.</p>
        {text && <p className="truncate text-xs text-muted">Your draft goes with you: {text}</p>}
      </div>
      <Button
        onClick={() => {
          moveDraft(draftId, mainId);
          open(mainId);
        }}
      >
        Continue in Main
      </Button>
    </div>
  );
}
