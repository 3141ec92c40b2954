import { type ReactNode, useState } from "react";
import type { Eval, EvalConfig } from "../../../core/evals/evals.ts";
import type { Score } from "../../../core/evals/scores.ts";
import { skipToken, useApi, useApiMutation } from "../../api/queries.ts";
import { Checklist } from "../../ui/checklist.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { budgetOf, NO_CEILINGS, SpendPanel } from "../run/spend-panel.tsx";
import { canRun } from "./kinds.ts";

interface CalibrateDialogProps {
  evaluation: Eval;
  score: Score;
  judges: EvalConfig[];
  onClose(): void;
}

export function CalibrateDialog({ evaluation, score, judges, onClose }: CalibrateDialogProps): ReactNode {
  const runnable = judges.filter(canRun);
  const isCurrent = (id: string): boolean =>
    id === evaluation.default_eval_config_id || !runnable.some(({ parent_id }) => parent_id === id);
  const [chosen, setChosen] = useState(runnable.map(({ id }) => id).filter(isCurrent));
  const [ceilings, setCeilings] = useState(NO_CEILINGS);
  const request = { eval_id: evaluation.id, eval_config_ids: chosen, score: score.key };
  const { data: estimate, error } = useApi("estimate_calibration", chosen.length > 0 ? request : skipToken);
  const start = useApiMutation("calibrate_judges", { inlineError: true, onSuccess: onClose });
  return (
    <FormDialog
      title="Calibrate judges"
      description={`Each ${score.format === "win_rate" ? "judges the pairs that people have compared" : "scores the outputs that people have rated for this eval"}, and is ranked by how well it agrees.`}
      submitLabel="Calibrate"
      disabled={!estimate}
      status={start}
      onSubmit={() => start.mutate({ ...request, budget: budgetOf(ceilings, estimate) })}
      onClose={onClose}
    >
      <Checklist label="Judges" entries={runnable} chosen={chosen} onChange={setChosen} />
      {chosen.length > 0 && <SpendPanel estimate={estimate} error={error} ceilings={ceilings} onChange={setCeilings} />}
    </FormDialog>
  );
}
