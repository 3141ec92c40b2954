import type { ReactNode } from "react";
import type { Conversation } from "../../../core/conversation/summary.ts";
import { formatCompact, formatCost } from "../../../core/format.ts";
import { formatCeiling, formatSpend, formatTokens } from "../../../core/models/format-spend.ts";
import type { Grant, Spend } from "../../../core/models/spend.ts";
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

/** The use of whichever ceiling is nearer, and of the one in dollars where they tie. */
function shareOf({ usd, tokens, spent }: Grant, unpriced: boolean): Use {
  const [mostUsd, mostTokens] = [spent.priced_usd + spent.unconfirmed_usd, spent.tokens + spent.unconfirmed_tokens];
  const ofDollars = usd ? mostUsd / usd : -1;
  const ofTokens = tokens ? mostTokens / tokens : -1;
  return tokens && (ofTokens > ofDollars + ROUNDING || unpriced || spent.usd === null)
    ? {
        share: ofTokens,
        settled: formatCompact(spent.tokens),
        atMost: formatCompact(mostTokens),
        ceiling: formatTokens(tokens),
      }
    : {
        share: ofDollars,
        settled: formatCost(spent.priced_usd),
        atMost: formatCost(mostUsd),
        ceiling: formatCost(usd),
      };
}

const unconfirmedOf = ({ unconfirmed_usd, unconfirmed_tokens }: Spend): string =>
  unconfirmed_usd > 0 ? formatCost(unconfirmed_usd) : formatTokens(unconfirmed_tokens);

interface SpendingProps extends Pick<Conversation, "spent" | "budget"> {
  /** Whether the model's price is unknown. */
  unpriced: boolean;
}

/** What a conversation has spent, against its budget while one is in force. */
export function Spending({ spent, budget, unpriced }: SpendingProps): ReactNode {
  const unconfirmed = spent.unconfirmed_tokens > 0;
  if (!budget && spent.tokens === 0 && !unconfirmed) return null;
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
          {unconfirmed && ` · up to ${unconfirmedOf(spent)} unconfirmed`}
        </span>
      </button>
    </Tooltip>
  );
}

function Breakdown({ spent, budget }: Pick<Conversation, "spent" | "budget">): ReactNode {
  const parts = { Assistant: spent.own, "Sub-agents": spent.subagents, Jobs: spent.jobs, Total: spent };
  return (
    <span className="flex flex-col gap-1.5 py-0.5">
      <span className="grid grid-cols-[1fr_auto_auto] gap-x-4 gap-y-0.5 tabular-nums">
        {Object.entries(parts).map(([name, part]) => (
          <span key={name} className="contents last:font-semibold">
            <span>{name} </span>
            <span className="text-right">{formatTokens(part.tokens)} </span>
            <span className="text-right">{formatCost(part.usd)} </span>
          </span>
        ))}
      </span>
      {budget && (
        <span>
          The budget is {formatCeiling(budget)}, of which {formatSpend(budget.spent)} is used
          {budget.spent.unconfirmed_tokens > 0 && ` and ${unconfirmedOf(budget.spent)} counted as unconfirmed`}.
        </span>
      )}
      {spent.usd === null && <span>A model's price is unknown. You can set it in Settings.</span>}
      {spent.unconfirmed_tokens > 0 && (
        <span>
          Calls that were cut off, or that reported no usage, may have cost up to {unconfirmedOf(spent)} more.
        </span>
      )}
    </span>
  );
}
