import { Pencil, Plus, Scale, Star } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { EvalConfig } from "../../../core/evals/evals.ts";
import { useApiMutation } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Select } from "../../ui/fields.tsx";
import { Scroller, Section } from "../../ui/page.tsx";
import { useQueryParams } from "../../ui/query-params.ts";
import type { Reading } from "../reading.ts";
import { ByPreferences } from "./by-preferences.tsx";
import { ByRatings } from "./by-ratings.tsx";
import { CalibrateDialog } from "./calibrate-dialog.tsx";
import { JudgeDialog } from "./judge-dialog.tsx";
import { JudgeFacts } from "./judge-facts.tsx";
import { canRun, describeKind } from "./kinds.ts";

export function JudgesView({ reading, judges }: { reading: Reading; judges: EvalConfig[] }): ReactNode {
  const { task, evaluation, judge, score } = reading;
  const [, setParams] = useQueryParams();
  const [dialog, setDialog] = useState<"new" | "edit" | "calibrate" | null>(null);
  const close = () => setDialog(null);
  const setDefault = useApiMutation("update_eval");
  const Calibration = score.format === "win_rate" ? ByPreferences : ByRatings;

  const actions = (hasOpinions: boolean) => (
    <>
      {evaluation.scores.length > 1 && (
        <Select
          aria-label="Score"
          className="w-auto max-w-48"
          value={score.key}
          options={evaluation.scores.map(({ key, name }) => ({ value: key, label: name }))}
          onChange={(key) => setParams({ score: key })}
        />
      )}
      <Button icon={Scale} disabled={!hasOpinions || !judges.some(canRun)} onClick={() => setDialog("calibrate")}>
        Calibrate
      </Button>
      <Button icon={Plus} onClick={() => setDialog("new")}>
        New judge
      </Button>
    </>
  );
  const judgeActions = (
    <>
      {judge.id !== evaluation.default_eval_config_id && (
        <Button
          icon={Star}
          busy={setDefault.isPending}
          onClick={() => setDefault.mutate({ id: evaluation.id, default_eval_config_id: judge.id })}
        >
          Make default
        </Button>
      )}
      <Button icon={Pencil} onClick={() => setDialog("edit")}>
        Edit
      </Button>
    </>
  );

  return (
    <Scroller>
      <Calibration reading={reading} judges={judges} actions={actions}>
        <Section title={judge.name} description={describeKind(judge.judge.type).description} actions={judgeActions}>
          <JudgeFacts reading={reading} judges={judges} />
        </Section>
      </Calibration>
      {(dialog === "new" || dialog === "edit") && (
        <JudgeDialog
          task={task}
          evaluation={evaluation}
          parent={dialog === "edit" ? judge : undefined}
          like={judge.judge}
          onClose={close}
        />
      )}
      {dialog === "calibrate" && (
        <CalibrateDialog evaluation={evaluation} score={score} judges={judges} onClose={close} />
      )}
    </Scroller>
  );
}
