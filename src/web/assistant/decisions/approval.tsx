import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Approval } from "../../../core/conversation/events.ts";
import { formatQuote } from "../../../core/models/format-spend.ts";
import { useApiMutation } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Checkbox } from "../../ui/fields.tsx";
import { tick, useUnticked } from "./unticked.ts";

export function ApprovalBox({ id, approval }: { id: string; approval: Approval }): ReactNode {
  const { batch_id, calls } = approval;
  const unticked = useUnticked(approval);
  const decide = useApiMutation("decide_approvals");
  const chosen = calls.filter(({ call_id }) => !unticked.includes(call_id));
  const approving = Object.values(decide.variables?.decisions ?? {}).includes(true);

  function answer(approve: boolean): void {
    const decisions = Object.fromEntries(calls.map(({ call_id }) => [call_id, approve && !unticked.includes(call_id)]));
    if (!decide.isPending) decide.mutate({ id, batch_id, decisions });
  }

  return (
    <section aria-label="Approval" className="panel flex flex-col gap-2 border-warning/40 p-3">
      <h2 className="flex items-center gap-1.5 text-xs font-medium text-warning">
        <CircleAlert className="size-3.5" />
        Needs your approval
      </h2>
      <div className="flex flex-col gap-x-6 gap-y-3 @2xl:flex-row @2xl:items-end">
        <ul className="-m-1 flex max-h-[30vh] min-w-0 flex-1 flex-col gap-2 overflow-y-auto p-1">
          {calls.map(({ call_id, proposal }) => (
            <li key={call_id}>
              {calls.length === 1 ? (
                <>
                  <p className="verbatim font-medium">{proposal.summary}</p>
                  <p className="text-muted">{formatQuote(proposal)}</p>
                </>
              ) : (
                <Checkbox
                  label={proposal.summary}
                  hint={formatQuote(proposal)}
                  checked={!unticked.includes(call_id)}
                  onChange={(checked) => tick(approval, call_id, checked)}
                />
              )}
            </li>
          ))}
        </ul>
        <div className="flex justify-end gap-2">
          <Button busy={decide.isPending && !approving} onClick={() => answer(false)}>
            {calls.length === 1 ? "Decline" : "Decline all"}
          </Button>
          <Button
            variant="primary"
            disabled={chosen.length === 0}
            busy={decide.isPending && approving}
            onClick={() => answer(true)}
          >
            {calls.length === 1 ? "Approve" : `Approve ${chosen.length} of ${calls.length}`}
          </Button>
        </div>
      </div>
    </section>
  );
}
