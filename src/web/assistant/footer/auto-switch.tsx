import { type ReactNode, use, useState } from "react";
import type { Approval } from "../../../core/conversation/events.ts";
import type { Conversation } from "../../../core/conversation/summary.ts";
import { plural } from "../../../core/format.ts";
import { newId } from "../../../core/ids.ts";
import type { Budget } from "../../../core/schemas.ts";
import { api } from "../../api/client.ts";
import { useApi, useApiMutation } from "../../api/queries.ts";
import { useScope } from "../../frame/scope.tsx";
import { noteConversation } from "../../live/conversations.ts";
import { toast } from "../../ui/toast.tsx";
import { moveDraft, NEW } from "../composer/drafts.ts";
import { AutoModeTerms, BudgetDialog } from "../decisions/budget-dialog.tsx";
import { useUnticked } from "../decisions/unticked.ts";
import { useModel } from "../model.ts";
import { OpenConversation } from "../navigation.tsx";

interface AutoSwitchProps {
  summary: Conversation | undefined;
  on: boolean;
  /** The open one, which turning it on answers. */
  approval: Approval | null;
}

/** Without a conversation, turning it on starts one. */
export function AutoSwitch({ summary, on, approval }: AutoSwitchProps): ReactNode {
  const id = summary?.id;
  const open = use(OpenConversation);
  const { project } = useScope();
  const proposed = useApi("get_assistant", {}).data?.default_budget;
  /** The conversation that the dialog asks about. A new one gets its id here, so that a second try makes no second one. */
  const [asking, setAsking] = useState<string>();
  const setAuto = useApiMutation("set_auto_mode");
  const { model } = useModel(summary);
  const unticked = useUnticked(approval);
  // Another tab may have turned it on.
  if (on && asking) setAsking(undefined);

  function toggle(): void {
    if (on && id) setAuto.mutate({ id, enabled: false });
    else if (model === null) toast("Connect a model before you turn on auto mode.");
    else setAsking(id ?? newId("conv"));
  }

  async function turnOn(target: string, budget: Budget): Promise<void> {
    if (!id) await api.call("create_conversation", { id: target, project_id: project?.id });
    const decline = approval ? { batch_id: approval.batch_id, call_ids: unticked } : undefined;
    noteConversation(await api.call("set_auto_mode", { id: target, enabled: true, budget, decline }));
    if (id) return;
    moveDraft(NEW, target);
    open(target);
  }

  return (
    <>
      <label className="mr-1 flex h-6 shrink-0 cursor-pointer items-center gap-1.5 px-1 has-checked:font-medium has-checked:text-primary">
        <input
          type="checkbox"
          role="switch"
          className="toggle toggle-primary toggle-xs rounded-full before:rounded-full"
          checked={on}
          aria-checked={on}
          onChange={toggle}
        />
        Auto mode
      </label>
      {asking && proposed && (
        <BudgetDialog
          title="Turn on auto mode?"
          acceptLabel="Turn on auto mode"
          declineLabel="Cancel"
          summary={summary}
          proposed={proposed}
          answer={async (budget) => budget && turnOn(asking, budget)}
          onClose={() => setAsking(undefined)}
        >
          <AutoModeTerms />
          {approval && (
            <p>
              This approves {plural(approval.calls.length - unticked.length, "waiting call")}
              {unticked.length > 0 && `, and declines the ${unticked.length} that you unticked`}. One that changes what
              you rely on, such as a default judge, still waits for your yes.
            </p>
          )}
        </BudgetDialog>
      )}
    </>
  );
}
