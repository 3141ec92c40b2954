import { Tags } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { formatInterval, formatMean, spanOf } from "../../core/evals/figures.ts";
import type { Group, Results } from "../../core/evals/results.ts";
import { isBounded, limitsOf } from "../../core/evals/scores.ts";
import { formatCount, humanize, plural } from "../../core/format.ts";
import { useApi } from "../api/queries.ts";
import { paths } from "../frame/paths.ts";
import { Segmented } from "../ui/fields.tsx";
import { IntervalBar } from "../ui/interval-bar.tsx";
import { useQueryParams } from "../ui/query-params.ts";
import { EmptyState, Loaded } from "../ui/states.tsx";
import { excerptLine } from "./excerpt.ts";
import { ColumnsButton, useColumns } from "./grid/columns.tsx";
import { LabelReport } from "./labels/label-report.tsx";
import { ProblemCounts } from "./problem-counts.tsx";
import { type Reading, sharedParams } from "./reading.ts";

type By = "label" | "tag";

const WAYS = [
  { value: "label", label: "By label" },
  { value: "tag", label: "By tag" },
  { value: "confusion", label: "Confusion matrix" },
] as const;

const NOTHING: Record<By, string> = {
  label: "A label is a short expected output, such as a category, that several items share. These have none.",
  tag: "Tag items in the dataset to see how each kind of item fares.",
};

const NAME_WIDTH = 270;
const COLUMN_WIDTH = 136;

export function BreakdownView({ reading }: { reading: Reading }): ReactNode {
  const [params, setParams] = useQueryParams();
  const usual = reading.task.dataset.with_expected > 0 ? "label" : "tag";
  const by = WAYS.find(({ value }) => value === params.get("by"))?.value ?? usual;
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2 px-6 py-2.5">
        <Segmented label="Group" value={by} options={WAYS} onChange={(value) => setParams({ by: value })} />
        <p className="text-muted">
          {by === "confusion"
            ? "Rows are what was expected, and columns what was answered. A count opens its items."
            : "The weakest come first, and dashes mark the first column's score."}
        </p>
        <ColumnsButton reading={reading} />
      </div>
      {by === "confusion" ? <LabelReport reading={reading} /> : <Groups reading={reading} by={by} />}
    </>
  );
}

function Groups({ reading, by }: { reading: Reading; by: By }): ReactNode {
  const query = useApi("get_results", { ...reading.address, run_config_ids: useColumns(reading), by });
  return <Loaded query={query}>{(results) => <Breakdown results={results} by={by} />}</Loaded>;
}

function Breakdown({ results: { task_id, eval_id, score, results }, by }: { results: Results; by: By }): ReactNode {
  const [params] = useQueryParams();
  const { groups = [], more_groups = 0 } = results[0] ?? {};
  if (groups.every(({ total }) => by === "label" && total === 1)) {
    return (
      <EmptyState icon={Tags} title={`No ${by}s to group by`}>
        {NOTHING[by]}
      </EmptyState>
    );
  }
  const seen = spanOf(results.flatMap((result) => [result, ...(result.groups ?? [])]));
  const [min, max] = isBounded(score) ? limitsOf(score) : [seen.min, seen.max];
  const estimate = (group: Group | undefined, first: Group | undefined): ReactNode => (
    <div className="flex flex-wrap items-center gap-x-2">
      <span className={`shrink-0 text-right font-medium ${score.type === "number" ? "min-w-20" : "w-12"}`}>
        {formatMean(score, group?.mean ?? null)}
      </span>
      {group && group.mean !== null && (
        <IntervalBar
          label={`95% interval ${formatInterval(score, group.ci95)}`}
          className="min-w-0 flex-1"
          value={group.mean}
          interval={group.ci95}
          min={min}
          max={max}
          tone={group === first ? "neutral" : "accent"}
          reference={group === first ? undefined : (first?.mean ?? undefined)}
        />
      )}
      {group && group.scored + group.errors < group.total && (
        <span className="w-full text-xs text-muted">
          {formatCount(group.scored)} of {formatCount(group.total)} scored
        </span>
      )}
      {group && <ProblemCounts {...group} />}
    </div>
  );
  const itemsOf = (name: string): string =>
    paths.eval(task_id, eval_id, "items", {
      ...sharedParams(params),
      columns: params.get("columns"),
      // An empty parameter is dropped from the address, and the server trims a label.
      [by]: name || " ",
    });

  return (
    <div data-scrolls-sideways className="min-h-0 flex-1 overflow-auto border-t border-line">
      <table
        aria-label={`Scores by ${by}`}
        style={{ minWidth: NAME_WIDTH + COLUMN_WIDTH * results.length }}
        className="table table-fixed rounded-none border-b border-line tabular-nums"
      >
        <thead className="sticky top-0 z-1 bg-base-200">
          <tr>
            <th scope="col" className="sticky left-0 w-52 bg-base-200 pl-6">
              {humanize(by)}
            </th>
            <th scope="col" className="w-16 text-right">
              Items
            </th>
            {results.map(({ run_config_id, run_config_name }) => (
              <th key={run_config_id} scope="col" title={run_config_name} className="pr-5 pl-2 whitespace-normal">
                <span className="line-clamp-2 wrap-anywhere">{run_config_name}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {groups.map(({ name, total }, index) => (
            <tr key={name} className="bg-base-100 hover:bg-base-200">
              <th scope="row" className="sticky left-0 truncate bg-inherit pl-6 font-medium">
                <Link href={itemsOf(name)} className="hover:text-primary">
                  {excerptLine(name) || "Empty"}
                </Link>
              </th>
              <td className="text-right text-muted">{formatCount(total)}</td>
              {results.map((result) => (
                <td key={result.run_config_id} className="pr-5 pl-2">
                  {estimate(
                    result.groups?.find((group) => group.name === name),
                    groups[index],
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more_groups > 0 && <p className="px-6 py-3 text-muted">{plural(more_groups, `smaller ${by}`)} left out.</p>}
    </div>
  );
}
