import { GitCompareArrows } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import type { Comparison, PairedComparison } from "../../../core/evals/comparisons.ts";
import {
  describeChange,
  describeItems,
  formatAmount,
  formatChange,
  formatChangeInterval,
} from "../../../core/evals/figures.ts";
import { plural } from "../../../core/format.ts";
import { useApiList } from "../../api/queries.ts";
import { PeoplesWord } from "../../reviews/peoples-check.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { authorName, MadeBy } from "../../ui/made-by.tsx";
import { Scroller, Section } from "../../ui/page.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import { Loaded } from "../../ui/states.tsx";
import { type Column, RowButton, Table } from "../../ui/table.tsx";
import { TimeAgo } from "../../ui/time.tsx";
import { Standings } from "../leaderboard/standings.tsx";
import type { Reading } from "../reading.ts";
import { LookBadge, VerdictBadge } from "../verdict.tsx";
import { CompareDialog } from "./compare-dialog.tsx";
import { Ledger } from "./ledger.tsx";

export function ComparisonsView({ reading }: { reading: Reading }): ReactNode {
  const [params, setParams] = useQueryParams();
  const [comparing, setComparing] = useState(false);
  const listing = useApiList("list_comparisons", { task_id: reading.task.id });
  const comparisons = listing.data?.filter(({ eval_id }) => eval_id === reading.evaluation.id) ?? [];
  const current = comparisons.find(({ id }) => id === params.get("comparison")) ?? comparisons[0];

  const columns: Array<Column<Comparison>> = [
    {
      header: "Comparison",
      cell: (comparison) => (
        <div className="flex">
          <RowButton onClick={() => setParams({ comparison: comparison.id })}>{titleOf(comparison)}</RowButton>
        </div>
      ),
    },
    {
      header: "Items",
      className: "w-28 truncate text-muted @4xl:w-72",
      cell: (comparison) => describeItems(comparison) + (comparison.exploratory ? " · exploratory" : ""),
    },
    { header: "Best result", className: "w-44", cell: (comparison) => <Best comparison={comparison} /> },
    { header: "By", className: "w-32 text-muted @max-4xl:hidden", cell: ({ author }) => authorName(author) },
    { header: "Made", className: "w-28 text-right text-muted", cell: ({ created_at }) => <TimeAgo at={created_at} /> },
  ];

  return (
    <Scroller>
      {current && <Stored key={current.id} comparison={current} />}
      <Section
        title="Saved comparisons"
        description="The leaderboard follows the latest results. These stay as they were when they were made."
        actions={
          <Button icon={GitCompareArrows} onClick={() => setComparing(true)}>
            Compare
          </Button>
        }
      >
        <Loaded query={listing}>
          {() =>
            current ? (
              <Table
                label="Comparisons"
                columns={columns}
                rows={comparisons}
                rowKey={({ id }) => id}
                currentKey={current.id}
              />
            ) : (
              <p className="panel px-3 py-6 text-center text-muted">Nothing has been compared yet.</p>
            )
          }
        </Loaded>
      </Section>
      <Ledger taskId={reading.task.id} />
      {comparing && <CompareDialog reading={reading} onClose={() => setComparing(false)} />}
    </Scroller>
  );
}

function titleOf({ comparisons, results }: Comparison): string {
  const candidates =
    comparisons.length === 1 ? `“${comparisons[0]?.candidate_name}”` : plural(comparisons.length, "candidate");
  return `${candidates} against “${results[0]?.run_config_name}”`;
}

function Best({ comparison: { comparisons, score } }: { comparison: Comparison }): ReactNode {
  const [best] = comparisons.toSorted(
    (a, b) => (b.difference ?? -Number.MAX_VALUE) - (a.difference ?? -Number.MAX_VALUE),
  );
  if (!best) return null;
  return (
    <div className="flex items-center gap-2 tabular-nums">
      <VerdictBadge paired={best} />
      {best.difference !== null && formatChange(score, best.difference)}
    </div>
  );
}

function Stored({ comparison }: { comparison: Comparison }): ReactNode {
  const { comparisons, exploratory, judge_name, author, created_at, margin, score } = comparison;
  const look = Math.max(0, ...comparisons.map((paired) => paired.look ?? 0));
  return (
    <div ref={showTop}>
      <Section
        title={titleOf(comparison)}
        description={
          <>
            {describeItems(comparison)}, judged by {judge_name}
            {margin !== null && `, with a margin of ${formatAmount(score, margin, 6)}`} · <MadeBy author={author} /> ·{" "}
            <TimeAgo at={created_at} />
          </>
        }
        actions={exploratory ? <Badge>Exploratory</Badge> : look > 0 && <LookBadge look={look} />}
      >
        <Standings board={comparison} />
        {comparisons.map((paired) => (
          <Fragment key={paired.candidate_id}>
            <p className="wrap-anywhere">
              <span className="font-medium tabular-nums">{differenceOf(comparison, paired)}</span> {paired.note}
            </p>
            <PeoplesWord
              check={paired.people}
              about={comparison}
              request={{ comparison_id: comparison.id, run_config_id: paired.candidate_id }}
            />
          </Fragment>
        ))}
      </Section>
    </div>
  );
}

function differenceOf({ score }: Comparison, { candidate_name, difference, ci95 }: PairedComparison): string {
  if (difference === null) return `${candidate_name}:`;
  const interval = ci95 ? ` (95% interval ${formatChangeInterval(score, ci95)})` : "";
  return `${candidate_name}: ${describeChange(score, difference)}${interval}.`;
}

/** It is chosen from a list further down the page. */
function showTop(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
