import type { ReactNode } from "react";
import type { Conversation } from "../../../core/conversation/summary.ts";
import { formatCompact, formatCost, formatCount, plural } from "../../../core/format.ts";
import { formatCeiling, formatSpend, formatTokens, formatUnconfirmed } from "../../../core/models/format-spend.ts";
import type { Grant } from "../../../core/models/spend.ts";
import { ROUNDING } from "../../../core/statistics/evidence.ts";
import { Tooltip } from "../../ui/tooltip.tsx";
import { Meter, READING } from "./meter.tsx";

interface Use {
  share: number;
  settled: string;
  /** With unconfirmed spend, which the ceiling covers too. */
  atMost: string;
  ceiling: string;
}

/** The use of whichever ceiling is nearest. A tie goes to dollars, and then to tokens. */
function shareOf({ usd, tokens, calls, spent }: Grant, unpriced: boolean): Use | undefined {
  const use = (
    ceiling: number,
    settled: number,
    unconfirmed: number,
    format: (amount: number) => string,
    unit = "",
  ) => ({
    share: (settled + unconfirmed) / ceiling,
    settled: format(settled),
    atMost: format(settled + unconfirmed),
    ceiling: format(ceiling) + unit,
  });
  const dollarsMislead = tokens && (unpriced || spent.usd === null);
  const uses = [
    usd && !dollarsMislead && use(usd, spent.priced_usd, spent.unconfirmed_usd, formatCost),
    tokens && use(tokens, spent.tokens, spent.unconfirmed_tokens, formatCompact, " tokens"),
    calls && use(calls, spent.calls, spent.unconfirmed_calls, formatCount, " calls"),
  ].flatMap((it) => it || []);
  const nearest = Math.max(...uses.map(({ share }) => share));
  return uses.find(({ share }) => share + ROUNDING >= nearest);
}

interface SpendingProps extends Pick<Conversation, "spent" | "budget"> {
  /** Whether the model's price is unknown. */
  unpriced: boolean;
}

/** What a conversation has spent, against its budget while one is in force. */
export function Spending({ spent, budget, unpriced }: SpendingProps): ReactNode {
  const unconfirmed = formatUnconfirmed(spent);
  if (!budget && spent.tokens === 0 && spent.calls === 0 && !unconfirmed) return null;
  const used = budget && shareOf(budget, unpriced);
  // Where the unconfirmed part would be cut off, the rest alone could read as an untouched budget.
  const brief = used && used.atMost !== used.settled && `≤ ${used.atMost} of ${used.ceiling}`;
  return (
    <Tooltip text={<Breakdown spent={spent} budget={budget} />}>
      <button type="button" className={`${READING} min-w-0`}>
        <span className="sr-only">Spent </span>
        {used && <Meter share={used.share} className="@max-xl:hidden" />}
        {brief && <span className="truncate @xl:hidden">{brief}</span>}
        <span className={`truncate ${brief ? "@max-xl:hidden" : ""}`}>
          {used ? `${used.settled} of ${used.ceiling}` : formatSpend(spent)}
          {unconfirmed && ` · up to ${unconfirmed} unconfirmed`}
        </span>
      </button>
    </Tooltip>
  );
}

function Breakdown({ spent, budget }: Pick<Conversation, "spent" | "budget">): ReactNode {
  const parts = { Assistant: spent.own, "Sub-agents": spent.subagents, Jobs: spent.jobs, Total: spent };
  return (
    <span className="flex flex-col gap-1.5 py-0.5">
      <span className="grid grid-cols-[1fr_auto_auto_auto] gap-x-4 gap-y-0.5 tabular-nums">
        {Object.entries(parts).map(([name, part]) => (
          <span key={name} className="contents last:font-semibold">
            <span>{name} </span>
            <span className="text-right">{formatTokens(part.tokens)} </span>
            <span className="text-right">{formatCost(part.usd)} </span>
            <span className="text-right">{plural(part.calls, "call")} </span>
          </span>
        ))}
      </span>
      {budget && (
        <span>
          The budget is {formatCeiling(budget)}, of which {formatSpend(budget.spent)} is used
          {formatUnconfirmed(budget.spent) && ` and ${formatUnconfirmed(budget.spent)} counted as unconfirmed`}.
        </span>
      )}
      {spent.usd === null && (
        <span>A model's price is unknown, or an app reports no cost. You can set prices in Settings.</span>
      )}
      {formatUnconfirmed(spent) && (
        <span>
          Calls that were cut off, or that reported no usage, may have cost up to {formatUnconfirmed(spent)} more.
        </span>
      )}
    </span>
  );
}
