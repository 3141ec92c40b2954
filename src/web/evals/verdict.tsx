import { Check, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { PairedComparison } from "../../core/evals/comparisons.ts";
import { humanize } from "../../core/format.ts";
import { Badge, type Tone } from "../ui/badge.tsx";

/** Green is kept for a confirmed gain. `better` on val, or with quoted items, is only a lead. */
function toneOf({ verdict, gain_confirmed, people }: PairedComparison): Tone {
  if (people?.status === "judges_taste") return "neutral";
  if (verdict === "better") return gain_confirmed ? "success" : "accent";
  return verdict === "worse" ? "error" : "neutral";
}

/** The colour of a run config in a plot. The baseline has no comparison. */
export function markOf(paired: PairedComparison | undefined): Tone {
  if (!paired) return "neutral";
  return paired.quotes_held_out ? "warning" : toneOf(paired);
}

export const VerdictBadge = ({ paired }: { paired: PairedComparison }): ReactNode => (
  <Badge tone={toneOf(paired)}>
    {paired.gain_confirmed && <Check role="img" aria-label="Confirmed on test" />}
    {humanize(paired.verdict ?? "no verdict")}
    {paired.verdict === "better" && paired.synthetic_items !== undefined && " on synthetic data"}
  </Badge>
);

export const LookBadge = ({ look }: { look: number }): ReactNode => (
  <Badge>{look === 1 ? "First look at test" : `Corrected for look ${look} at test`}</Badge>
);

export const QuotesBadge = (): ReactNode => (
  <Badge tone="warning">
    <TriangleAlert />
    <span className="truncate">Quotes held-out items</span>
  </Badge>
);
