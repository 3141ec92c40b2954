import { type ReactNode, useState } from "react";
import type { OutputOf } from "../../core/client.ts";
import { RATING_RANGES, type RatingScale } from "../../core/evals/scores.ts";
import { humanize, plural } from "../../core/format.ts";
import { useApi, useApiMutation, useExtra } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { SelectField } from "../ui/fields.tsx";
import { Notice } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { SCALE_OPTIONS } from "./rating.tsx";

type Unscaled = OutputOf<"list_unscaled_ratings">["items"][number];

/** The scales that at least some of the numbers could be on. */
const optionsFor = ({ lowest, highest }: Unscaled) =>
  SCALE_OPTIONS.filter(({ value }) => lowest <= RATING_RANGES[value][1] && highest >= RATING_RANGES[value][0]);

/** Says which of a task's ratings are bare numbers, and lets the person say what they mean. */
export function UnscaledRatings({ taskId, className }: { taskId: string; className?: string }): ReactNode {
  const scores = useExtra(useApi("list_unscaled_ratings", { task_id: taskId }))?.items ?? [];
  const [asked, setAsked] = useState<Unscaled>();
  return (
    <>
      {scores
        .filter((score) => optionsFor(score).length > 0)
        .map((score) => (
          <Notice key={score.key} className={className}>
            <div className="flex flex-wrap items-center gap-2">
              <p className="flex-1">
                “{humanize(score.name)}” has {plural(score.count, "rating")} with no scale. A 1 could be a pass or one
                star.
              </p>
              <Button small onClick={() => setAsked(score)}>
                Set the scale
              </Button>
            </div>
          </Notice>
        ))}
      {asked && <ScaleDialog taskId={taskId} score={asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

function ScaleDialog({ taskId, score, onClose }: { taskId: string; score: Unscaled; onClose(): void }): ReactNode {
  const [scale, setScale] = useState<RatingScale | "">("");
  const set = useApiMutation("set_rating_scale", {
    inlineError: true,
    onSuccess({ changed }) {
      toast(`Set the scale of ${plural(changed, "rating")}`);
      onClose();
    },
  });
  const range =
    score.lowest === score.highest ? `are all ${score.lowest}` : `run from ${score.lowest} to ${score.highest}`;
  return (
    <FormDialog
      size="small"
      title={`What do the ratings of “${humanize(score.name)}” mean?`}
      submitLabel="Set the scale"
      disabled={!scale}
      status={set}
      onSubmit={() => scale && set.mutate({ task_id: taskId, name: score.name, scale })}
      onClose={onClose}
    >
      <SelectField
        label="Scale"
        hint={`Those with no scale ${range}. Each that fits gets this one, and the others stay as they are. After that, a rating's scale changes only when you rate it again.`}
        value={scale}
        options={[{ value: "", label: "Choose one" }, ...optionsFor(score)]}
        onChange={setScale}
      />
    </FormDialog>
  );
}
