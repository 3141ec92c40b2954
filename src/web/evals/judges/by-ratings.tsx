import type { ReactNode } from "react";
import { Link } from "wouter";
import type { EvalConfig } from "../../../core/evals/evals.ts";
import { plural } from "../../../core/format.ts";
import { useApi } from "../../api/queries.ts";
import { UnscaledRatings } from "../../examples/unscaled-ratings.tsx";
import { paths } from "../../frame/paths.ts";
import { Section } from "../../ui/page.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import type { Reading } from "../reading.ts";
import { Disagreements } from "./disagreements.tsx";
import { Ranking } from "./ranking.tsx";
import { RaterAgreement } from "./rater-agreement.tsx";

export const FEW_RATINGS = 30;

export interface CalibrationProps {
  reading: Reading;
  judges: EvalConfig[];
  /** The section's buttons, given whether people have said anything to calibrate by. */
  actions(hasOpinions: boolean): ReactNode;
  /** Stands between the ranking and the chosen judge's disagreements. */
  children: ReactNode;
}

/** How an eval's judges agree with people's ratings of single outputs. */
export function ByRatings({ reading, judges, actions, children }: CalibrationProps): ReactNode {
  const { task, evaluation, judge, score } = reading;
  const calibration = useApi("get_calibration", { eval_id: evaluation.id, score: score.key }, { keepPrevious: true });
  const { rated, without_scale = 0, left_out = 0 } = calibration.data ?? {};
  const standing = calibration.data?.judges.find(({ eval_config_id }) => eval_config_id === judge.id);
  return (
    <>
      <Section
        title="Calibration"
        description={`How well each judge agrees with people${rated ? `, on ${plural(rated, "rated output")}` : ""}.`}
        actions={actions(Boolean(rated))}
      >
        {(without_scale > 0 || left_out > 0) && <UnscaledRatings taskId={task.id} />}
        {left_out > 0 && (
          <Notice tone="warning">
            These figures leave out {plural(left_out, "rating")} that can't be read on the scale of “{score.name}”.
          </Notice>
        )}
        {rated !== undefined && rated < FEW_RATINGS && (
          <Notice>
            {rated === 0 ? `No output has a rating for “${score.name}” yet.` : "So few ratings give a rough ranking."}{" "}
            Open a cell under{" "}
            <Link href={paths.eval(task.id, evaluation.id, "items")} className="text-link">
              Items
            </Link>{" "}
            to rate its output, or rate logged outputs in the{" "}
            <Link href={paths.dataset(task.id)} className="text-link">
              dataset
            </Link>
            .
          </Notice>
        )}
        <Loaded query={calibration}>
          {(data) => <Ranking reading={reading} judges={judges} calibration={data} />}
        </Loaded>
      </Section>
      {calibration.data && calibration.data.raters.shared > 0 && (
        <RaterAgreement reading={reading} raters={calibration.data.raters} />
      )}
      {children}
      {standing && standing.disagreements > 0 && <Disagreements reading={reading} count={standing.disagreements} />}
    </>
  );
}
