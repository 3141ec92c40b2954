import type { ReactNode } from "react";
import { Link } from "wouter";
import type { PreferenceCalibration } from "../../../core/evals/pairs.ts";
import { formatPercent, plural } from "../../../core/format.ts";
import { useApi, useApiPages } from "../../api/queries.ts";
import { paths } from "../../frame/paths.ts";
import { Section } from "../../ui/page.tsx";
import { ShowMore } from "../../ui/show-more.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { PairCard } from "../pairs/pair-card.tsx";
import type { Reading } from "../reading.ts";
import { type CalibrationProps, FEW_RATINGS } from "./by-ratings.tsx";
import { DISAGREES_ON, JudgeName } from "./ranking.tsx";

const SIDES = { baseline: "First output", candidate: "Second output" };

/** How an eval's pairwise judges agree with people's choices between two outputs. */
export function ByPreferences({ reading, judges, actions, children }: CalibrationProps): ReactNode {
  const { task, evaluation, judge } = reading;
  const calibration = useApi("get_preference_calibration", { eval_id: evaluation.id });
  const preferences = calibration.data?.preferences;
  const standing = calibration.data?.judges.find(({ eval_config_id }) => eval_config_id === judge.id);
  const columns: Array<Column<PreferenceCalibration["judges"][number]>> = [
    { header: "Judge", cell: (row) => <JudgeName row={row} evaluation={evaluation} judges={judges} /> },
    {
      header: "Chooses as people do",
      className: "w-40 text-right tabular-nums",
      cell: ({ accuracy, ci95 }) => (
        <>
          <span className="font-medium">{formatPercent(accuracy)}</span>
          <p className="text-xs text-muted">{ci95?.map((end) => formatPercent(end)).join(" to ")}</p>
        </>
      ),
    },
    {
      header: "Orders agree",
      className: "w-28 text-right tabular-nums",
      cell: (row) => formatPercent(row.position_agreement),
    },
    DISAGREES_ON,
  ];
  return (
    <>
      <Section
        title="Calibration"
        description={`How often each judge chooses as people do${preferences ? `, on ${plural(preferences, "pair")} in both orders` : ""}.`}
        actions={actions(Boolean(preferences))}
      >
        {preferences !== undefined && preferences < FEW_RATINGS && (
          <Notice>
            {preferences === 0 ? "Nobody has chosen between two outputs yet." : "So few pairs give a rough figure."}{" "}
            Choose under{" "}
            <Link href={paths.eval(task.id, evaluation.id, "pairs")} className="text-link">
              Side by side
            </Link>
            , or import a file with two output columns and a winner column into the{" "}
            <Link href={paths.dataset(task.id)} className="text-link">
              dataset
            </Link>
            .
          </Notice>
        )}
        <Loaded query={calibration}>
          {(data) => (
            <Table
              label="Judges"
              columns={columns}
              rows={data.judges}
              rowKey={(row) => row.eval_config_id}
              currentKey={judge.id}
            />
          )}
        </Loaded>
      </Section>
      {children}
      {standing && standing.disagreements > 0 && <Disagreements reading={reading} count={standing.disagreements} />}
    </>
  );
}

function Disagreements({ reading: { task, address }, count }: { reading: Reading; count: number }): ReactNode {
  const { eval_id, eval_config_id } = address;
  const pages = useApiPages("list_preference_disagreements", { eval_id, eval_config_id });
  return (
    <Section
      title={plural(count, "disagreement")}
      description="Where this judge, in both orders together, and the person differ."
    >
      <Loaded query={pages}>
        {(loaded) =>
          loaded
            .flatMap(({ items }) => items)
            .map((pair, index) => (
              <PairCard key={`${pair.item_id} ${index}`} taskId={task.id} pair={pair} names={SIDES} />
            ))
        }
      </Loaded>
      <ShowMore pages={pages} />
    </Section>
  );
}
