import { type ReactNode, useState } from "react";
import { formatMean } from "../../core/evals/figures.ts";
import { formatCount } from "../../core/format.ts";
import { type CandidateSummary, FATE_LABELS, type Fate, type Optimisation } from "../../core/optimiser/optimisation.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Segmented } from "../ui/fields.tsx";
import { Section } from "../ui/page.tsx";
import { treeRows } from "./tree-rows.ts";

const TONES: Partial<Record<Fate, Tone>> = { led: "accent", invalid: "warning", broke_guard: "warning" };
/** With more candidates than this, the dead ends are hidden at first. */
const MOST_SHOWN_WHOLE = 40;
const DEEPEST = 6;

export const FateBadge = ({ candidate: { number, fate } }: { candidate: CandidateSummary }): ReactNode =>
  number === 0 ? <Badge>Baseline</Badge> : <Badge tone={TONES[fate]}>{FATE_LABELS[fate]}</Badge>;

interface CandidateTreeProps {
  optimisation: Optimisation;
  candidates: CandidateSummary[];
  onOpen(number: number): void;
}

export function CandidateTree({ optimisation: { score, best }, candidates, onOpen }: CandidateTreeProps): ReactNode {
  const [chosen, setChosen] = useState<"all" | "promising">();
  const shown = chosen ?? (candidates.length > MOST_SHOWN_WHOLE ? "promising" : "all");
  const rows = treeRows(candidates, best.number).filter(
    ({ candidate: { fate, val_items } }) => shown === "all" || fate === "kept" || fate === "led" || val_items > 0,
  );
  const options = [
    { value: "promising", label: "Kept or raced" },
    { value: "all", label: `All ${formatCount(candidates.length)}` },
  ] as const;
  return (
    <Section
      title="Candidates"
      description="Each one on a line was made from the one above it. An indented one branches off."
      actions={<Segmented label="Candidates to show" value={shown} options={options} onChange={setChosen} />}
    >
      <ol aria-label="Candidates" className="panel overflow-hidden py-1">
        {rows.map(({ candidate, depth }) => (
          <li key={candidate.number}>
            <button
              type="button"
              className="flex h-8 w-full items-center gap-3 px-3 text-left hover:bg-base-200"
              onClick={() => onOpen(candidate.number)}
            >
              <Rails depth={Math.min(depth, DEEPEST)} fate={candidate.fate} />
              <span className="w-10 shrink-0 font-medium tabular-nums">#{candidate.number}</span>
              <FateBadge candidate={candidate} />
              <span className="min-w-0 flex-1 truncate">
                {candidate.model && <span className="mr-2 font-medium">{candidate.model}</span>}
                {candidate.note} <span className="text-muted">{candidate.reason}</span>
              </span>
              {candidate.score !== null && (
                <span className="shrink-0 font-medium tabular-nums">{formatMean(score, candidate.score)}</span>
              )}
            </button>
          </li>
        ))}
      </ol>
    </Section>
  );
}

/** A line for each branch that passes this row, and a dot on the last for the row's own candidate. */
function Rails({ depth, fate }: { depth: number; fate: Fate }): ReactNode {
  const at = (level: number): number => 6 + 16 * level;
  const isAlive = fate === "kept" || fate === "led";
  return (
    <svg aria-hidden width={at(depth) + 6} height={32} className="shrink-0 fill-none stroke-edge">
      {Array.from({ length: depth + Number(isAlive) }, (_, level) => (
        <line key={level} x1={at(level)} x2={at(level)} y2={32} />
      ))}
      {depth > 0 && !isAlive && <path d={`M${at(depth - 1)},4Q${at(depth - 1)},16 ${at(depth)},16`} />}
      <circle
        cx={at(depth)}
        cy={16}
        r={4}
        className={
          fate === "led" ? "fill-primary stroke-primary" : isAlive ? "fill-muted stroke-muted" : "fill-base-100"
        }
      />
    </svg>
  );
}
