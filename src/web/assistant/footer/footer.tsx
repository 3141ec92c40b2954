import type { ReactNode } from "react";
import type { ConversationState } from "../../../core/conversation/state.ts";
import type { Conversation } from "../../../core/conversation/summary.ts";
import { formatCount, humanize } from "../../../core/format.ts";
import { isPractice } from "../../../core/models/practice.ts";
import { useApi } from "../../api/queries.ts";
import { Badge } from "../../ui/badge.tsx";
import { CopyButton } from "../../ui/copy-button.tsx";
import { Tooltip } from "../../ui/tooltip.tsx";
import { useModel } from "../model.ts";
import { AutoSwitch } from "./auto-switch.tsx";
import { Meter, READING } from "./meter.tsx";
import { Spending } from "./spending.tsx";

interface FooterProps {
  state: ConversationState;
  /** Undefined until the conversation has started. */
  summary: Conversation | undefined;
}

export function Footer({ state, summary }: FooterProps): ReactNode {
  const assistant = useApi("get_assistant", {}).data;
  const { model: chosen, needsTokens } = useModel(summary);
  // A setting can give sub-agents another model.
  const model = state.lineage ? (state.context.model ?? summary?.model) : chosen;
  const asksForMore = state.consents.some(({ kind }) => kind === "budget");
  const underBudget = state.on_budget || state.may_spawn || asksForMore || Boolean(summary?.live_subagents);
  return (
    <div className="flex h-6 items-center gap-1 text-xs text-muted">
      {state.lineage ? (
        <span className="shrink-0 px-1">{humanize(state.lineage.agent_type)} sub-agent</span>
      ) : (
        <AutoSwitch key={summary?.id} summary={summary} on={state.auto} approval={state.approval} />
      )}
      {summary && (
        <Spending
          spent={summary.spent}
          budget={underBudget && !state.lineage ? summary.budget : null}
          unpriced={needsTokens}
        />
      )}
      <span className="flex-1" />
      {isPractice(model) ? (
        <Badge tone="warning">Simulation</Badge>
      ) : (
        <span className="truncate px-1 @max-2xl:hidden">{model}</span>
      )}
      {summary && assistant?.debug_log && <CopyButton label="Copy the conversation's id" text={summary.id} />}
      {summary && <Gauge usage={summary.context_usage} />}
    </div>
  );
}

function Gauge({ usage }: { usage: Conversation["context_usage"] }): ReactNode {
  const { context_tokens, context_limit, context_percent, compacted } = usage;
  if (context_tokens === 0 || context_limit === null) return null;
  const counts = `≈ ${formatCount(context_tokens)} of ${formatCount(context_limit)} tokens in context.`;
  const summaries = compacted
    ? "Earlier messages have been summarised."
    : "Earlier messages are summarised before it fills.";
  return (
    <Tooltip text={`${counts}\n${summaries}`} placement="top-end">
      <button type="button" className={READING}>
        <span className="sr-only">Context used: </span>
        <Meter share={context_percent / 100} className="@max-xl:w-5" />
        {Math.max(1, Math.ceil(context_percent))}%
      </button>
    </Tooltip>
  );
}
